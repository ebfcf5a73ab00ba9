"""A KC model as files: for DataShop, for spreadsheets and for researchers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from kcdash.domain.kc_model import KCModel
from kcdash.domain.outcome import Outcome
from kcdash.errors import KcdashError
from kcdash.files.output import replacing
from kcdash.files.spreadsheet import csv_bytes
from kcdash.formats.datashop import rules, safe_names, writing
from kcdash.formats.datashop.step_ids import step_id
from kcdash.formats.exports import FORMATS
from kcdash.progress import Progress, portion, silent
from kcdash.store import items, kc_models, responses
from kcdash.store.database import Store
from kcdash.words import count, unused

GUESSED_IDS = (
    "The Step IDs are a guess, so DataShop may skip every row. For the real ones, open your dataset in "
    "DataShop, go to KC Models, choose Export, and import that file into this course."
)


class Unavailable(KcdashError):
    """The course lacks something that this kind of file needs."""


@dataclass(frozen=True)
class ExportReport:
    summary: str
    notes: list[str]


class Exports:
    def __init__(self, store: Store) -> None:
        self.store = store

    def write(
        self,
        model_name: str,
        format: str,
        path: str | Path,
        *,
        inherit_from: str | None = None,
        progress: Progress = silent,
    ) -> ExportReport:
        """Write the whole file or nothing. Items without a KC take those of the model `inherit_from`."""
        if format not in FORMATS:
            raise KcdashError(f'"{format}" is not a format. Choose from {", ".join(FORMATS)}.')
        with replacing(Path(path)) as draft:
            if format == "raw-kcs":
                return self._raw_kcs(draft)
            model = self._model(model_name, inherit_from)
            if format == "kc-model":
                return self._kc_model(model, draft)
            if format == "table":
                return self._table(model, draft)
            if not responses.tagging(self.store, model).covered.any():
                lack = (
                    f"{model.name} tags none of them"
                    if len(responses.load(self.store))
                    else "this course has none"
                )
                raise Unavailable(f"That file is made of students' responses, and {lack}.")
            writers = {"student-step": self._student_steps, "transactions": self._transactions}
            return writers.get(format, self._benchmark)(model, draft, progress)

    def untagged(self, model_name: str) -> int:
        return len(items.steps(self.store).keys() - kc_models.load(self.store, model_name).tags.keys())

    def _model(self, name: str, inherit_from: str | None) -> KCModel:
        """The model on the course's current items."""
        model, current = kc_models.load(self.store, name), items.steps(self.store)
        if inherit_from is not None:
            model = _inheriting(model, kc_models.load(self.store, inherit_from))
        tags = {item: kcs for item, kcs in model.tags.items() if item in current}
        if not tags:
            raise Unavailable(f"{name} tags no item of this course, so there is nothing to export.")
        return replace(model, tags=tags)

    def _kc_model(self, model: KCModel, path: Path) -> ExportReport:
        steps, known, labels = (
            items.steps(self.store),
            items.step_ids(self.store),
            safe_names.exported_labels(model),
        )
        ids = known or {item: [step_id(step)] for item, step in steps.items()}
        rows = [(one, steps[item], labels.get(item, ())) for item in steps for one in ids.get(item, ())]
        tagged = sum(bool(kcs) for _, _, kcs in rows)
        if not tagged:
            raise Unavailable(
                f"The course's KC export has none of the steps that {model.name} tags: import a newer one."
            )
        writing.write_kc_model(path, safe_names.model_name(model.name), rows)
        _check(rules.kc_file_faults(path, {one for found in ids.values() for one in found}))
        notes = ([] if known else [GUESSED_IDS]) + _naming_notes(model)
        if unknown := len(model.tags.keys() - ids.keys()):
            notes.append(
                f"Left out {count(unknown, 'tagged step')} that the course's KC export does not list. "
                "Import a newer one to include them."
            )
        if model.origin == "human":
            notes.append(
                "If your dataset already has a model of this name, DataShop will ask you to rename it."
            )
        if len({kc for kcs in model.tags.values() for kc in kcs}) > rules.MOST_FITTED_KCS:
            notes.append(f"DataShop may decline to fit a model of more than {rules.MOST_FITTED_KCS} KCs.")
        return ExportReport(f"{tagged:,} of {count(len(rows), 'step')} tagged.", notes)

    def _table(self, model: KCModel, path: Path) -> ExportReport:
        rows = [
            (*step[:3], model.kcs[kc].name, model.kcs[kc].description)
            for item, step in items.steps(self.store).items()
            for kc in model.tags.get(item, ())
        ]
        header = ["Problem Hierarchy", "Problem Name", "Step Name", "KC", "Description"]
        path.write_bytes(csv_bytes(pd.DataFrame(rows, columns=header)))
        return ExportReport(self._coverage(model), [])

    def _student_steps(self, model: KCModel, path: Path, progress: Progress) -> ExportReport:
        from kcdash.learners.afm.model import predict_in_sample

        progress(0, "Predicting error rates")
        roster = writing.Roster(*responses.table(self.store), items.every_step(self.store))
        error_rates = np.full(len(roster.rows), np.nan)
        known = roster.rows["outcome"].to_numpy() != Outcome.UNKNOWN
        error_rates[known] = predict_in_sample(
            responses.load(self.store), responses.tagging(self.store, model)
        )
        others = [
            one.name
            for one in kc_models.summaries(self.store)
            if one.origin == "human" and one.name != model.name
        ]
        models = [
            self._column(one) for one in (model, *(kc_models.load(self.store, name) for name in others))
        ]
        writing.write_student_steps(path, roster, models, error_rates.round(4), portion(progress, 0.3, 1))
        return ExportReport(self._coverage(model), _kc_name_notes(model))

    def _transactions(self, model: KCModel, path: Path, progress: Progress) -> ExportReport:
        roster = writing.Roster(*responses.table(self.store), items.every_step(self.store))
        if untimed := roster.rows["first_time"].null_count:
            lack = (
                "this course has no times" if untimed == len(roster.rows) else f"{untimed:,} here have none"
            )
            raise Unavailable(f"DataShop needs the time of every response to make a dataset, and {lack}.")
        column = self._column(model)
        writing.write_transactions(path, roster, column, portion(progress, 0, 0.6))
        progress(0.6, "Checking the file against DataShop's rules")
        _check(rules.transaction_faults(path))
        rebuilt = "Transactions are rebuilt from each step's counts and times, without what students typed."
        return ExportReport(self._coverage(model), [*_naming_notes(model), rebuilt])

    def _benchmark(self, model: KCModel, path: Path, progress: Progress) -> ExportReport:
        from kcdash.formats import kt_benchmark

        progress(0, "Writing responses")
        kt_benchmark.write(responses.load(self.store), responses.tagging(self.store, model), path)
        return ExportReport(self._coverage(model), [])

    def _raw_kcs(self, path: Path) -> ExportReport:
        from kcdash.steps.extraction.extraction import Extraction

        lines = list(Extraction(self.store).raw_kc_lines())
        if not lines:
            raise Unavailable("This course has no raw KCs yet. Extract them first.")
        path.write_bytes("".join(lines).encode())
        return ExportReport(f"The raw KCs of {count(len(lines), 'question')}.", [])

    def _coverage(self, model: KCModel) -> str:
        return f"{len(model.tags):,} of {count(len(items.steps(self.store)), 'step')} tagged."

    def _column(self, model: KCModel) -> writing.ModelColumn:
        logged, names = responses.logged_tags(self.store, model), safe_names.kc_names(model)
        sets = logged or [model.tags.get(item, ()) for item in range(responses.n_items(self.store))]
        return writing.ModelColumn(
            model.name, "tags" if logged else "item", [tuple(map(names.__getitem__, kcs)) for kcs in sets]
        )


