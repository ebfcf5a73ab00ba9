"""One KC's learning curve, with the students and questions behind each point."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from numpy.typing import NDArray

from kcdash.colors import BLUE, GREY, ORANGE
from kcdash.course import Course
from kcdash.domain.kc_model import KCModel
from kcdash.evaluation.curve_detail import CurveDetail
from kcdash.evaluation.curves import CATEGORIES, Curve
from kcdash.ui.actions import fragment, guarded
from kcdash.ui.text import chart_text
from kcdash.words import count

OBSERVED, ADJUSTED, STAYERS = "As answered", "Adjusted for difficulty", "Same students throughout"
HOVERED_ITEMS = 3


def show_curve(course: Course, model: str | KCModel, kc_id: int, *, key: str) -> None:
    """`model` is a saved model's name, or a model that may be unsaved."""
    show_curve_detail(course, course.review(model).curve_detail(kc_id), key=f"{key}-{kc_id}")


def show_curve_detail(course: Course, detail: CurveDetail | None, *, key: str) -> None:
    if detail is None:
        st.caption("No answer to this KC's questions counts, so it has no curve.")
    else:
        _explore(course, detail, key)


def show_category(curve: Curve) -> None:
    st.caption(curve.category_sentence, help=CATEGORIES[curve.category])


@fragment
def _explore(course: Course, detail: CurveDetail, key: str) -> None:
    curve, view = detail.curve, _choose_view(detail, key)
    behind = detail.behind(stayers=view == STAYERS)
    points = curve.drawn_points if view == OBSERVED else curve.main_points
    behind = behind[behind.opportunity <= points]
    behind = behind.assign(title=behind.item.map(course.item_titles().title))
    notes = _hover_notes(behind)
    if view == ADJUSTED:
        figure = _variant_figure(curve, view, detail.adjusted, curve.students, notes)
        sentence = detail.adjusted_trend.sentence
        caveat = "An estimate of the errors if every try had the same mix of questions."
    elif view == STAYERS:
        stayed = curve.students[curve.main_points - 1]
        figure = _variant_figure(curve, view, curve.stayers, np.full(points, stayed), notes)
        sentence = curve.stayers_trend.sentence
        caveat = (
            f"Only the {stayed:,} of {curve.students[0]:,} students who reached try {points}. {curve.caveat}"
        )
    else:
        figure, sentence, caveat = curve_figure(curve, notes), curve.sentence, curve.caveat
    chart, choice = f"{key}-chart-{view}", f"{key}-try"
    st.plotly_chart(
        figure,
        key=chart,
        on_select=guarded(partial(_choose_clicked, chart, choice)),
        selection_mode="points",
        config={"displayModeBar": False},
    )
    st.markdown(f"{sentence} :gray[{caveat.strip()}]" if caveat else sentence)
    if curve.predicted is not None and not any(term.quizzes for term in course.terms()):
        show_category(curve)
    _show_point(behind, key=choice)


def _choose_view(detail: CurveDetail, key: str) -> str:
    offered = {OBSERVED: True, ADJUSTED: detail.can_adjust, STAYERS: detail.has_drop_out}
    views = [view for view, is_offered in offered.items() if is_offered]
    if len(views) == 1:
        return OBSERVED
    return st.segmented_control(
        "Curve", views, default=OBSERVED, required=True, key=f"{key}-view", label_visibility="collapsed"
    )


def _choose_clicked(chart: str, choice: str) -> None:
    if clicked := st.session_state[chart].selection.points:
        st.session_state[choice] = int(clicked[0]["x"])


def _hover_notes(behind: pd.DataFrame) -> dict[int, str]:
    """By opportunity: a line for each of its commonest items."""
    commonest = behind.groupby("opportunity").head(HOVERED_ITEMS)
    notes = dict.fromkeys(behind.opportunity.tolist(), "")
    for point, students, title in zip(
        commonest.opportunity, commonest.students, commonest.title, strict=True
    ):
        notes[point] += f"<br>{students:,} had: {chart_text(title, longest=60)}"
    for point, size in behind.opportunity.value_counts().to_dict().items():
        if size > HOVERED_ITEMS:
            notes[point] += f"<br>and {count(size - HOVERED_ITEMS, 'other question')}"
    return notes


