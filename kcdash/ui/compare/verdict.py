"""The verdict: its sentences, one picture, and one table with a row for each model."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kcdash.colors import GREEN, GREY, VERMILION
from kcdash.course import Course
from kcdash.evaluation.judgement import TRANSFER_EXPLAINED, Judgement, ModelScore
from kcdash.evaluation.learner_list import FEWEST_TEST_ROWS, LEARNERS, find_learner, notes
from kcdash.progress import Progress
from kcdash.ui.text import chart_text, literal
from kcdash.ui.widgets import background

MARKERS = {
    "better": (GREEN, "circle"),
    "too close to tell": (GREY, "circle"),
    "too few answers to tell": (GREY, "circle-open"),
    "worse": (VERMILION, "diamond"),
}
FIGURES = {"auc": "AUC", "rmse_item": "error"}
FIGURES_EXPLAINED = {
    "auc": "AUC is on held-out students: higher is better, and 0.5 is guessing.",
    "rmse_item": "Error is the RMSE on unseen questions: lower is better.",
}


def show_verdict(verdict: Judgement) -> None:
    st.subheader(literal(verdict.sentence), anchor=False)
    if verdict.too_small:
        st.write(verdict.what_it_would_take)
        return
    words, picture = st.columns(2, gap="large")
    with words:
        st.write(f"{verdict.what_it_would_take} {TRANSFER_EXPLAINED} {literal(verdict.figures)}")
        st.write(literal(verdict.baseline_sentence))
        st.caption(literal(verdict.basis))
    picture.plotly_chart(verdict_figure(verdict), config={"displayModeBar": False})
    if verdict.caveat:
        st.warning(verdict.caveat, icon=":material/tune:")
    if verdict.datashop_opinion:
        st.info(literal(verdict.datashop_opinion), icon=":material/balance:")


def show_table(course: Course, verdict: Judgement) -> None:
    """The verdict's own figures, and those of any learner models that the user adds."""
    table = st.container()
    frame = pd.DataFrame(
        {
            "KC model": row.name,
            "Transfer": row.transfer,
            "95% interval": f"{row.low:.2f} to {row.high:.2f}",
            "Verdict": verdict.finding(row),
            "KCs": row.kcs,
            "AIC": row.aic,
            "BIC": row.bic,
        }
        for row in verdict.table
    )
    formats, remarks = {"Transfer": "%.2f", "AIC": "%,.0f", "BIC": "%,.0f"}, [verdict.table_notes]
    learners = st.multiselect(
        "Add a learner model's score",
        [learner.name for learner in LEARNERS if learner.column],
        format_func=lambda name: find_learner(name).label,
        placeholder="AFM, BKT, PFA and others",
        key="compare-learners",
        width=480,
    )
    models = [row.name for row in verdict.table]
    if learners and (job := background.ensure(course, "Scoring", _scores, models, learners)).state == "done":
        for record in job.result:
            learner = find_learner(record["learner"])
            label = f"{learner.label} {FIGURES[learner.column]}"
            enough = record.get("test_rows", FEWEST_TEST_ROWS) >= FEWEST_TEST_ROWS
            frame.loc[models.index(record["model"]), label] = record.get(learner.column) if enough else None
            formats[label] = "%.4f"
            remarks.append(FIGURES_EXPLAINED[learner.column])
        remarks += notes(job.result)
    columns = {name: st.column_config.NumberColumn(format=form) for name, form in formats.items()}
    table.dataframe(frame, hide_index=True, column_config=columns, placeholder="")
    table.caption(literal(" ".join(dict.fromkeys(remarks))))


def verdict_figure(verdict: Judgement) -> go.Figure:
    """The model's lead over its rival and over Course-order, the one baseline that can be hard to beat."""
    rows = list(dict.fromkeys([verdict.table[1], verdict.course_order]))
    figure = go.Figure([_dot(row, place) for place, row in enumerate(rows)])
    reach = 1.1 * max(max(-row.lead.low, row.lead.high) for row in rows) or 1
    figure.add_vline(0, line={"color": GREY, "width": 1})
    for side, text in ((0, "← worse"), (1, "better →")):
        figure.add_annotation(
            text=text, x=side, y=1, xref="paper", yref="paper", yanchor="bottom", showarrow=False
        )
    title = f"Lead of {chart_text(verdict.model, longest=24)} in transfer, with its 95% interval"
    return figure.update_layout(
        height=210,
        margin={"l": 0, "r": 0, "t": 24, "b": 0},
        showlegend=False,
        xaxis={"title": title, "range": [-reach, reach], "fixedrange": True},
        yaxis={
            "tickvals": list(range(len(rows))),
            "ticktext": [f"Against<br><b>{chart_text(row.name, longest=22)}</b>" for row in rows],
            "range": [len(rows) - 0.5, -0.5],
            "zeroline": False,
            "fixedrange": True,
        },
    )


def _dot(row: ModelScore, place: int) -> go.Scatter:
    lead, (color, symbol) = row.lead, MARKERS[row.lead.outcome]
    return go.Scatter(
        x=[lead.difference],
        y=[place],
        mode="markers",
        marker={"color": color, "symbol": symbol, "size": 13, "line": {"color": color, "width": 2}},
        error_x={"array": [lead.high - lead.difference], "color": color, "thickness": 2},
        hoverinfo="text",
        hovertext=f"{lead.difference:+.2f} ({lead.low:+.2f} to {lead.high:+.2f})",
    )


def _scores(course: Course, models: list[str], learners: list[str], progress: Progress) -> list[dict]:
    return course.scores.compare(models, learners, progress)
