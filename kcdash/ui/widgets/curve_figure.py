"""The figure of a learning curve."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kcdash.colors import BLUE, GREY, ORANGE
from kcdash.evaluation.curves import Curve
from kcdash.words import count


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


def variant_figure(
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
