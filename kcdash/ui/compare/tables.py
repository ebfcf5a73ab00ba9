"""Every score of the chosen models: transfer, then the paper's Tables 2, 3 and 4 for this course."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.evaluation.learner_list import FEWEST_TEST_ROWS, LEARNERS, Learner, find_learner
from kcdash.evaluation.notes import notes
from kcdash.output import plain_file_name
from kcdash.progress import Progress
from kcdash.spreadsheet import csv_bytes
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.words import count, listed

Records = list[dict[str, Any]]
Columns = dict[str, tuple[str, str]]  # a label and a number format for each field

SLOW_JOB = "slow-scores"
TRANSFER_COLUMNS = {
    "transfer": ("Transfer", "%.2f"),
    "transfer_low": ("95% interval from", "%.2f"),
    "transfer_high": ("to", "%.2f"),
}
FIT_COLUMNS = {
    "log_likelihood": ("Log likelihood", "%,.1f"),
    "aic": ("AIC", "%,.1f"),
    "bic": ("BIC", "%,.1f"),
}
AFM_COLUMNS = {
    "rmse_item": ("Unseen questions", "%.4f"),
    "rmse_student": ("Unseen students", "%.4f"),
    "rmse_row": ("Unseen responses", "%.4f"),
    **FIT_COLUMNS,
}
OVERVIEW_COLUMNS = {
    "kcs": ("KCs", "%,d"),
    "items": ("Items with a KC", "%,d"),
    "kcs_per_item": ("KCs per item", "%.2f"),
    "multi_kc": ("Items with several KCs", "percent"),
    "coverage": ("Responses covered", "percent"),
}


def show_tables(course: Course, models: list[str]) -> None:
    st.caption(literal(course.scores.basis(models)))
    sections = {
        "Transfer": _transfer_table,
        "Error in predicting answers": _afm_table,
        "Predicting a new student's next answer": _tracing_table,
        "What DataShop would show": _datashop_table,
    }
    said: list[str] = []
    for title, show in sections.items():
        st.subheader(title, anchor=False)
        fresh = [note for note in notes(show(course, models)) if note not in said]
        said += fresh
        if fresh:
            st.caption("  \n".join(map(literal, fresh)))
    st.subheader("Size and coverage", anchor=False)
    _table(pd.DataFrame(course.scores.overview(models)), OVERVIEW_COLUMNS)
    records = course.scores.stored(models)
    st.download_button(
        "Download all scores",
        csv_bytes(pd.DataFrame(records)),
        plain_file_name(f"{course.name} scores.csv"),
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
        disabled=not records,
    )


def _transfer_table(course: Course, models: list[str]) -> Records:
    if records := _scores(course, models, _learners("transfer"), "Measuring transfer"):
        _table(pd.DataFrame(records), TRANSFER_COLUMNS)
        st.caption(
            "Higher is better, and 0 means that the KCs tell nothing more about a student. It is the gain in "
            "log likelihood for each 1,000 responses, so compare it only within one course."
        )
    return records


def _afm_table(course: Course, models: list[str]) -> Records:
    names = [learner.name for learner in _learners("afm")]
    name = st.segmented_control(
        "Learner model",
        names,
        default=names[0],
        format_func=lambda name: find_learner(name).label,
        required=True,
        key="afm-kind",
    )
    learner = find_learner(name)
    st.caption(learner.meaning)
    if records := _scores(course, models, [learner], f"Fitting {learner.label}"):
        frame = pd.DataFrame(records)
        # Likelihoods under different penalties cannot be compared.
        _table(frame.drop(columns="log_likelihood") if "lambda" in frame else frame, AFM_COLUMNS)
        st.caption(
            "The Unseen figures are the typical miss (RMSE) on data kept out of the fit: lower is better and "
            "0.5 is a coin toss. Unseen students and responses reward any fine split."
        )
    return records


def _tracing_table(course: Course, models: list[str]) -> Records:
    table = st.container()
    learners = _learners("tracing")
    records = _scores(course, models, [one for one in learners if not one.slow], "Tracing students")
    records += _scores(course, models, [one for one in learners if one.slow], "")
    with table:
        if tested := [record for record in records if record.get("test_rows", 0) >= FEWEST_TEST_ROWS]:
            aucs = pd.DataFrame(tested).pivot_table("auc", "model", "learner", sort=False)
            order = list(dict.fromkeys(record["model"] for record in records))
            _table(
                aucs.reindex(order).reset_index(names="model"),
                {learner.name: (learner.label, "%.3f") for learner in learners},
            )
            largest = max(tested, key=lambda record: record["test_rows"])
            st.caption(
                f"AUC on {count(largest['test_rows'], 'answer')} by "
                f"{count(largest['test_students'], 'held-out student')}: higher is better, 0.5 is guessing "
                "and 1 is perfect. **IRT** uses no KCs. **PFA** knows a question only by its KCs. So does "
                "**Zero-shot**, which is tested only on questions that it has not seen. The others know each "
                "question, so KCs matter less."
            )
    return records


def _datashop_table(course: Course, models: list[str]) -> Records:
    records = _scores(course, models, _learners("datashop"), "Fitting DataShop's AFM")
    if records := [record for record in records if record["model"] in models]:
        _table(pd.DataFrame(records), {"rows": ("Responses", "%,d"), **FIT_COLUMNS})
        alike = len({record["rows"] for record in records}) == 1
        st.caption(
            "DataShop fits each model to every response that it covers. Lower AIC and BIC are better"
            + ("." if alike else ", but only between models that cover the same responses, and these do not.")
        )
    return []


def _learners(table: str) -> list[Learner]:
    return [learner for learner in LEARNERS if learner.table == table]


def _scores(course: Course, models: list[str], learners: list[Learner], title: str) -> Records:
    """The learners' records so far. Missing ones are computed at once or, if slow, on request."""
    names = [learner.name for learner in learners]

    def known() -> Records:
        return [record for record in course.scores.stored(models) if record["learner"] in names]

    if len(records := known()) == len(names) * len(course.scores.overview(models)):
        return records
    if not learners[0].slow:
        job = background.ensure(course, title, _compare, models, names)
        return known() if job.state == "done" else records
    labels, running = listed([learner.label for learner in learners]), jobs.find(course.path, SLOW_JOB)
    if st.button(f"Fit {labels}", icon=":material/play_arrow:", disabled=bool(running and running.running)):
        work = partial(_compare, course, models, names)
        background.start(course, SLOW_JOB, f"Fitting {labels} for {listed(models)}", work)
        st.rerun()
    return records


def _compare(course: Course, models: list[str], learners: list[str], progress: Progress) -> Records:
    return course.scores.compare(models, learners, progress)


def _table(frame: pd.DataFrame, columns: Columns) -> None:
    config = {
        name: st.column_config.NumberColumn(label, format=form) for name, (label, form) in columns.items()
    }
    st.dataframe(
        frame[["model", *(name for name in columns if name in frame)]],
        hide_index=True,
        column_config={"model": "KC model", **config},
        placeholder="",
    )
