"""The exports that hold students' responses. Students go out under pseudonyms, and in the order of these."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kcdash.domain.kc_model import KCModel
from kcdash.domain.outcome import Outcome
from kcdash.exporting import datashop
from kcdash.exporting.reports import ExportReport, Unavailable, check, coverage, kc_name_notes, naming_notes
from kcdash.importing.formats.datashop import rules, safe_names
from kcdash.progress import Progress, portion
from kcdash.store import items, kc_models, logs, pseudonyms, responses, terms
from kcdash.store.database import Store
from kcdash.words import count

STAND_IN_START = datetime(2000, 1, 1)


def write(store: Store, model: KCModel, format: str, path: Path, progress: Progress) -> ExportReport:
    """`format` is a key of `WRITERS`."""
    if not responses.tagging(store, model, whole=True).covered.any():
        lack = (
            f"{model.name} tags none of them"
            if len(responses.load(store, whole=True))
            else "this course has none"
        )
        raise Unavailable(f"That file is made of students' responses, and {lack}.")
    return WRITERS[format](store, model, path, progress)


def _student_steps(store: Store, model: KCModel, path: Path, progress: Progress) -> ExportReport:
    from kcdash.evaluation.learners.afm.model import fit_in_sample

    progress(0, "Predicting error rates")
    roster = _roster(store)
    stored_at = roster.rows["stored_position"].to_numpy()
    known = np.sort(stored_at[roster.rows["outcome"].to_numpy() != Outcome.UNKNOWN])
    error_rates = np.full(len(stored_at), np.nan)
    _, error_rates[known] = fit_in_sample(
        responses.load(store, whole=True), responses.tagging(store, model, whole=True)
    )
    written = _answered(roster)
    imported = (
        kc_models.load(store, one.name) for one in kc_models.summaries(store) if one.origin == "human"
    )
    others = [other for other in imported if other.name != model.name and not written.isdisjoint(other.tags)]
    columns = [_column(store, one) for one in (model, *others)]
    datashop.write_student_steps(
        path, roster, columns, error_rates[stored_at].round(4), portion(progress, 0.3, 1)
    )
    return _report(store, model, written, [*_pseudonym_notes(store), *kc_name_notes(model)])


def _transactions(store: Store, model: KCModel, path: Path, progress: Progress) -> ExportReport:
    roster = _roster(store)
    untimed, made_up = roster.rows["first_time"].null_count, []
    if untimed and not terms.quiz_logs(store).isdisjoint(terms.logs_of(store)):
        roster.rows, start = _with_stand_in_times(roster.rows)
        made_up = [
            f"DataShop needs a time for every response, and the quiz files give none for {untimed:,}. These "
            f"have made-up times from {start:%d %B %Y} on, which only keep their order."
        ]
    elif untimed:
        lack = "this course has no times" if untimed == len(roster.rows) else f"{untimed:,} here have none"
        raise Unavailable(f"DataShop needs the time of every response to make a dataset, and {lack}.")
    datashop.write_transactions(path, roster, _column(store, model), portion(progress, 0, 0.6))
    progress(0.6, "Checking the file against DataShop's rules")
    check(rules.transaction_faults(path))
    rebuilt = "Transactions are rebuilt from each step's counts and times, without what students typed."
    notes = [*_pseudonym_notes(store), *naming_notes(model), *made_up, rebuilt]
    return _report(store, model, _answered(roster), notes)


def _benchmark(store: Store, model: KCModel, path: Path, progress: Progress) -> ExportReport:
    from kcdash.exporting import kt_benchmark

    progress(0, "Writing responses")
    log, exported = responses.load(store, whole=True), pseudonyms.for_export(store)
    order = np.argsort(np.argsort([exported[name] for name in responses.students(store, whole=True)]))
    kt_benchmark.write(log, responses.tagging(store, model, whole=True), path, order)
    return _report(store, model, set(np.unique(log.item).tolist()), [])


WRITERS: dict[str, Callable[[Store, KCModel, Path, Progress], ExportReport]] = {
    "student-step": _student_steps,
    "transactions": _transactions,
    "kt-benchmark": _benchmark,
}


def _roster(store: Store) -> datashop.Roster:
    """In the order of the real ids, a class list would be enough to undo the pseudonyms."""
    rows, _, conditions = responses.table(store)
    rows = rows.append_column("stored_position", rows["position"])
    rows, students = logs.renamed(rows, list(pseudonyms.for_export(store).values()))
    return datashop.Roster(rows, students, conditions, items.every_step(store))


def _answered(roster: datashop.Roster) -> set[int]:
    return set(pc.unique(roster.rows["item"]).to_pylist())


def _with_stand_in_times(rows: pa.Table) -> tuple[pa.Table, datetime]:
    """A second apart for each student, from the day after the last real time. Also returns that start."""
    latest = pc.max(rows["first_time"]).as_py()
    start = datetime.combine(latest + timedelta(days=1), time()) if latest else STAND_IN_START
    student = rows["student"].to_numpy()
    turn = np.arange(len(rows)) - np.searchsorted(student, student)
    times = pc.coalesce(rows["first_time"], np.datetime64(start, "us") + turn.astype("timedelta64[s]"))
    return rows.set_column(rows.column_names.index("first_time"), "first_time", times), start


def _column(store: Store, model: KCModel) -> datashop.ModelColumn:
    logged, names = responses.logged_tags(store, model), safe_names.kc_names(model)
    sets = logged or [model.tags.get(item, ()) for item in range(responses.n_items(store))]
    return datashop.ModelColumn(
        model.name, "tags" if logged else "item", [tuple(map(names.__getitem__, kcs)) for kcs in sets]
    )


def _pseudonym_notes(store: Store) -> list[str]:
    if hidden := sum(name != exported for name, exported in pseudonyms.for_export(store).items()):
        return [f"The file has pseudonyms for {count(hidden, 'student')}. Only this course can undo them."]
    return []


def _report(store: Store, model: KCModel, written: set[int], notes: list[str]) -> ExportReport:
    if unanswered := items.steps(store).keys() - written:
        left_out = (
            f"Left out {count(len(unanswered), 'step')} that no student has answered "
            f"({len(unanswered & model.tags.keys()):,} with a KC), since each row of this file is a "
            "response. The KC model and table exports include such steps."
        )
        notes = [left_out, *notes]
    return ExportReport(coverage(model, written), [*notes, *filter(None, [terms.basis(store, whole=True)])])
