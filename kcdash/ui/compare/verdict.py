"""The verdict: its sentences, the picture of transfer, and a dot with its interval for each comparison."""

from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from kcdash.colors import BLUE, GREEN, GREY, ORANGE, VERMILION
from kcdash.evaluation.judgement import TRANSFER_EXPLAINED, Comparison, Judgement, baseline_meaning
from kcdash.evaluation.transfer.results import Band
from kcdash.ui.text import chart_text, literal

NO_TOOLS = {"displayModeBar": False}
HEIGHT = 290
# Each outcome's lead-in, colour and symbol.
LOOKS = {
    "better": ("Better than", GREEN, "circle"),
    "too close to tell": ("Too close to", GREY, "circle-open"),
    "too few answers to tell": ("Too few answers:", GREY, "x-thin"),
    "worse": ("Worse than", VERMILION, "diamond"),
}


def show_verdict(verdict: Judgement) -> None:
    st.subheader(literal(verdict.sentence), anchor=False)
    st.write(f"{TRANSFER_EXPLAINED} {literal(verdict.basis)}")
    if verdict.caveat:
        st.warning(verdict.caveat, icon=":material/tune:")
    picture, intervals = st.columns(2, gap="large")
    with picture:
        st.markdown("**Do earlier answers on a KC carry over to the next?**")
        if verdict.bands or verdict.rival_bands:
            st.plotly_chart(bands_figure(verdict), config=NO_TOOLS)
            st.caption(
                "Zero is the share of right answers that difficulty and overall record predict. The more a "
                "model's bars climb from left to right, the more its KCs tell about a student."
            )
        else:
            st.caption("There is nothing to draw: no KC joins different problems that one student answered.")
    with intervals:
        st.markdown("**Is the difference more than chance?**")
        st.plotly_chart(verdict_figure(verdict), config=NO_TOOLS)
        st.caption(
            "A line that crosses zero could be chance. The lower one is for the baseline that came closest. "
            + literal(baseline_meaning(verdict.closest_baseline.rival))
        )


def show_second_opinion(verdict: Judgement) -> None:
    if verdict.disputed:
        st.info(literal(verdict.second_opinion), icon=":material/balance:")
    else:
        st.write(literal(verdict.second_opinion))


def bands_figure(verdict: Judgement) -> go.Figure:
    """How far the next answer beats expectation after doing badly, as expected or well on its KC."""
    sides = (verdict.model, verdict.bands, BLUE), (verdict.rival, verdict.rival_bands, ORANGE)
    figure = go.Figure([_bars(name, bands, color) for name, bands, color in sides if bands])
    return figure.update_layout(
        height=HEIGHT,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        xaxis={"title": "How the student did on the KC's earlier questions", "fixedrange": True},
        yaxis={"title": "Next answer: points above expected", "tickformat": "+.2~f", "fixedrange": True},
    )


def verdict_figure(verdict: Judgement) -> go.Figure:
    """Gains lie to the right of zero. The baselines all score about 0, so one stands for them all."""
    comparisons = (verdict, verdict.closest_baseline)
    figure = go.Figure([_dot(comparison, place) for place, comparison in enumerate(comparisons)])
    reach = 1.1 * max(max(-comparison.low, comparison.high) for comparison in comparisons) or 1
    figure.add_vline(0, line={"color": GREY, "width": 1})
    for side, text in ((0, "← worse"), (1, "better →")):
        figure.add_annotation(
            text=text, x=side, y=1, xref="paper", yref="paper", yanchor="bottom", showarrow=False
        )
    return figure.update_layout(
        height=HEIGHT,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        showlegend=False,
        xaxis={
            "title": "Lead in transfer, with its 95% interval",
            "range": [-reach, reach],
            "fixedrange": True,
        },
        yaxis={
            "tickvals": list(range(len(comparisons))),
            "ticktext": [
                f"{LOOKS[one.outcome][0]}<br><b>{chart_text(one.rival, longest=22)}</b>"
                for one in comparisons
            ],
            "range": [len(comparisons) - 0.5, -0.5],
            "zeroline": False,
            "fixedrange": True,
        },
    )


def _bars(name: str, bands: Sequence[Band], color: str) -> go.Bar:
    return go.Bar(
        name=chart_text(name, longest=30),
        x=[band.earlier.capitalize() for band in bands],
        y=[100 * (band.observed - band.expected) for band in bands],
        error_y={
            "array": [100 * (band.high - band.observed) for band in bands],
            "color": GREY,
            "thickness": 1,
        },
        marker_color=color,
        hoverinfo="text",
        hovertext=[
            f"{band.observed:.1%} right, against {band.expected:.1%} predicted<br>"
            f"{band.responses:,} answers by {band.students:,} students"
            for band in bands
        ],
    )


def _dot(comparison: Comparison, place: int) -> go.Scatter:
    _, color, symbol = LOOKS[comparison.outcome]
    return go.Scatter(
        x=[comparison.difference],
        y=[place],
        mode="markers",
        marker={"color": color, "symbol": symbol, "size": 13, "line": {"color": color, "width": 2}},
        error_x={"array": [comparison.high - comparison.difference], "color": color, "thickness": 2},
        hoverinfo="text",
        hovertext=f"Transfer {comparison.transfer:.2f} against {comparison.rival_transfer:.2f}<br>"
        f"on {comparison.responses:,} responses by {comparison.students:,} students",
    )
