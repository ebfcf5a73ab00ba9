"""Making a source of what a file holds: its steps become items, and its responses are stored."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from kcdash.digest import digest
from kcdash.domain.quiz import Quiz
from kcdash.domain.source import ImportedModel, Source, SourceLog, same_cohort
from kcdash.domain.step import Step
from kcdash.errors import ForeignFile, KcdashError
from kcdash.importing import foreign, kc_columns
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.kc_file import KCFile
from kcdash.importing.formats.log import Log
from kcdash.importing.holdings import Holdings
from kcdash.importing.identity import (
    ENOUGH_RESPONSES,
    CompareResponses,
    KnownItems,
    identify,
    same_items,
    same_students,
)
from kcdash.importing.quiz_staging import QuizStaging, quiz_turn
from kcdash.progress import Progress
from kcdash.store import items, logs, pseudonyms, questions, raw_kcs
from kcdash.store.database import Store


class Staging:
    """Takes one import's files in turn, inside its `store.write`. The course shows nothing of them yet."""

    def __init__(self, store: Store, earlier: Sequence[Source], *, replace: bool) -> None:
        self.store = store
        self.notes: list[str] = []
        self._replace = replace
        self._earlier = earlier
        self._staged: list[Source] = []
        self._holdings = Holdings.of(earlier)
        self._provisional = items.having(store, "provisional")

    def fill(self, files: Sequence[tuple[Source, Contents]], progress: Progress) -> None:
        """Put each file's contents in its empty source. Those with responses must come first."""
        for source, file in files:
            self._staged.append(source)
            for log in file.logs:
                self._add_log(source, log)
        if quizzes := [
            (source, quiz) for source, file in files for quiz in sorted(file.quizzes, key=quiz_turn)
        ]:
            self._add_quizzes(quizzes, progress)
        for source, file in files:
            self._add_the_rest(source, file)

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
        held = list(self._holdings.logs.values())
        ids = self._identify(
            source,
            log.steps,
            peers={item for old in held if not old.quiz for item in old.steps},
            known_students=any(same_students(old.students, students) for old in held),
            compare=partial(logs.agreements, self.store, rows, students),
        )
        column = pa.array(np.array(ids, np.int32)[rows["item"].to_numpy()])
        rows = rows.drop_columns("item").append_column("item", column)
        number = logs.add(
            self.store, rows, students, log.conditions, log.models, from_datashop=log.from_datashop
        )
        steps, roster = dict(zip(ids, log.steps, strict=True)), frozenset(students)
        repeats = [
            old.id
            for old in held
            if not old.quiz
            and steps.keys().isdisjoint(old.steps)
            and same_cohort(old.students, roster)
            and logs.repeats(self.store, number, old.id, at_least=2 * ENOUGH_RESPONSES)
        ]
        source.logs.append(SourceLog(number, steps, None, repeats, roster, logs.times(self.store, number)))
        pseudonyms.ensure_key(self.store)
        self._holdings.add_items(source)
        self._add_models(source, kc_columns.of_log(log, ids))

    def _add_quizzes(self, quizzes: Sequence[tuple[Source, Quiz]], progress: Progress) -> None:
        staging, first = QuizStaging(self.store, self._holdings, self._earlier), quizzes[0][0]
        every = [quiz for _, quiz in quizzes]
        strangers = staging.strangers(every)
        if len(strangers) == len(every) and not any(source.logs for source in self._staged):
            self._check_replacing(first)
            self._holdings.set_aside(list(self._holdings.logs))
            self._holdings.listed = {}
            staging.start_over()
            strangers = staging.strangers(every)
        if strangers:
            name = next(source.name for source, quiz in quizzes if quiz is strangers[0])
            raise KcdashError(
                f"The quiz {strangers[0].title} in {name} shares no student and no question with the other "
                "responses, so it must belong to another course. Import the files without it."
            )
        for number, (source, quiz) in enumerate(quizzes):
            progress(number / len(quizzes), f"Saving {source.name}")
            self._add_models(source, staging.add(source, quiz))
        staging.save_items()
        pseudonyms.ensure_key(self.store)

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
        steps = {row.step[:3]: row.step for row in reversed(file.rows) if row.step}
        if not steps:
            raise KcdashError(
                f"{file.name} names steps only by Step ID: import it with the course's KC, student-step or "
                "transaction export."
            )
        in_order = [steps[names] for names in dict.fromkeys(row.step[:3] for row in file.rows if row.step)]
        # A KC export has every step of its dataset, so an item that it lacks has moved or gone.
        ids = self._identify(source, in_order, peers=self._holdings.items)
        if self._holdings.logged and self._holdings.logged.keys().isdisjoint(ids) and not source.replaces:
            self._check_replacing(source)  # it shares only questions, which gives the responses no Step IDs
        source.listed |= dict(zip(ids, in_order, strict=True))
        self._holdings.add_items(source)
        by_names = {step[:3]: item for item, step in zip(ids, in_order, strict=True)}
        return [[by_names[row.step[:3]]] if row.step else [] for row in file.rows]

    def _identify(
        self,
        source: Source,
        steps: Sequence[Step],
        *,
        peers: set[int],
        known_students: bool = False,
        compare: CompareResponses | None = None,
    ) -> list[int]:
        """The item id of each step. `peers` are the items that such a file would be expected to hold."""
        current = self._steps()
        related = (
            known_students
            or same_items(current.values(), steps)
            or foreign.fit_questions(self.store, steps, by_step=bool(self._holdings.items))
        )
        if not related:
            self._check_replacing(source)
        # A KC export also lists steps that nobody has answered. These have not moved if their unit is there.
        units = {step.key[0] for step in steps}
        movable = {item for item, step in current.items() if item in peers or step.key[0] not in units}
        every = dict(enumerate(items.every_step(self.store))) | current
        known = KnownItems(every, items.former_names(self.store), current)
        return items.add_missing(
            self.store, identify(steps, known, movable if related else (), compare), steps
        )

    def _check_replacing(self, source: Source) -> None:
        if together := [one.name for one in self._staged if one.items]:
            raise KcdashError(
                f"The KC export in {source.name} shares no step with {together[0]}, so it must belong to "
                "another course."
            )
        if losses := foreign.losses(self.store, self._holdings, self._steps().keys()):
            if not self._replace:
                raise ForeignFile(source.name, losses)
            source.replaces = True

    def _steps(self) -> dict[int, Step]:
        return self._holdings.steps() or items.steps(self.store)

    def _add_models(self, source: Source, columns: Iterable[ImportedModel]) -> None:
        for column in columns:
            if model := kc_columns.named(self.store, column, self._holdings.imported, self.notes):
                source.models.append(model)
