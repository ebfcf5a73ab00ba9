"""Making a source of what a file holds: its steps become items, and its responses are stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import PurePath

import numpy as np
import pyarrow as pa

from kcdash.digest import digest
from kcdash.domain.quiz import Quiz
from kcdash.domain.source import ImportedModel, QuizRecord, Source, SourceLog
from kcdash.domain.step import Step
from kcdash.errors import ForeignFile, KcdashError, UnclearQuiz
from kcdash.importing import belonging, kc_columns
from kcdash.importing.belonging import Evidence
from kcdash.importing.formats.log import Log
from kcdash.importing.formats.quizzes.mark_columns import BARE_SLOT
from kcdash.importing.formats.reader import Contents, KCFile
from kcdash.importing.holdings import Holdings
from kcdash.importing.identity import (
    ENOUGH_RESPONSES,
    CompareResponses,
    KnownItems,
    disagree,
    identify,
    total,
)
from kcdash.importing.quiz_identity import LEVEL, KnownQuizzes
from kcdash.importing.roll import Roll, is_anonymous
from kcdash.importing.terms import NEW, far_apart, natural_order, same_class
from kcdash.progress import Progress
from kcdash.store import items, logs, marks, pseudonyms, questions, raw_kcs, sources
from kcdash.store.database import Store


@dataclass(frozen=True)
class Decisions:
    """The user's answers to what an import may ask, as `Course.import_files` takes them."""

    add: bool = False
    replace: bool = False
    same_quiz: bool | None = None


Rostered = Sequence[tuple[tuple[Source, Quiz], list[str]]]  # each quiz, with the ids of its students


