"""The verdict: a sentence, and a dot with its interval for each rival."""

import plotly.graph_objects as go
import streamlit as st

from kcdash.colors import GREEN, GREY, VERMILION
from kcdash.evaluation.judgement import Comparison, Judgement
from kcdash.ui.text import chart_text, literal

LOOKS = {
    "better": (GREEN, "circle"),
    "too close to tell": (GREY, "circle-open"),
    "worse": (VERMILION, "diamond"),
}
LEAD_INS = {"better": "Better than", "too close to tell": "Too close to", "worse": "Worse than"}


def show_verdict(verdict: Judgement) -> None:
    st.subheader(literal(verdict.sentence), anchor=False)
    st.write(literal(verdict.baseline_sentence))
    if verdict.caveat:
        st.warning(verdict.caveat, icon=":material/tune:")
    st.plotly_chart(verdict_figure(verdict), config={"displayModeBar": False})
    st.caption(
        f"Each dot shows how much lower the prediction error of {literal(verdict.model)} is than a rival's. "
        "A bar that crosses zero means that the difference could be chance. **Single-KC** treats the course "
        "as one skill, **Shuffled** deals this model's KCs to questions at random, and **Course-order** cuts "
        "the course into ten stretches. A low error alone does not show that KCs make sense: read them too."
    )


def verdict_figure(verdict: Judgement) -> go.Figure:
    """Gains lie to the right of zero."""
    comparisons = verdict.comparisons
    figure = go.Figure([_dot(comparison, place) for place, comparison in enumerate(comparisons)])
    reach = 1.1 * max(max(-comparison.low, comparison.high) for comparison in comparisons)
    model = chart_text(verdict.model, longest=30)
    figure.add_vline(0, line={"color": GREY, "width": 1})
    for side, text in ((0, f"← {model} is worse"), (1, f"{model} is better →")):
        figure.add_annotation(
            text=text, x=side, y=1, xref="paper", yref="paper", yanchor="bottom", showarrow=False
        )
    return figure.update_layout(
        height=110 + 45 * len(comparisons),
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        showlegend=False,
        xaxis={
            "title": "Error saved on unseen questions (RMSE), with its 95% interval",
            "range": [-reach, reach],
            "exponentformat": "none",
            "fixedrange": True,
        },
        yaxis={
            "tickvals": list(range(len(comparisons))),
            "ticktext": [
                f"{LEAD_INS[c.outcome]} <b>{chart_text(c.rival, longest=30)}</b>" for c in comparisons
            ],
            "range": [len(comparisons) - 0.5, -0.5],
            "zeroline": False,
            "fixedrange": True,
        },
    )


def _dot(comparison: Comparison, place: int) -> go.Scatter:
    color, symbol = LOOKS[comparison.outcome]
    return go.Scatter(
        x=[-comparison.difference],
        y=[place],
        mode="markers",
        marker={"color": color, "symbol": symbol, "size": 13, "line": {"color": color, "width": 2}},
        error_x={"array": [comparison.high - comparison.difference], "color": color, "thickness": 2},
        hoverinfo="text",
        hovertext=f"RMSE {comparison.rmse:.4f} against {comparison.rival_rmse:.4f}<br>"
        f"on {comparison.rows:,} responses to {comparison.questions:,} questions",
    )
