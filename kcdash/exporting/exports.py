"""A KC model, and the students' standing by it, as files: for DataShop, spreadsheets and researchers."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.evaluation import shaping
from kcdash.exporting import canvas_outcomes, datashop, response_files
from kcdash.exporting.formats import FORMATS
from kcdash.exporting.reports import ExportReport, Unavailable, check, coverage, naming_notes
from kcdash.importing.formats.datashop import rules, safe_names
from kcdash.importing.formats.datashop.step_ids import uploaded_step_id
from kcdash.insights import questions, units
from kcdash.insights.insights import standing_of
from kcdash.insights.outreach import help_plan
from kcdash.insights.standing import OK
from kcdash.output import replacing
from kcdash.progress import Progress, silent
from kcdash.spreadsheet import csv_bytes
from kcdash.store import items, kc_models, pseudonyms, responses, settings, terms
from kcdash.store.database import Store
from kcdash.words import count, unused

GUESSED_IDS = (
    "The Step IDs are a guess, so DataShop may skip every row. For the real ones, open your dataset in "
    "DataShop, go to Dataset Info, KC Models, Export, and import that file into this course."
)

OWN_IDS = "This file holds your students' own ids, and no pseudonyms."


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
        if format == "parameters" and inherit_from is not None:
            raise Unavailable(
                "Parameters are those of one saved model, so they can take no KCs from another."
            )
        with replacing(Path(path)) as draft:
            if format == "raw-kcs":
                return self._raw_kcs(draft)
            if format == "student-ids":
                return self._student_ids(draft)
            if format == "parameters":
                return self._parameters(model_name, draft, progress)
            if about_students := {"mastery": _mastery, "students": _students}.get(format):
                return about_students(self.store, self._whole_model(model_name, inherit_from), draft)
            shaping.note_export(self.store, model_name, inherit_from)
            model = self._model(model_name, inherit_from)
            if format in response_files.WRITERS:
                report = response_files.write(self.store, model, format, draft, progress)
                if format == "transactions":
                    datashop.pack(draft, Path(path).name)
                return report
            writers = {
                "kc-model": self._kc_model,
                "table": self._table,
                "topics": self._topics,
                "canvas-outcomes": self._canvas_outcomes,
            }
            return writers[format](model, draft)

    def untagged(self, model_name: str) -> int:
        return len(items.steps(self.store).keys() - kc_models.load(self.store, model_name).tags.keys())

    def _whole_model(self, name: str, inherit_from: str | None) -> KCModel:
        model = kc_models.load(self.store, name)
        return model if inherit_from is None else _inheriting(model, kc_models.load(self.store, inherit_from))

    def _model(self, name: str, inherit_from: str | None) -> KCModel:
        """The model on the course's current items."""
        model, current = self._whole_model(name, inherit_from), items.steps(self.store)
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
        ids = known or {item: [uploaded_step_id(step)] for item, step in steps.items()}
        rows = [(one, steps[item], labels.get(item, ())) for item in steps for one in ids.get(item, ())]
        tagged = sum(bool(kcs) for _, _, kcs in rows)
        if not tagged:
            raise Unavailable(
                f"The course's KC export has none of the steps that {model.name} tags: import a newer one."
            )
        datashop.write_kc_model(path, safe_names.model_name(model.name), rows)
        check(rules.kc_file_faults(path, {one for found in ids.values() for one in found}))
        notes = ([] if known else [GUESSED_IDS]) + naming_notes(model)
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
        return ExportReport(coverage(model, items.steps(self.store), "question"), [])

    def _topics(self, model: KCModel, path: Path) -> ExportReport:
        topics = model.topics_as_model()
        if not topics.tags:
            raise Unavailable(f"{model.name} has no topics. Only a generated model and its edits have them.")
        return self._table(topics, path)

    def _canvas_outcomes(self, model: KCModel, path: Path) -> ExportReport:
        # Each term is a course of its own in Canvas. The random key tells this course from any other.
        key = digest(settings.load(self.store, "pseudonym_key"), len(terms.load(self.store)))
        return canvas_outcomes.write(model, key, path)

    def _parameters(self, model_name: str, path: Path, progress: Progress) -> ExportReport:
        from kcdash.evaluation.scores import Scores

        if not responses.tagging(self.store, kc_models.load(self.store, model_name)).covered.any():
            raise Unavailable(f"Parameters come from responses, and no question of {model_name} has any.")
        table = Scores(self.store).parameters(model_name, progress=progress)
        path.write_bytes(csv_bytes(table.round(4)))
        return ExportReport(f"The AFM and BKT parameters of {count(len(table), 'KC')}.", [])

    def _student_ids(self, path: Path) -> ExportReport:
        exported = pseudonyms.for_export(self.store)
        if not exported:
            raise Unavailable("This course has no students.")
        table = pd.DataFrame({"Student": list(exported), "Anon Student Id": list(exported.values())})
        path.write_bytes(csv_bytes(table))
        warning = "This file undoes the pseudonyms in the other exports, so keep it to yourself."
        return ExportReport(f"The ids of {count(len(exported), 'student')}.", [warning])

    def _raw_kcs(self, path: Path) -> ExportReport:
        from kcdash.drafting.extraction.extraction import Extraction

        lines = list(Extraction(self.store).raw_kc_lines())
        if not lines:
            raise Unavailable("This course has no raw KCs yet. Extract them first.")
        path.write_bytes("".join(lines).encode())
        return ExportReport(f"The raw KCs of {count(len(lines), 'question')}.", [])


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
        kcs[offset + kc_id] = replace(kc, name=name, topic=None)  # its topic is one of the donor's
        taken.add(name)
    tags = {item: tuple(offset + kc for kc in given) for item, given in gaps.items()}
    return replace(model, origin="edited" if gaps else model.origin, kcs=kcs, tags={**model.tags, **tags})


