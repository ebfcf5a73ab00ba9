"""Figures of learning curves."""

from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from kcdash.colors import BLUE, ORANGE
from kcdash.evaluation.curves import Curve
from kcdash.ui.text import chart_text

COLUMNS = 3
ROW_HEIGHT = 215


def curve_figure(curve: Curve) -> go.Figure:
    """One KC's observed and predicted error rate, by opportunity."""
    figure = _styled(go.Figure(_lines(curve, legend=True)), height=280)
    return figure.update_layout(xaxis_title="Opportunity", yaxis_title="Error rate", margin_t=30)


def small_multiples(curves: Sequence[tuple[str, Curve]]) -> go.Figure:
    """Named curves side by side, on the same scale of error."""
    rows = -(-len(curves) // COLUMNS)
    titles = [chart_text(name, longest=42) for name, _ in curves]
    figure = make_subplots(rows, COLUMNS, subplot_titles=titles, vertical_spacing=0.32 / rows)
    for place, (_, curve) in enumerate(curves):
        row, column = divmod(place, COLUMNS)
        figure.add_traces(_lines(curve, legend=place == 0), rows=row + 1, cols=column + 1)
    figure.update_annotations(font_size=13)
    figure.update_yaxes(title="Error rate", col=1).update_xaxes(title="Opportunity", row=rows)
    return _styled(figure, height=ROW_HEIGHT * rows + 80)


def _lines(curve: Curve, *, legend: bool) -> list[go.Scatter]:
    # Late points rest on a few students and jump about, so they show only if there is nothing else.
    shown = curve.reliable if curve.reliable.any() else curve.students > 0
    common = {"x": curve.opportunity[shown], "showlegend": legend}
    return [
        go.Scatter(
            **common,
            y=curve.observed[shown],
            name="Observed",
            legendgroup="Observed",
            mode="lines+markers",
            line={"color": BLUE, "width": 1.5},
            marker={"size": 5 if shown.sum() < 40 else 3},
            customdata=curve.students[shown],
            hovertemplate="Opportunity %{x}: %{y:.0%} wrong, of %{customdata:,} students<extra></extra>",
        ),
        go.Scatter(
            **common,
            y=curve.predicted[shown],
            name="Predicted",
            legendgroup="Predicted",
            mode="lines" if shown.sum() > 1 else "markers",
            line={"color": ORANGE, "dash": "dash"},
            marker={"symbol": "x"},
            hovertemplate="Opportunity %{x}: %{y:.0%} predicted<extra></extra>",
        ),
    ]


def _styled(figure: go.Figure, *, height: int) -> go.Figure:
    figure.update_yaxes(range=[-0.03, 1.03], tickformat=".0%", dtick=0.25, fixedrange=True)
    for trace in figure.data[::2]:
        axis = figure.layout[f"xaxis{(trace.xaxis or 'x')[1:]}"]
        axis.update(fixedrange=True, dtick=1 if len(trace.x) < 8 else None)
    legend = {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0}
    return figure.update_layout(height=height, margin={"l": 0, "r": 0, "t": 60, "b": 0}, legend=legend)