def _show_point(behind: pd.DataFrame, *, key: str) -> None:
    students = behind.groupby("opportunity").students.sum().to_dict()
    point = st.selectbox(
        "Questions behind a point",
        list(students),
        index=None,
        format_func=lambda point: f"Try {point}",
        placeholder="Click a point, or choose a try",
        key=key,
        width=320,
    )
    if point is None:
        return
    table = behind[behind.opportunity == point]
    st.caption(f"On try {point}, {count(students[point], 'student')} met {count(len(table), 'question')}.")
    st.dataframe(
        table[["title", "students"]].assign(wrong=100 * table.error_rate),
        hide_index=True,
        column_config={
            "title": st.column_config.TextColumn("Question", width="large"),
            "students": st.column_config.NumberColumn("Students", format="localized"),
            "wrong": st.column_config.NumberColumn("Wrong", format="%.0f%%"),
        },
    )


def curve_figure(curve: Curve, notes: Mapping[int, str] | None = None, *, small: bool = False) -> go.Figure:
    """The observed curve. `notes` adds lines to the hover of each opportunity."""
    main, drawn = curve.main_points, curve.drawn_points
    traces = [_points(curve.observed[:main], curve.students, notes or {}, name="Observed")]
    if drawn > main:
        few = _points(
            curve.observed[:drawn], curve.students, notes or {}, name="Few students left", skip=main
        )
        traces.append(few.update(mode="markers", marker={"color": GREY, "symbol": "circle-open", "size": 5}))
    if not small and curve.predicted is not None:
        traces.append(
            go.Scatter(
                x=curve.opportunity[:drawn],
                y=curve.predicted[:drawn],
                name="AFM's prediction",
                mode="lines" if drawn > 1 else "markers",
                line={"color": ORANGE, "dash": "dash", "width": 1.5},
                marker={"symbol": "x"},
                hoverinfo="skip",
            )
        )
    return _styled(go.Figure(traces), drawn, small=small)


def _variant_figure(
    curve: Curve, name: str, rates: NDArray[np.float64], students: NDArray[np.int64], notes: Mapping[int, str]
) -> go.Figure:
    """Other rates for the main points, over a faint copy of the observed ones."""
    observed = go.Scatter(
        x=curve.opportunity[: curve.main_points],
        y=curve.observed[: curve.main_points],
        name="Observed",
        mode="lines",
        line={"color": GREY, "dash": "dot", "width": 1},
        hoverinfo="skip",
    )
    return _styled(go.Figure([_points(rates, students, notes, name=name), observed]), len(rates), small=False)


def _points(
    rates: NDArray[np.float64],
    students: NDArray[np.int64],
    notes: Mapping[int, str],
    *,
    name: str,
    skip: int = 0,
) -> go.Scatter:
    tries = range(skip + 1, len(rates) + 1)
    return go.Scatter(
        x=list(tries),
        y=rates[skip:].tolist(),
        name=name,
        mode="lines+markers",
        line={"color": BLUE, "width": 1.5},
        marker={"size": 7 if len(rates) < 40 else 4},
        unselected={"marker": {"opacity": 1}},
        hovertext=[
            f"<b>Try {one}: {rates[one - 1]:.0%} wrong, {count(int(students[one - 1]), 'student')}</b>"
            + notes.get(one, "")
            for one in tries
        ],
        hoverinfo="text",
    )


def _styled(figure: go.Figure, points: int, *, small: bool) -> go.Figure:
    figure.update_yaxes(range=[-0.04, 1.04], tickformat=".0%", dtick=0.5 if small else 0.25, fixedrange=True)
    figure.update_xaxes(range=[0.5, points + 0.5], dtick=1 if points < 12 else None, fixedrange=True)
    if small:
        return figure.update_layout(height=150, margin={"l": 0, "r": 0, "t": 4, "b": 0}, showlegend=False)
    return figure.update_layout(
        height=280,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        legend={"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0},
        hoverlabel={"align": "left"},
        xaxis_title="Try (a student's first, second, third answer on this KC)",
        yaxis_title="Error rate",
    )