class Staging:
    """Takes one import's files in turn, inside its `store.write`. The course shows nothing of them yet."""

    def __init__(
        self, store: Store, earlier: Sequence[Source], decisions: Decisions, term: int | str | None
    ) -> None:
        self.store = store
        self.term = term  # that the user has chosen for the responses
        self.notes: list[str] = []
        self._decisions = decisions
        self._holdings = Holdings.of(earlier)
        self._logs = [log for source in earlier for log in source.logs]
        self._provisional = items.having(store, "provisional")
        self._replacing = False

    def fill(self, files: Sequence[tuple[Source, Contents]], progress: Progress) -> None:
        """Put each file's contents in its empty source. Those with responses must come first."""
        quizzes = [(source, quiz) for source, file in files for quiz in sorted(file.quizzes, key=quiz_order)]
        platforms = {log.id: log.quiz.platform for log in self._logs if log.quiz}
        persons = marks.persons(self.store) if quizzes else []
        roll = Roll((student, platforms[log], person) for log, student, person in persons)
        rosters = [roll.ids(quiz) for _, quiz in quizzes]
        self._check_belonging(files, list(zip(quizzes, rosters, strict=True)))
        for source, file in files:
            for log in file.logs:
                self._add_log(source, log)
        if quizzes:
            self._add_quizzes(list(zip(quizzes, rosters, strict=True)), progress)
        for source, file in files:
            self._add_the_rest(source, file)
            if source.logs:
                pseudonyms.ensure_key(self.store)

    def _check_belonging(self, files: Sequence[tuple[Source, Contents]], quizzes: Rostered) -> None:
        """Raise `ForeignFile` for a file that nothing ties to the course, unless the user has decided."""
        new = []
        for source, file in files:
            lists = [(pseudonyms.undone(self.store, log.students), log.steps) for log in file.logs]
            lists += [([], _steps_of(one)) for one in file.kc_files if one.from_datashop]
            for students, steps in lists:
                new.append(Evidence.of_steps(source.name, students, steps))
                new[-1].fits_content = belonging.fits_content(
                    self.store, steps, by_step=bool(self._holdings.items)
                )
        new += [
            Evidence.of_quiz(source.name, students, quiz.platform, quiz.title, quiz.questions)
            for (source, quiz), students in quizzes
            if not is_anonymous(quiz)
        ]
        new = [one for one in new if one.questions]
        strangers, losses = belonging.strangers(self.store, self._holdings, new), []
        if new and len(strangers) == len(new):
            losses = belonging.losses(self.store, self._holdings)
            if losses and self._decisions.replace:
                files[0][0].replaces = self._replacing = True
                logs.set_aside(self.store, self._holdings.logs, files[0][0].id)
                self._holdings = Holdings(imported=self._holdings.imported)
                losses = []
            if not losses:
                strangers = belonging.strangers(self.store, None, new)
        if strangers and not self._decisions.add:
            raise ForeignFile(strangers[0].file, losses)

    def _add_the_rest(self, source: Source, file: Contents) -> None:
        # DataShop's own exports first: they give the Step IDs that smaller files go by.
        for kc_file in sorted(file.kc_files, key=lambda kc_file: not kc_file.from_datashop):
            self._add_kc_file(source, kc_file)
        self._holdings.add_models(source)
        source.questions += file.questions
        source.raw_kcs = raw_kcs.as_stored(file.raw_kcs)
        source.fingerprint = digest(
            [(log.id, list(log.steps.items())) for log in source.logs],
            [(kc_file.models, kc_file.rows, kc_file.descriptions) for kc_file in file.kc_files],
            questions.to_json(source.questions),
            source.raw_kcs,
        )

    def _add_log(self, source: Source, log: Log) -> None:
        rows, students = logs.renamed(log.rows, pseudonyms.undone(self.store, log.students))
        held = [old for old in self._holdings.logs.values() if not old.quiz]
        compare, steps = partial(logs.agreements, self.store, rows, students), log.steps
        peers = {item for old in held for item in old.steps}
        if not log.from_datashop:
            timed = not rows["first_time"].null_count
            steps = self._in_their_quiz(source, steps, compare, timed)
        ids = self._identify(source, steps, peers, compare, may_move=steps is log.steps)
        classes = [old for old in held if log.from_datashop and same_class(old.students, set(students))]
        agreement = total(compare(list(enumerate(ids))).values() if classes else ())
        column = pa.array(np.array(ids, np.int32)[rows["item"].to_numpy()])
        rows = rows.drop_columns("item").append_column("item", column)
        number = logs.add(
            self.store, rows, students, log.conditions, log.models, from_datashop=log.from_datashop
        )
        new = SourceLog(number, dict(zip(ids, steps, strict=True)), None, frozenset(students))
        self._hold(source, new)
        for old in held:
            if not old.steps.keys() <= new.steps.keys() and old.students <= new.students:
                self._check_renaming(source, number, old)
        if not all(far_apart(old, new) for old in classes):
            self._check_class(source, agreement)
        self._add_models(source, kc_columns.of_log(log, ids))

    def _in_their_quiz(
        self, source: Source, steps: list[Step], compare: CompareResponses, timed: bool
    ) -> list[Step]:
        """A plain table names no unit. Its steps get one if they only look like questions of the course."""
        slots = all(BARE_SLOT.fullmatch(step.problem) for step in steps)
        own = [Step.from_levels([(LEVEL, PurePath(source.name).stem)], *step[1:3]) for step in steps]
        if timed and not slots:
            return steps  # later answers to the same questions, which their times keep apart
        if self._replacing and slots:
            return own
        places, known = {step.key[1:]: place for place, step in enumerate(steps)}, self._holdings.logged
        pairs = [(places[step.key[1:]], item) for item, step in known.items() if step.key[1:] in places]
        by_unit: dict[str | None, list[logs.Agreement]] = {}
        for (_, item), agreement in (compare(pairs) if pairs else {}).items():
            by_unit.setdefault(known[item].levels, []).append(agreement)
        for levels, agreements in by_unit.items():
            if not disagree(total(agreements)):
                return [Step.from_text(levels, *step[1:3]) for step in steps] if levels else steps
        if not by_unit:
            return own if own[0].levels in {step.levels for step in known.values()} else steps
        same = self._same_quiz(
            source,
            f'has new answers by the same students to "{steps[pairs[0][0]].problem}". Is it one question?',
            "The same questions: " + ("add these answers to them" if timed else "use these marks instead"),
            "A new quiz: keep its questions and answers apart",
        )
        return steps if same else own

    def _check_class(self, source: Source, agreement: logs.Agreement) -> None:
        """Two classes may both be numbered from 1, and one's answers are not the other's new marks."""
        if self.term is None and agreement.responses >= 2 * ENOUGH_RESPONSES and disagree(agreement):
            doubt = "has the student ids of an earlier export, but other answers."
            if not self._same_quiz(
                source, doubt, "The same class: use these answers", "Another class: a new term"
            ):
                self.term = NEW

    def _check_renaming(self, source: Source, log: int, old: SourceLog) -> None:
        """The same answers under other names would count twice."""
        if logs.repeats(self.store, log, old.id, at_least=2 * ENOUGH_RESPONSES) and self._same_quiz(
            source,
            "has all the answers of an earlier file, but to questions with other names.",
            "The same questions, renamed: set the earlier file aside",
            "Other questions: keep both",
        ):
            logs.set_aside(self.store, [old.id], source.id)

    def _same_quiz(self, source: Source, doubt: str, same: str, new: str) -> bool:
        if self._decisions.same_quiz is None:
            raise UnclearQuiz(source.name, doubt, same, new)
        return self._decisions.same_quiz

    def _add_quizzes(self, quizzes: Rostered, progress: Progress) -> None:
        known = KnownQuizzes(self.store, [*sources.former_quizzes(self.store), *self._logs])
        every = items.every_step(self.store)
        by_key, new = {step.key: item for item, step in enumerate(every)}, list[Step]()
        for done, ((source, quiz), students) in enumerate(quizzes):
            progress(done / len(quizzes), f"Saving {source.name}")
            found = known.find(source.name, quiz, students, self._decisions.same_quiz)
            unit, steps = found or known.new_unit(quiz), {}
            for step in known.steps(quiz, unit):
                if step.key not in by_key:
                    by_key[step.key] = len(every) + len(new)
                    new.append(step)
                steps[by_key[step.key]] = step
            asked = dict(zip(steps, quiz.questions, strict=True))
            record = QuizRecord(
                quiz.platform, quiz.title, unit.name, quiz.has_points, asked, is_anonymous(quiz)
            )
            number = marks.add(self.store, quiz, students, list(steps))
            self._hold(source, SourceLog(number, steps, record, frozenset(students)))
            known.add(source.logs[-1])
            source.questions += filter(
                None, (one.content(steps[item].problem) for item, one in asked.items())
            )
            for model in dict.fromkeys(model for one in quiz.questions for model in one.labels):
                labels = {item: tuple(one.labels.get(model, ())) for item, one in asked.items()}
                self._add_models(source, [ImportedModel(model, labels)])
        items.add_missing(self.store, [None] * len(new), new)

    def _hold(self, source: Source, log: SourceLog) -> None:
        log.times = logs.times(self.store, log.id)
        source.logs.append(log)
        self._holdings.add_items(source)

    def _add_kc_file(self, source: Source, file: KCFile) -> None:
        if file.from_datashop or not (self._holdings.items or self._provisional):
            found = self._list(source, file)
        else:
            found = kc_columns.match_rows(file, self._steps(), self._holdings.step_ids)
        if unknown := sum(not ids for ids in found):
            self.notes.append(f"{file.name}: {unknown:,} of its {len(found):,} steps are not in this course.")
        given = kc_columns.given_step_ids(file, found, self._steps())
        (source.step_ids if file.from_datashop else source.spare_step_ids).update(given)
        self._holdings.add_items(source)
        self._add_models(source, kc_columns.of_kc_file(file, found))

    def _list(self, source: Source, file: KCFile) -> list[list[int]]:
        """Make the file's steps items of the course. Returns the items of each row."""
        if not (in_order := _steps_of(file)):
            raise KcdashError(
                f"{file.name} names steps only by Step ID: import it with the course's KC, student-step or "
                "transaction export."
            )
        # A KC export has every step of its dataset, so an item that it lacks has moved or gone.
        ids = self._identify(source, in_order, self._holdings.items)
        source.listed |= dict(zip(ids, in_order, strict=True))
        self._holdings.add_items(source)
        by_names = {step[:3]: item for item, step in zip(ids, in_order, strict=True)}
        return [[by_names[row.step[:3]]] if row.step else [] for row in file.rows]

    def _identify(
        self,
        source: Source,
        steps: Sequence[Step],
        peers: set[int],
        compare: CompareResponses | None = None,
        *,
        may_move: bool = True,
    ) -> list[int]:
        """The item id of each step. `peers` are the items that such a file would be expected to hold."""
        current = self._steps()
        # A KC export also lists steps that nobody has answered. These have not moved if their unit is there.
        units = {step.key[0] for step in steps}
        movable = {item for item, step in current.items() if item in peers or step.key[0] not in units}
        every = dict(enumerate(items.every_step(self.store))) | current
        if not may_move:
            every = {item: step for item, step in every.items() if step.key[0] in units}
        known = KnownItems(every, items.former_names(self.store), current)
        found = identify(steps, known, () if source.replaces else movable, compare)
        return items.add_missing(self.store, found, steps)

    def _steps(self) -> dict[int, Step]:
        return self._holdings.steps() or items.steps(self.store)

    def _add_models(self, source: Source, columns: Iterable[ImportedModel]) -> None:
        for column in columns:
            if model := kc_columns.named(self.store, column, self._holdings.imported, self.notes):
                source.models.append(model)


def quiz_order(quiz: Quiz) -> tuple[datetime, list[str], int]:
    """A sort key that makes the order in which files were given irrelevant: by time, title and size."""
    return quiz.taken or datetime.max, natural_order(quiz.title), len(quiz.marks)


def _steps_of(file: KCFile) -> list[Step]:
    """Its distinct steps, in order."""
    steps = [row.step for row in file.rows if row.step]
    first = {step[:3]: step for step in reversed(steps)}
    return [first[names] for names in dict.fromkeys(step[:3] for step in steps)]
