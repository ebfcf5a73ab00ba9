"""The slider for the number of KCs, and the curves beside it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kcdash import colors
from kcdash.course import Course
from kcdash.ui.actions import bound, guarded
from kcdash.ui.text import chart_text
from kcdash.ui.widgets import background, editing
from kcdash.words import count

NO_TOOLS = {"displayModeBar": False}
SILHOUETTE = (
    "The curve is the **silhouette**: how cleanly the questions separate into that many groups. Approved and "
    "edited KCs stay as they are when you move the slider."
)
TRANSFER = (
    "**Transfer** is how much a student's earlier answers on a KC tell about their next, here for half of "
    "the students. If you choose a size by it, Compare judges the model on the other half."
)
DASHES = ("dash", "dot", "dashdot", "longdash")
TICKS = (2, 5, 10, 20, 50, 100, 200, 500, 1000)


def show_slider(editor: editing.Editor) -> None:
    def resize(k: int) -> None:
        # The slider may move again before the page is redrawn, so this starts from the stored model.
        editing.change(lambda: editor.course.working(editor.model.name).resize(k))

    clusters, k = editor.course.clusters, len(editor.model.kcs)
    sizes, advised = sorted({*editor.working.sizes(), k}), clusters.recommendation()
    if len(sizes) < 2:
        return
    left, curve = st.columns(2)
    slider = left.container(gap=None)
    slider.select_slider("Number of KCs", sizes, k, key=bound("k", k, resize), help=SILHOUETTE)
    with slider.container(horizontal=True):
        if (panel := st.popover("More curves", type="tertiary", key="curves", on_change="rerun")).open:
            with panel, st.container(width=640):
                _show_curves(editor.course)
        if k != advised.k and advised.k in sizes:
            label, tip = f"Back to {advised.k:,}", f"That is the recommended number. {advised.reason}"
            st.button(label, help=tip, type="tertiary", on_click=guarded(resize), args=(advised.k,))
    curve.plotly_chart(_silhouette_strip(clusters.sweep(), k), config=NO_TOOLS)


def _show_curves(course: Course) -> None:
    """The other ways to judge a size, which most instructors never need."""
    clusters = course.clusters
    sweep, ks = clusters.sweep(), clusters.silhouette_ks()
    choices = ["Silhouette", "Elbow", *["Transfer", "Error of AFM"] * clusters.can_refine()]
    choice = st.segmented_control(
        "Curve", choices, default=choices[0], required=True, label_visibility="collapsed"
    )
    advised = clusters.recommendation()
    if choice == "Silhouette":
        st.plotly_chart(_choice_figure(sweep, None, {}, advised.k), config=NO_TOOLS)
        st.caption(
            f"{count(advised.k, 'KC')} recommended. {advised.reason} By the paper's rules, the silhouette is "
            f"highest at {ks['silhouette']} KCs and has its knee at {ks['knee']}."
        )
    elif choice == "Elbow":
        st.plotly_chart(_elbow_figure(sweep), config=NO_TOOLS)
        st.caption("The **elbow** is where more KCs stop making the groups much tighter.")
    elif choice == "Transfer":
        job = background.ensure(
            course, "Scoring each size", lambda course, progress: course.clusters.transfer_curve(progress)
        )
        if job.state == "done":
            st.plotly_chart(
                _choice_figure(sweep, job.result, clusters.transfer_lines(), advised.k),
                config=NO_TOOLS,
            )
            st.caption(TRANSFER)
    else:
        job = background.ensure(
            course,
            "Cross-validating each size",
            lambda course, progress: course.clusters.score_ks_fully(progress),
        )
        if job.state == "done":
            st.plotly_chart(_cross_validation_figure(clusters.full_curve()), config=NO_TOOLS)
            st.caption(
                "The error of DataShop's AFM, on half of the students, at the best silhouette of ten ranges."
            )


def _silhouette_strip(sweep: pd.DataFrame, k: int) -> go.Figure:
    """A small curve to stand beside the slider, with a dot at its value."""
    here = sweep.iloc[[(sweep.k - k).abs().argmin()]]
    traces = [
        _line("Silhouette", sweep.k, sweep.silhouette, colors.GREY, width=1.5),
        _line("Now", here.k, here.silhouette, colors.BLUE, mode="markers") | {"marker": {"size": 9}},
    ]
    return _over_k(traces, "").update_layout(
        height=95,
        showlegend=False,
        margin={"l": 0, "r": 0, "t": 16, "b": 22},
        annotations=[
            {
                "text": "How clearly the groups separate (silhouette)",
                "font": {"size": 12},
                "showarrow": False,
                "xref": "paper",
                "yref": "paper",
                "y": 1,
                "yanchor": "bottom",
            }
        ],
        xaxis={"title": None, "tickfont": {"size": 10}},
        yaxis={"visible": False},
    )


def _choice_figure(
    sweep: pd.DataFrame, curve: pd.DataFrame | None, lines: Mapping[str, float], recommended: int
) -> go.Figure:
    """Transfer with its interval, against the human models' lines, with the silhouette behind it."""
    traces = []
    if curve is not None and len(curve):
        band = _line("", [*curve.k, *curve.k[::-1]], [*curve.high, *curve.low[::-1]], colors.BLUE, width=0)
        traces.append(
            {
                **band,
                "fill": "toself",
                "opacity": 0.3,
                "showlegend": False,
                "hoverinfo": "skip",
                "hovertemplate": None,
            }
        )
        traces.append(_line("These KCs", curve.k, curve.transfer, colors.BLUE))
    ends = [sweep.k.min(), sweep.k.max()]
    for dash, (name, value) in zip(DASHES, sorted(lines.items(), key=lambda line: -line[1]), strict=False):
        traces.append(_line(chart_text(name, longest=24), ends, [value, value], colors.ORANGE, dash=dash))
    silhouette = _line("Silhouette", sweep.k, sweep.silhouette, colors.GREEN, width=1)
    figure = _over_k(
        [*traces, {**silhouette, "yaxis": "y2" if traces else "y"}],
        "Transfer (higher is better)" if traces else "Silhouette",
    )
    if traces:
        figure.update_layout(
            yaxis2={
                "title": "Silhouette",
                "overlaying": "y",
                "side": "right",
                "showgrid": False,
                "fixedrange": True,
                "tickformat": ".2f",
            }
        )
    mark = {
        "text": f"Recommended: {recommended}",
        "textangle": 0,
        "textposition": "end",
        "yanchor": "bottom",
        "font": {"size": 11},
    }
    line = {"color": colors.BLUE, "width": 1, "dash": "dot"}
    return figure.add_shape(
        type="line", x0=recommended, x1=recommended, y0=0, y1=1, yref="paper", line=line, label=mark
    )


