"""Which columns of an unknown table hold marks, and what their headers say about the questions."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from kcdash.domain.quiz import QuizQuestion
from kcdash.errors import KcdashError
from kcdash.importing.files.tables import TableFile, header_key
from kcdash.importing.files.values import number
from kcdash.importing.formats.column_roles import filled, mostly
from kcdash.importing.formats.quizzes.attempts import LEADING_COLUMNS, MAXIMUM_ROW
from kcdash.importing.formats.quizzes.marks import read_mark
from kcdash.importing.formats.quizzes.sheet import Group

SEPARATOR, RANGE = "~~", ".."  # in the role "marks": Q1~~Q3..Q9
HIGHEST = "highest"  # for the role "out_of"
_MAXIMUM = re.compile(
    r"(.{1,2000}?) ?(?:[(\[](?:out of |max\.? |/ ?)?(\d[\d.,]*) ?(?:pts?|points?|marks?)\.?[)\]]"
    r"|[(\[](?:out of |max\.? |/ ?)(\d[\d.,]*)[)\]]| / ?(\d[\d.,]*))",
    re.IGNORECASE | re.DOTALL,
)
_SCORE_OF = re.compile(r"(.*) \[(?:score|points)\]|(?:score|points) - (.*)", re.IGNORECASE | re.DOTALL)
_NUMBERED = re.compile(r"(?:Q\.? ?)?(\d+(?:\.\d+)*)[:.)] (.+)", re.DOTALL)
# Says only where a question stands. A longer number is an id.
BARE_SLOT = re.compile(r"(q|question|item|problem|task|x|v)?[\W_]*\d\d?(\.\d+)*[a-z]?", re.IGNORECASE)
_PERCENT = re.compile(r"%|percent|\bpct\b", re.IGNORECASE)
# Whole headers, as `header_key` writes them, of numbers that are no marks for one question.
_NO_MARK = re.compile(
    r"(total|overall|final|current|unposted|average|mean|sum|max|maximum|earned|possible|submission|view|attempt"
    r"|time|duration|lateness|student|user|section|class|group|key|version|number|num|raw|score|grade|points"
    r"|marks?|percentage|percent|count|id|no|taken|spent|seconds|minutes|correct|incorrect){1,4}s?|n(in)?correct"
    r"|n|row|index|year|age|rank|term|semester|unnamed\d*|"
)
_POINTS_OF = re.compile(r"(?:points|score)[ _]?(\d+)", re.IGNORECASE)  # beside such as Stu1, Key1 and Mark1
SENTENCE_WORDS = 4


def is_percentage(heading: str) -> bool:
    return len(heading) < 40 and bool(_PERCENT.search(heading))


def is_sentence(text: str) -> bool:
    return len(text.split()) >= SENTENCE_WORDS or text.endswith(("?", "？"))


def holds_marks(cells: Sequence[str]) -> bool:
    return mostly(cells, read_mark)


def declared_marks(table: TableFile) -> list[int]:
    """The columns whose headers give a maximum, or say that they are a question's score."""
    return [
        column
        for column, name in enumerate(table.header)
        if (found := _MAXIMUM.fullmatch(name) or _SCORE_OF.fullmatch(name))
        and not _NO_MARK.fullmatch(header_key(found[1] or found[2]))
    ]


def likely_marks(table: TableFile, taken: set[int]) -> list[int]:
    """The declared ones, or else the columns of marks that are no totals and have no other role."""
    # A total has words in the row of maximums, such as "(read only)".
    taken = taken | {column for column, cell in _row_of_maximums(table).items() if read_mark(cell) is None}
    numbered = [column for column, name in enumerate(table.header) if _POINTS_OF.fullmatch(name)]
    return declared_marks(table) or [
        column
        for column, name in enumerate(table.header)
        if column not in taken
        and column in (numbered or [column])
        and not _NO_MARK.fullmatch(header_key(name))
        and holds_marks(filled(table.first_cells[name])[:50])
    ]


def as_role(table: TableFile, columns: Sequence[int]) -> str:
    """The columns' names as the role "marks" takes them, with long runs as ranges."""
    runs = groupby(enumerate(columns), lambda pair: pair[1] - pair[0])
    names = [[table.header[column] for _, column in run] for _, run in runs]
    return SEPARATOR.join(
        RANGE.join((run[0], run[-1])) if len(run) > 2 else SEPARATOR.join(run) for run in names
    )


def from_role(table: TableFile, role: str) -> list[int]:
    """The columns that a value of the role "marks" names. A name stands for all the columns that have it."""
    places: dict[str, list[int]] = {}
    for column, name in enumerate(table.header):
        places.setdefault(name, []).append(column)
    columns: list[int] = []
    for name in role.split(SEPARATOR):
        cuts = ((name[:at], name[at + len(RANGE) :]) for at in range(len(name)) if name.startswith(RANGE, at))
        ends = next((pair for pair in cuts if all(end and end in places for end in pair)), None)
        if name in places:
            columns += places[name]
        elif ends:
            columns += range(places[ends[0]][0], places[ends[1]][-1] + 1)
        else:
            raise KcdashError(f'{table.name} has no column "{name[:80]}".')
    return sorted(set(columns))


def wide_groups(table: TableFile, columns: Sequence[int], out_of: float | None) -> list[Group]:
    """A question for each column. A maximum in its header or in a row of maximums comes before `out_of`."""
    maximums = _row_of_maximums(table)
    places = {name: column for column, name in enumerate(table.header)}
    groups: list[Group] = []
    for column in columns:
        heading, answer = table.header[column], None
        stated = number(maximums.get(column, ""))
        maximum = stated if stated is not None else 100 if is_percentage(heading) else out_of
        if found := _SCORE_OF.fullmatch(heading):
            heading = found[1] or found[2] or heading
            beside = column > 0 and table.header[column - 1] == heading
            answer = column - 1 if beside else places.get(heading)
        elif found := _POINTS_OF.fullmatch(heading):
            heading, answer = (
                f"Q{found[1]}",
                table.column(*(word + found[1] for word in ("Stu", "Answer", "Response"))),
            )
        elif found := _MAXIMUM.fullmatch(heading):
            heading, maximum = found[1], number(found[2] or found[3] or found[4])
        slot, title = found.groups() if (found := _NUMBERED.fullmatch(heading)) else (heading, heading)
        if BARE_SLOT.fullmatch(title):
            question = QuizQuestion(heading)
        elif answer is not None or is_sentence(title):
            question = QuizQuestion(slot if found else f"Q. {len(groups) + 1}", text=title)
        else:
            question = QuizQuestion(slot, name=title)
        groups.append(Group(question, marks=[column], out_of=maximum, answer=answer))
    return groups


def _row_of_maximums(table: TableFile) -> Mapping[int, str]:
    for row in table.preview:
        if any(MAXIMUM_ROW.fullmatch(cell.strip()) for cell in row[:LEADING_COLUMNS]):
            return dict(enumerate(map(str.strip, row)))
    return {}