def _mastery(store: Store, model: KCModel, path: Path) -> ExportReport:
    """A row for each student and each KC that they answered."""
    if not responses.tagging(store, model).covered.any():
        raise Unavailable(f"Mastery comes from students' responses, and no question of {model.name} has any.")
    standing = standing_of(store, model)
    rows = standing.mastery_rows()
    table = rows[["student", "kc", "mastery", "low", "high", "answers"]].round(3)
    table = table.set_axis(["Student", "KC", "Mastery", "Low", "High", "Answers"], axis=1)
    if (names := standing.work.roll["name"]).any():
        table["Name"] = pd.Categorical(names).take(rows.student.cat.codes)
    path.write_bytes(csv_bytes(table))
    sizes = f"{count(rows.student.nunique(), 'student')} on {count(rows.kc.nunique(), 'KC')}"
    unknown = "A student has no row for a KC that they never answered: their mastery of it is unknown."
    return ExportReport(f"The mastery of {sizes}.", [OWN_IDS, unknown])


def _students(store: Store, model: KCModel, path: Path) -> ExportReport:
    """A row for each student, the neediest first, with a draft message for those who need one."""
    if not units.work(store).units:
        raise Unavailable("This course has no students.")
    standing, missed = standing_of(store, model), questions.missed(store)
    students = standing.students
    messages = [
        "" if status == OK else help_plan(standing, student, missed).message
        for student, status in students.status.items()
    ]
    columns = {
        "Student": students.student,
        "Name": students["name"],
        "Status": students.status,
        "Needs help with": students.needs_help_with.map("; ".join),
        "Missed quizzes": students.missed_quizzes,
        "Blanks": students.blanks,
        "Message": messages,
    }
    if students.address.any():
        columns["Email"] = students.address
    path.write_bytes(csv_bytes(pd.DataFrame(columns)))
    summary = f"{count(len(students), 'student')}, with a draft message for {sum(map(bool, messages)):,}."
    return ExportReport(summary, [OWN_IDS, "Read the messages before you send them."])