def _elbow_figure(sweep: pd.DataFrame) -> go.Figure:
    return _over_k([_line("Spread within clusters", sweep.k, sweep.inertia, colors.BLUE)], "Inertia")


def _cross_validation_figure(curve: pd.DataFrame) -> go.Figure:
    kinds = {"rmse_item": "Unseen items", "rmse_student": "Unseen students", "rmse_row": "Unseen responses"}
    lines = [
        _line(name, curve.k, curve[column], color, mode="lines+markers", dash=dash)
        for (column, name), color, dash in zip(
            kinds.items(), colors.CATEGORIES, ("solid", *DASHES), strict=False
        )
    ]
    return _over_k(lines, "Error of DataShop's AFM")


def _line(name: str, x: Any, y: Any, color: str, *, mode: str = "lines", **style: Any) -> dict[str, Any]:
    hover = "%{x} KCs: %{y:.4f}"
    return {
        "name": name,
        "x": x,
        "y": y,
        "mode": mode,
        "line": {"color": color, **style},
        "hovertemplate": hover,
    }


def _over_k(traces: list[dict[str, Any]], measure: str) -> go.Figure:
    layout = {
        "height": 330,
        "margin": {"l": 0, "r": 0, "t": 22, "b": 0},
        "xaxis": {
            "title": {"text": "KCs", "standoff": 4},
            "type": "log",
            "tickvals": TICKS,
            "fixedrange": True,
        },
        "yaxis": {"title": measure, "fixedrange": True},
        "legend": {
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "font": {"size": 11},
        },
    }
    return go.Figure(traces, layout)
