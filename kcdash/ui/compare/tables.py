"""The paper's Tables 2, 3 and 4 for this course."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.evaluation.learners import LEARNERS, Learner, find_learner
from kcdash.files.spreadsheet import csv_bytes
from kcdash.jobs import Job
from kcdash.progress import Progress
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.words import count

AFM_COLUMNS = {
    "rmse_item": ("Unseen questions", "%.4f"),
    "rmse_student": ("Unseen students", "%.4f"),
    "rmse_row": ("Unseen responses", "%.4f"),
    "log_likelihood": ("Log likelihood", "%,.1f"),
    "aic": ("AIC", "%,.1f"),
    "bic": ("BIC", "%,.1f"),
}
OVERVIEW_COLUMNS = {
    "kcs": ("KCs", "%,d"),
    "items": ("Items with a KC", "%,d"),
    "kcs_per_item": ("KCs per item", "%.2f"),
    "multi_kc": ("Items with several KCs", "percent"),
    "coverage": ("Responses covered", "percent"),
}
Records = list[dict[str, Any]]


def show_tables(course: Course, models: list[str]) -> None:
    records = course.scores.stored(models)
    st.subheader("How well each model predicts", anchor=False)
    records = _afm_table(course, models, records)
    st.subheader("Predicting a new student's next answer", anchor=False)
    records = _tracing_table(course, models, records)
    st.subheader("Size and coverage", anchor=False)
    _table(pd.DataFrame(course.scores.overview(models)), OVERVIEW_COLUMNS)
    st.download_button(
        "Download all scores",
        csv_bytes(pd.DataFrame(records)),
        f"{course.name} scores.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
        disabled=not records,
    )


def _afm_table(course: Course, models: list[str], records: Records) -> Records:
    afms = [learner for learner in LEARNERS if learner.table == "afm"]
    learner = st.segmented_control(
        "Learner model",
        [one.name for one in afms],
        default=afms[0].name,
        format_func=lambda name: find_learner(name).label,
        required=True,
        key="afm-kind",
    )
    chosen = find_learner(learner)
    st.caption(chosen.meaning)
    records = _fill_in(course, models, records, [one for one in afms if not one.slow], "Scoring the models")
    if chosen.slow:
        records = _fill_in(course, models, records, [chosen], f"Fit {chosen.label}")
    if own := [record for record in records if record["learner"] == learner]:
        # Each model has its own lambda, so shrunk likelihoods cannot be compared.
        _table(pd.DataFrame(own).drop(columns=["log_likelihood"] * (learner == "afm-shrunk")), AFM_COLUMNS)
        st.caption(
            "The Unseen figures are the typical miss (RMSE) on data kept out of the fit: lower is better and "
            "0.5 is a coin toss. **Unseen questions** is the one that counts, as the others reward any fine "
            f"split. Scored on the {count(own[0]['rows'], 'response')} that all these models cover."
        )
        _notes(own)
    return records


def _tracing_table(course: Course, models: list[str], records: Records) -> Records:
    tracers = [learner for learner in LEARNERS if learner.table == "tracing"]
    labels = {one.name: one.label for one in tracers}
    records = _fill_in(course, models, records, [one for one in tracers if not one.slow], "Tracing students")
    if own := [record for record in records if record["learner"] in labels]:
        aucs = pd.DataFrame(own).reindex(columns=["model", "learner", "auc"])
        wide = (
            aucs.pivot_table("auc", "model", "learner", sort=False)
            .reindex(aucs.model.unique())
            .reset_index(names="model")
        )
        _table(wide, {learner: (label, "%.3f") for learner, label in labels.items()})
        st.caption(
            "AUC: higher is better, 0.5 is guessing and 1 is perfect. **IRT** uses no KCs. **PFA** knows a "
            "question only by its KCs. So does **Zero-shot**, which is tested on questions it has not seen; "
            "these can differ a little between models. The others know each question, so KCs matter less."
        )
        _notes(own)
    slow = [one for one in tracers if one.slow]
    title = f"Train the neural models {' and '.join(one.label for one in slow)}"
    return _fill_in(course, models, records, slow, title)


def _fill_in(
    course: Course, models: list[str], records: Records, chosen: list[Learner], title: str
) -> Records:
    """Compute the scores that are missing: quick ones at once, and slow ones at the press of a button."""
    learners = [learner.name for learner in chosen]
    names = [row["model"] for row in course.scores.overview(models)]
    if sum(record["learner"] in learners for record in records) == len(learners) * len(names):
        return records
    job: Job | None
    if not chosen[0].slow:
        job = background.ensure(course, title, _compare, models, learners)
    else:
        key, work = (
            background.key_for(_compare, models, learners),
            partial(_compare, course, models, learners),
        )
        job = background.show(course, key)
        if (job is None or not job.running) and st.button(title, icon=":material/play_arrow:"):
            background.start(course, key, title, work)
            st.rerun()
    return course.scores.stored(models) if job is not None and job.state == "done" else records


def _compare(course: Course, models: list[str], learners: list[str], progress: Progress) -> Records:
    return course.scores.compare(models, learners, progress)


def _table(frame: pd.DataFrame, columns: dict[str, tuple[str, str]]) -> None:
    config = {
        name: st.column_config.NumberColumn(label, format=form) for name, (label, form) in columns.items()
    }
    st.dataframe(
        frame[["model", *(name for name in columns if name in frame)]],
        hide_index=True,
        column_config={"model": "KC model", **config},
        placeholder="",
    )


def _notes(records: Records) -> None:
    """Each note once, with the models that it is about unless it is about all."""
    models = {record["model"] for record in records}
    about: dict[str, dict[str, None]] = {}
    for record in records:
        for note in record.get("note", "").removesuffix(".").split(". "):
            about.setdefault(note, {})[record["model"]] = None
    about.pop("", None)
    lines = [
        f"{note}." if set(names) == models else f"{', '.join(names)}: {note}."
        for note, names in about.items()
    ]
    if lines:
        st.caption("  \n".join(map(literal, lines)))