def _inheriting(model: KCModel, donor: KCModel) -> KCModel:
    """An inherited KC stays apart from one of the model's own that has the same name."""
    gaps: Mapping[int, tuple[int, ...]] = {
        item: kcs for item, kcs in donor.tags.items() if item not in model.tags
    }
    kcs, offset = dict(model.kcs), max(model.kcs, default=0) + 1
    taken = {kc.name for kc in kcs.values()}
    for kc_id in sorted({kc for given in gaps.values() for kc in given}):
        kc = donor.kcs[kc_id]
        name = unused(f"{kc.name} ({donor.name})" if kc.name in taken else kc.name, taken)
        kcs[offset + kc_id] = replace(kc, name=name)
        taken.add(name)
    tags = {item: tuple(offset + kc for kc in given) for item, given in gaps.items()}
    return replace(model, origin="edited" if gaps else model.origin, kcs=kcs, tags={**model.tags, **tags})


def _naming_notes(model: KCModel) -> list[str]:
    name = safe_names.model_name(model.name)
    renamed = f"The file calls the model {name}, since DataShop allows only 50 plain letters and digits."
    return ([] if name == model.name else [renamed]) + _kc_name_notes(model)


def _kc_name_notes(model: KCModel) -> list[str]:
    changed = [name for kc, name in safe_names.kc_names(model).items() if name != model.kcs[kc].name]
    number = count(len(changed), "KC name")
    return [f"Took ~~, emoji or line breaks out of {number}, such as {name}." for name in changed[:1]]


def _check(faults: Iterator[str]) -> None:
    if fault := next(faults, None):
        raise KcdashError(f"No file was written, because DataShop would reject it: {fault}.")
