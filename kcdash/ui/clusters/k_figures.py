"""Charts over the number of KCs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from kcdash import colors
from kcdash.evaluation import baselines
from kcdash.ui.text import chart_text

DASHES = ("dash", "dot", "dashdot", "longdash")
TICKS = (2, 5, 10, 20, 50, 100, 200, 500, 1000)


def choice_figure(
    sweep: pd.DataFrame, errors: pd.DataFrame, references: Mapping[str, float], recommended: int
) -> go.Figure:
    """Error on unseen questions, against the human models and baselines, with the silhouette behind it."""
    traces = []
    if len(errors):
        traces.append(_line("These clusters", errors.k, errors.rmse, colors.BLUE, mode="lines+markers"))
    ends = [sweep.k.min(), sweep.k.max()]
    for number, (name, rmse) in enumerate(references.items()):
        color = colors.GREY if name in baselines.NAMES else colors.ORANGE
        traces.append(
            _line(chart_text(name, longest=24), ends, [rmse, rmse], color, dash=DASHES[number % len(DASHES)])
        )
    silhouette = _line("Silhouette", sweep.k, sweep.silhouette, colors.GREEN, width=1)
    figure = _over_k(
        [*traces, {**silhouette, "yaxis": "y2" if traces else "y"}],
        "Error (lower is better)" if traces else "Silhouette",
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


def elbow_figure(sweep: pd.DataFrame) -> go.Figure:
    return _over_k([_line("Spread within clusters", sweep.k, sweep.inertia, colors.BLUE)], "Inertia")


def cross_validation_figure(curve: pd.DataFrame) -> go.Figure:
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
