"""Fitting responses and KC files into a course that may already hold items, models and work."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pyarrow as pa

from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.formats.contents import Contents
from kcdash.formats.datashop import step_ids
from kcdash.formats.datashop.kc_file import KCFile
from kcdash.formats.datashop.safe_names import exported_labels, model_name
from kcdash.formats.log import Log, Names
from kcdash.progress import Progress, silent
from kcdash.steps.content.content import Content
from kcdash.store import history, items, kc_models, questions, raw_kcs, responses
from kcdash.store.database import Store
from kcdash.words import count

T = TypeVar("T")


def save(store: Store, files: Sequence[Contents], *, progress: Progress = silent) -> list[str]:
    """Add the files to the course, all or nothing. Returns notes for the user."""
    whole, notes = Contents(), list[str]()
    for file in files:
        whole.extend(file)
    progress(0, "Saving")
    with store.write():
        intake = Intake(store, notes)
        for log in whole.logs:
            intake.add_log(log)
        # DataShop's own exports first: they give the Step IDs that smaller files go by.
        for kc_file in sorted(whole.kc_files, key=lambda file: not file.from_datashop):
            intake.add_kc_file(kc_file)
        progress(0.7, "Matching questions to items")
        content = Content(store)
        content.add(whole)
        content.relink()
        intake.finish()
        raw_kcs.save_imported(store, whole.raw_kcs)
        if (known := content.questions()) and (strays := sorted(whole.raw_kcs.keys() - known.keys())):
            notes.append(
                f"The raw KCs of {count(len(strays), 'id')}, such as {strays[0]}, are unused until a "
                f"question has that id. This course's ids look like {next(iter(known))}."
            )
        progress(1, "Saving")
    return notes


class Intake:
    """One import's changes to items, responses and human models. Use it inside one `store.write`."""

    def __init__(self, store: Store, notes: list[str]) -> None:
        self.store = store
        self.notes = notes
        self._items_before = set(items.steps(store))
        self._provisional = items.having(store, "provisional")
        self._links_before = questions.links(store)
        self._imported: set[str] = set()

    def add_log(self, log: Log) -> None:
        ids = items.register(self.store, log.steps)
        column = pa.array(np.array(ids, np.int32)[log.rows["item"].to_numpy()])
        rows = log.rows.drop_columns("item").append_column("item", column)
        had_responses = bool(items.having(self.store, "logged"))
        if responses.replace(self.store, rows, log.students, log.conditions, log.models) and had_responses:
            self.notes.append("These responses replace the earlier ones. Raw KCs and saved models are kept.")
        items.assign(self.store, "logged", ids)
        items.assign(self.store, "provisional", [])
        listed = items.having(self.store, "listed")
        if listed and listed.isdisjoint(ids):
            items.assign(self.store, "listed", [])
            self.notes.append(
                "The earlier KC export shares no step with these responses, so it was set aside."
            )

        combinations = log.combinations()
        for name, names in log.models.items():
            labels: dict[int, Names] = defaultdict(tuple)
            for item, tags in combinations:
                labels[ids[item]] = tuple(dict.fromkeys(labels[ids[item]] + names[tags]))
            differs = any(len(names[tags]) < len(labels[ids[item]]) for item, tags in combinations)
            if saved_as := self._save(name, labels):
                responses.save_logged_tags(self.store, saved_as, names if differs else None)

    def add_kc_file(self, file: KCFile) -> None:
        found = self._list(file) if file.from_datashop or not items.steps(self.store) else self._match(file)
        if unknown := sum(not ids for ids in found):
            self.notes.append(f"{file.name}: {unknown:,} of its {len(found):,} steps are not in this course.")
        self._keep_step_ids(file, found)
        for name in file.models:
            labels: dict[int, Names] = defaultdict(tuple)
            for row, ids in zip(file.rows, found, strict=True):
                for item in ids:
                    labels[item] = tuple(dict.fromkeys(labels[item] + row.labels[name]))
            self._save(name, labels)

    def finish(self) -> None:
        """Once links are fresh: where an item took another's place under one question, it takes its KCs."""
        current = set(items.steps(self.store))
        gone = self._items_before - current
        if not gone:
            return
        former = {self._links_before[item]: item for item in sorted(gone) if item in self._links_before}
        heirs = {
            item: former[question]
            for item, question in questions.links(self.store).items()
            if item not in self._items_before and question in former
        }
        replaced = gone & self._provisional

        def carried(tags: Mapping[int, T]) -> dict[int, T]:
            inherited = {item: tags[old] for item, old in heirs.items() if old in tags}
            return inherited | {item: kcs for item, kcs in tags.items() if item not in replaced}

        for summary in kc_models.summaries(self.store):
            if summary.name in self._imported:
                continue
            model = kc_models.load(self.store, summary.name)
            tags = carried(model.tags)
            history.rewrite_tags(self.store, model.name, carried)
            if model.origin == "human" and current.isdisjoint(tags):
                kc_models.delete(self.store, model.name)
                self.notes.append(
                    f"The imported model {model.name} tags none of the new items, so it was removed."
                )
            elif tags != model.tags:
                kc_models.save(self.store, replace(model, tags=tags))

    def _list(self, file: KCFile) -> list[list[int]]:
        """Make the file's steps items of the course."""
        named = [row for row in file.rows if row.step]
        if not named:
            raise KcdashError(
                f"{file.name} names steps only by Step ID: import it with the course's KC, student-step or "
                "transaction export."
            )
        ids = items.register(self.store, [row.step for row in named if row.step])
        logged, listed = items.having(self.store, "logged"), items.having(self.store, "listed")
        if logged and logged.isdisjoint(ids):
            raise _foreign(file)
        items.assign(self.store, "listed", set(ids) if listed.isdisjoint(ids) else listed | set(ids))
        items.assign(self.store, "provisional", [])
        numbers = iter(ids)
        return [[next(numbers)] if row.step else [] for row in file.rows]

    def _match(self, file: KCFile) -> list[list[int]]:
        """The items of each row, by Step ID or else by name."""
        known = items.step_ids(self.store)
        index: dict[object, list[int]] = defaultdict(list)
        for item, step in items.steps(self.store).items():
            for key in {
                *(known.get(item) or step_ids.candidates(step)),
                step.key,
                step._replace(hierarchy="").key,
            }:
                index[key].append(item)
        found = [index.get(row.step_id) or index.get(row.step and row.step.key, []) for row in file.rows]
        if not any(found):
            raise _foreign(file)
        return found

    def _keep_step_ids(self, file: KCFile, found: list[list[int]]) -> None:
        """From any but DataShop's own export, only IDs that fill a gap and cannot be kcdash's own guesses."""
        known, steps = items.step_ids(self.store), items.steps(self.store)
        given = defaultdict(list)
        for row, ids in zip(file.rows, found, strict=True):
            if len(ids) == 1 and row.step_id:
                new = ids[0] not in known and step_ids.is_genuine(row.step_id, steps[ids[0]])
                if file.from_datashop or (row.step and new):
                    given[ids[0]].append(row.step_id)
        items.save_step_ids(self.store, {item: list(dict.fromkeys(ids)) for item, ids in given.items()})

    def _save(self, name: str, labels: Mapping[int, Names]) -> str | None:
        """Save a file's column as a human model, and give its name. Other items keep the KCs they had."""
        given = {item: names for item, names in labels.items() if names}
        if set(given.values()) <= {("NA",)}:  # how R writes an empty column
            self.notes.append(f"The model {name} tags no step, so it was left out.")
            return None
        origins = {summary.name: summary.origin for summary in kc_models.summaries(self.store)}
        for own in (
            own for own, origin in origins.items() if origin != "human" and name in (own, model_name(own))
        ):
            exported = exported_labels(kc_models.load(self.store, own))
            if all(set(exported.get(item, ())) == set(names) for item, names in labels.items()):
                self.notes.append(f"The model {name} is this course's own {own}, which stays as it is.")
                return None
        column = name
        while origins.get(name, "human") != "human":
            name += " imported"
        if name != column:
            self.notes.append(
                f"The file's {column} differs from this course's own, so it was saved as {name}."
            )

        current = items.steps(self.store)
        earlier = kc_models.load(self.store, name).labels() if name in origins else {}
        changed = {item: names for item, names in labels.items() if set(names) != set(earlier.get(item, ()))}
        if changed or not earlier.keys() <= current.keys():
            kept = {item: names for item, names in earlier.items() if item in current}
            kc_models.save(self.store, KCModel.from_labels(name, kept | changed))
        if not items.having(self.store, "logged").isdisjoint(changed):
            responses.save_logged_tags(self.store, name, None)
        self._imported.add(name)
        return name


def _foreign(file: KCFile) -> KcdashError:
    if any(row.step for row in file.rows):
        return KcdashError(
            f"None of the steps in {file.name} is in this course, so it must belong to another."
        )
    return KcdashError(
        f"None of the Step IDs in {file.name} is known here: import the course's own KC export too."
    )
