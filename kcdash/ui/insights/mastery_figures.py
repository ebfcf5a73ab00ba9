"""Figures of students' mastery."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kcdash.colors import BLUE, GREY, VERMILION
from kcdash.insights.mastery.estimates import MASTERED
from kcdash.ui.text import chart_text

SCALE = [(0, "#7F2A00"), (0.3, VERMILION), (0.6, "#F3DFA2"), (MASTERED, "#8FC3E8"), (1, "#1B5E94")]
ROW_HEIGHT = 22
CLASS_ROW = "<b>Class median</b>"


def heat_map(rows: pd.DataFrame, students: Mapping[str, str], kcs: pd.DataFrame) -> go.Figure:
    """`rows` are from `Insights.mastery` and `kcs` from `Insights.kcs`. `students` maps ids to labels."""
    names = [CLASS_ROW, *(chart_text(label, longest=32) for label in students.values())]
    row = pd.Index(list(students)).get_indexer(rows.student) + 1
    column = pd.Index(kcs.kc).get_indexer(rows.kc)
    mastery, notes = (
        np.full((len(names), len(kcs)), np.nan),
        np.full((len(names), len(kcs)), "unknown", object),
    )
    mastery[0], notes[0] = kcs.class_median, [f"{median:.0%}" for median in kcs.class_median]
    shown = column >= 0
    mastery[row[shown], column[shown]] = rows.mastery[shown]
    notes[row[shown], column[shown]] = _notes(rows[shown])
    headings = [chart_text(name, wrap=50) for name in kcs.kc]
    hovers = np.array(names, object)[:, None] + "<br>" + np.array(headings, object) + "<br>Mastery: " + notes
    down, across = np.nonzero(np.isnan(mastery))
    hover = {"hovertemplate": "%{text}<extra></extra>"}
    figure = go.Figure(
        [
            go.Heatmap(
                z=mastery,
                text=hovers,
                zmin=0,
                zmax=1,
                colorscale=SCALE,
                colorbar={
                    "title": "Mastery",
                    "tickformat": ".0%",
                    "thickness": 12,
                    "len": 220,
                    "lenmode": "pixels",
                },
                xgap=2,
                ygap=2,
                hoverongaps=False,
                **hover,
            ),
            go.Scatter(
                x=across,
                y=down,
                text=hovers[down, across],
                mode="markers",
                marker={"color": GREY, "size": 3},
                **hover,
            ),
        ]
    )
    labels = [chart_text(name, longest=28) for name in kcs.kc]
    figure.update_xaxes(
        _ticks(labels), side="top", tickangle=-45, range=[-0.5, len(kcs) - 0.5], showgrid=False
    )
    figure.update_yaxes(_ticks(names), range=[len(names) - 0.5, -0.5], showgrid=False)
    margin = {"l": 0, "r": 0, "t": 140, "b": 0}
    return figure.update_layout(height=ROW_HEIGHT * len(names) + 140, margin=margin, showlegend=False)


def profile_figure(rows: pd.DataFrame) -> go.Figure:
    """One student's rows of `Insights.mastery`, from the top down."""
    places, figure = np.arange(len(rows)), go.Figure()
    figure.add_scatter(
        x=rows.class_median,
        y=places,
        name="Class median",
        mode="markers",
        marker={"symbol": "line-ns-open", "color": GREY, "size": 13, "line_width": 2},
        hovertemplate="Class median: %{x:.0%}<extra></extra>",
    )
    for name, color, chosen in (
        ("Behind", VERMILION, rows.behind),
        ("Mastery, with its 95% interval", BLUE, ~rows.behind),
    ):
        own = rows[chosen]
        figure.add_scatter(
            x=own.mastery,
            y=places[chosen],
            name=name,
            mode="markers",
            marker={"color": color, "size": 9},
            error_x={
                "array": own.high - own.mastery,
                "arrayminus": own.mastery - own.low,
                "width": 0,
                "color": color,
            },
            text=_notes(own),
            hovertemplate="%{text}<extra></extra>",
        )
    figure.add_vline(MASTERED, line={"color": GREY, "dash": "dot", "width": 1})
    labels = [
        f"{chart_text(one.kc, longest=50)} · {one.right} of {one.answers} right" for one in rows.itertuples()
    ]
    figure.update_yaxes(_ticks(labels), range=[len(rows) - 0.5, -0.5])
    figure.update_xaxes(range=[0, 1.01], tickformat=".0%", side="top", fixedrange=True)
    legend = {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0}
    margin = {"l": 0, "r": 10, "t": 60, "b": 0}
    return figure.update_layout(height=ROW_HEIGHT * len(rows) + 80, margin=margin, legend=legend)


def _notes(rows: pd.DataFrame) -> list[str]:
    return [
        f"{one.mastery:.0%} ({one.low:.0%} to {one.high:.0%}), with {one.right} of {one.answers} right"
        for one in rows.itertuples()
    ]


def _ticks(labels: list[str]) -> dict[str, object]:
    """By place, since two labels may be cut to the same text."""
    return {"tickvals": list(range(len(labels))), "ticktext": labels, "fixedrange": True, "zeroline": False}
