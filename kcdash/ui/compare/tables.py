"""The paper's Tables 2, 3 and 4 for this course."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.digest import digest
from kcdash.files.spreadsheet import csv_bytes
from kcdash.jobs import Job
from kcdash.ui.widgets import background
from kcdash.ui.widgets.text import literal
from kcdash.words import count

AFMS = {"afm-shrunk": "Shrunk AFM", "afm": "DataShop's AFM", "afm-slip": "AFM with slips"}
TRACING = {
    "irt": "IRT",
    "pfa": "PFA",
    "das3h": "DAS3H",
    "best-lr": "Best-LR",
    "zero-shot": "Zero-shot",
    "dkt": "DKT",
    "sakt": "SAKT",
}
ON_REQUEST = ("afm-slip", "dkt", "sakt")
AFM_COLUMNS = {
    "rmse_item": ("Unseen questions", "%.4f"),
    "rmse_student": ("Unseen students", "%.4f"),
    "rmse_row": ("Unseen responses", "%.4f"),
    "log_likelihood": ("Log likelihood", "%,.1f"),
    "aic": ("AIC", "%,.1f"),
    "bic": ("BIC", "%,.1f"),
}
AFM_MEANINGS = {
    "afm-shrunk": "The verdict rests on this one. It holds small KCs close to the course's average, so "
    "that a detailed model is not punished for its detail.",
    "afm": "The figures that DataShop would give. AIC and BIC weigh fit against size: lower is better. It "
    "punishes models with many small KCs on unseen questions.",
    "afm-slip": "DataShop's AFM, allowing that students who know a KC still slip at times.",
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
    learner = st.segmented_control(
        "Learner model",
        AFMS,
        default="afm-shrunk",
        format_func=AFMS.__getitem__,
        required=True,
        key="afm-kind",
    )
    st.caption(AFM_MEANINGS[learner])
    records = _fill_in(course, models, records, ["afm-shrunk", "afm"], "Scoring the models")
    if learner in ON_REQUEST:
        records = _fill_in(course, models, records, [learner], "Fit AFM with slips")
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
    records = _fill_in(
        course, models, records, [name for name in TRACING if name not in ON_REQUEST], "Tracing students"
    )
    if own := [record for record in records if record["learner"] in TRACING]:
        aucs = pd.DataFrame(own).reindex(columns=["model", "learner", "auc"])
        wide = (
            aucs.pivot_table("auc", "model", "learner", sort=False)
            .reindex(aucs.model.unique())
            .reset_index(names="model")
        )
        _table(wide, {learner: (label, "%.3f") for learner, label in TRACING.items()})
        st.caption(
            "AUC: higher is better, 0.5 is guessing and 1 is perfect. **IRT** uses no KCs. **PFA** knows a "
            "question only by its KCs. So does **Zero-shot**, which is tested on questions it has not seen; "
            "these can differ a little between models. The others know each question, so KCs matter less."
        )
        _notes(own)
    return _fill_in(course, models, records, ["dkt", "sakt"], "Train the neural models DKT and SAKT")


def _fill_in(course: Course, models: list[str], records: Records, learners: list[str], title: str) -> Records:
    """Compute the scores that are missing: quick ones at once, and slow ones at the press of a button."""
    names = [row["model"] for row in course.scores.overview(models)]
    if sum(record["learner"] in learners for record in records) == len(learners) * len(names):
        return records
    key = f"scores-{digest(course.scores.key(), models, learners)}"
    work = partial(course.scores.compare, models, learners)
    job: Job | None
    if learners[0] not in ON_REQUEST:
        job = background.ensure(course, key, title, work)
    else:
        job = background.show(course, key)
        if (job is None or not job.running) and st.button(title, icon=":material/play_arrow:"):
            background.start(course, key, title, work)
            st.rerun()
    return course.scores.stored(models) if job is not None and job.state == "done" else records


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
