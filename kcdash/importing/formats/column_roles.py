"""Which column of a plain table is the student, the question and so on, judged by headers and values."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from kcdash.domain.outcome import Outcome
from kcdash.importing.files.tables import TableFile, header_key
from kcdash.importing.files.values import MISSING, is_clock_number, looks_like_date, parse_number

# Each role's usual column names, the likeliest first.
_STUDENT = """Anon Student Id, Student Id, Student, user id, user, learner id, learner, student name,
    username, subject id, participant, participant id, student number, uid, email, email address, player"""
_QUESTION = """Problem Name, question id, problem id, item id, problem, question, item, exercise id, exercise,
    question name, task id, task, content id, qid, exercise no, exercise number, question no, item no"""
_CORRECT = """First Attempt, Correct First Attempt, correct, is correct, answered correctly, outcome,
    correctness, success, result, score"""
_TIME = """time, timestamp, First Transaction Time, date time, start time, submitted at, submitted,
    answered at, date answered, created at, date"""
_ORDER = "timestamp, order id, order, sequence number"
_SKILL = """skill name, skill, skills, skill names, kc, kcs, kc name, knowledge component,
    knowledge components, skill id, skill ids, kc id, concept, concepts, concept id,
    topic, topics, tags, tag"""
STUDENT_NAMES, CORRECT_NAMES = _STUDENT.split(","), _CORRECT.split(",")
# These are also common in tables that hold no responses, so they never decide what kind a table is.
_VAGUE_STUDENT = ("name", "full name", "pupil", "last name", "surname", "family name")
_VAGUE_CORRECT = ("mark", "marks", "points", "grade", "passed", "right")

ROLES = ("student", "question", "correct", "step", "time", "skill")
REQUIRED = ("student", "question", "correct")
DATE_AND_CLOCK = " + "  # joins the names of two columns that give the time together

_BLANK = {"unknown", *(text.casefold() for text in MISSING.to_pylist())}
_MORE_OUTCOMES = {
    **dict.fromkeys(("pass", "passed", "success", "✓", "✔"), Outcome.CORRECT),
    **dict.fromkeys(("fail", "failed", "failure", "✗", "✘"), Outcome.INCORRECT),
}
_OUTCOME_WORDS = {"correct", "incorrect", "right", "wrong", *_MORE_OUTCOMES}
_TIME_WORDS = re.compile("time|date|stamp|when|submit|answered|created")
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.IGNORECASE)


def as_outcome(text: str) -> Outcome | None:
    """A plain table's cell as an outcome, or None if it is none. Less than full marks is incorrect."""
    outcome = _MORE_OUTCOMES.get(text.casefold(), Outcome.of(text))
    if outcome != Outcome.UNKNOWN or text.casefold() in _BLANK:
        return outcome
    number = parse_number(text.removesuffix("%"))
    full_marks = 100 if text.endswith("%") else 1
    if number is None or not 0 <= number <= full_marks:
        return None
    return Outcome.CORRECT if number == full_marks else Outcome.INCORRECT


def suggest_columns(table: TableFile, named: Mapping[str, str | None]) -> dict[str, str]:
    """A column's name for each role that has one. Roles in `named` keep their column, or stay without."""
    judge = _Judge(table, named)
    for role, suggest in (
        ("student", judge.student),
        ("question", judge.question),
        ("correct", judge.correct),
        ("time", judge.time),
        ("step", judge.step),
        ("skill", judge.skill),
    ):
        if role not in named and (name := suggest()):
            judge.chosen[role] = name
    return {role: judge.chosen[role] for role in ROLES if role in judge.chosen}


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.casefold() not in _BLANK]


def mostly(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    """Whether more than half of the cells that hold something pass the test."""
    values = filled(cells)
    return sum(bool(test(value)) for value in values) > len(values) / 2


class _Judge:
    """Each role's method gives the best of the columns that have no role yet, from the table's first rows."""

    def __init__(self, table: TableFile, named: Mapping[str, str | None]) -> None:
        self.table = table
        self.cells = table.first_cells
        self.chosen = {role: name for role, name in named.items() if name}

    def student(self) -> str | None:
        return self._best([*STUDENT_NAMES, *_VAGUE_STUDENT], _repeats)

    def question(self) -> str | None:
        return self._best(_QUESTION.split(","), _repeats)

    def correct(self) -> str | None:
        names = [*CORRECT_NAMES, *_VAGUE_CORRECT]
        in_words = [name for name in self._free() if mostly(self.cells[name], _is_outcome_word)]
        names += [name for name in self._free() if re.search(r"(?i)\b(right|correct)\W*$", name)]
        return self._best([*names, *in_words], lambda cells: mostly(cells, _is_outcome))

    def time(self) -> str | None:
        """Dates come before numbers that give an order. Seconds spent are neither."""
        usual = self._free(_TIME.split(","))
        others = [name for name in self._free() if name not in usual and self._changes_with_each_answer(name)]
        for name in usual + sorted(others, key=lambda name: not _TIME_WORDS.search(name.casefold())):
            cells = self.cells[name]
            if mostly(cells, looks_like_date):
                return self._with_clock(name)
            if _TIME_WORDS.search(name.casefold()) and mostly(cells, is_clock_number):
                return name
        for name in self._free(_ORDER.split(",")):
            if mostly(self.cells[name], _is_number):
                return name
        return next((name for name in usual if self._rises(name) or self._numbers_the_rows(name)), None)

    def step(self) -> str | None:
        """A part of a question, and not a count of the student's answers."""
        questions = self._of("question")
        for name in self._free(("Step Name", "step", "step id", "part")):
            if not (self._numbers_the_rows(name) and _varies(questions, within=self.cells[name])):
                return name
        # As in a table with both Problem and Question.
        finer = self._free(("question", "question number", "question id"))
        return next((name for name in finer if _varies(self.cells[name], within=questions)), None)

    def skill(self) -> str | None:
        return next(iter(self._free(_SKILL.split(","))), None)

    def _free(self, names: Sequence[str] | None = None, *, even_empty: bool = False) -> list[str]:
        """The columns with these names, or all, that have no role yet and hold something."""
        taken = {header_key(part) for name in self.chosen.values() for part in name.split(DATE_AND_CLOCK)}
        found = self.cells if names is None else [self.table.heading(name) for name in names]
        usable = [name for name in dict.fromkeys(found) if name and header_key(name) not in taken]
        # A column that is empty in the first rows of a long table may fill further down.
        return [name for name in usable if even_empty or any(self.cells[name]) or not self.table.is_short]

    def _best(self, names: Sequence[str], fits: Callable[[list[str]], bool]) -> str | None:
        """The first that fits, or else the first at all, so that reading it can say what is wrong."""
        candidates = self._free(names) or self._free(names, even_empty=True)
        return next(iter([name for name in candidates if fits(self.cells[name])] or candidates), None)

    def _of(self, role: str) -> list[str]:
        """The cells of the role's column, or empty ones if it has none."""
        blank = [""] * len(next(iter(self.cells.values()), ()))
        return self.cells.get(self.table.heading(self.chosen[role]), blank) if role in self.chosen else blank

    def _changes_with_each_answer(self, name: str) -> bool:
        """Unlike a date of birth or a due date, which is the same for one student or for one question."""
        groups = [self._of(role) for role in ("student", "question")]
        return all(_varies(self.cells[name], within=group) or not _repeats(group) for group in groups)

    def _with_clock(self, date: str) -> str:
        """The date's column, joined to one with the time of day if it lacks that."""
        clocks = [
            name for name in self._free(("time", "time of day")) if mostly(self.cells[name], _CLOCK.fullmatch)
        ]
        if clocks and not any(":" in cell for cell in self.cells[date]):
            return date + DATE_AND_CLOCK + clocks[0]
        return date

    def _rises(self, name: str) -> bool:
        runs = self._numbers_by_student(name)
        steps = [later - earlier for run in runs for earlier, later in pairwise(run)]
        return bool(steps) and min(steps) >= 0 and max(steps) > 0

    def _numbers_the_rows(self, name: str) -> bool:
        """Whether the values count each student's rows, or the table's, in whatever order they stand."""
        runs = self._numbers_by_student(name)
        whole = [number for run in runs for number in run]
        return len(whole) > len(runs) and (all(map(_is_count, runs)) or _is_count(whole))

    def _numbers_by_student(self, name: str) -> list[list[float]]:
        runs = defaultdict(list)
        for student, cell in zip(self._of("student"), self.cells[name], strict=True):
            if (number := parse_number(cell)) is not None:
                runs[student].append(number)
        return list(runs.values()) if mostly(self.cells[name], _is_number) else []


def _varies(cells: Sequence[str], *, within: Sequence[str]) -> bool:
    """Whether some value of `within` goes with more than one value of `cells`."""
    return len(set(zip(within, cells, strict=True))) > len(set(within))


def _repeats(cells: Sequence[str]) -> bool:
    values = [cell for cell in cells if cell]
    return len(set(values)) < len(values)


def _is_count(numbers: Sequence[float]) -> bool:
    return min(numbers) <= 1 and all(later - earlier == 1 for earlier, later in pairwise(sorted(numbers)))


def _is_number(cell: str) -> bool:
    return parse_number(cell) is not None


def _is_outcome(cell: str) -> bool:
    return as_outcome(cell) is not None


def _is_outcome_word(cell: str) -> bool:
    return cell.casefold() in _OUTCOME_WORDS
