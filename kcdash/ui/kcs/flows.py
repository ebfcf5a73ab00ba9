"""How two models' KCs flow into each other."""

from collections import Counter

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kcdash import colors
from kcdash.curation.review import Review
from kcdash.curation.structure import Flow
from kcdash.domain.kc_model import KCModel
from kcdash.ui.actions import bound
from kcdash.ui.tab import this_tab
from kcdash.ui.text import chart_text, literal
from kcdash.ui.widgets.editing import Editor
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count

FLOWS_DRAWN = 30
GAP = 0.6  # between two KCs, in the width of an average flow
FATES = {"kept": colors.GREEN, "split": colors.ORANGE, "merged": colors.BLUE, "regrouped": colors.GREY}


def show_structure(editor: Editor, review: Review) -> None:
    others = [model.name for model in editor.course.models() if model.name != editor.model.name]
    tab = this_tab()
    name = tab.address["rival"] if tab.address.get("rival") in others else others[0]
    key = bound("compared-with", name, lambda chosen: tab.choose(rival=chosen))
    st.selectbox("Compared with", others, others.index(name), key=key, width=320)
    other = editor.course.model(name)
    structure = review.structure_against(other.name)
    fates = ", ".join(f"{size:,} {fate}" for fate, size in structure.items_by_fate().items())
    st.markdown(
        f"The two models **agree {structure.agreement:.2f}** on a scale from 0 (chance) to 1 (the same "
        f"grouping). Questions, by what became of their KC in {literal(other.name)}: {fates}."
    )
    chart, detail = st.columns([3, 2])
    drawn = structure.flows[:FLOWS_DRAWN]
    with chart:
        event = st.plotly_chart(
            flow_figure(drawn, other, editor.model),
            on_select="rerun",
            selection_mode="points",
            config={"displayModeBar": False},
        )
        st.caption(f"The {count(len(drawn), 'largest flow')} of {len(structure.flows):,}, going by main KCs.")
    with detail:
        names = [
            f"{other.kcs[flow.source].name} → {editor.model.kcs[flow.target].name}"
            for flow in structure.flows
        ]
        clicked = next((point["customdata"] for point in event.selection.points if "customdata" in point), 0)
        number = st.selectbox("Click a band, or choose a flow", range(len(names)), clicked, names.__getitem__)
        flow = structure.flows[number]
        st.caption(f"{flow.fate.capitalize()}: {count(len(flow.items), 'question')}")
        question_list(editor.course, flow.items, key=f"flow-{number}")


def flow_figure(flows: list[Flow], first: KCModel, second: KCModel) -> go.Figure:
    """Drawn as lines, since Streamlit reports no clicks on Plotly's own Sankey chart."""
    table = pd.DataFrame({"source": [f.source for f in flows], "target": [f.target for f in flows]})
    table["size"] = [len(flow.items) for flow in flows]
    # Each KC goes beside its largest partner, which spares most crossings.
    table["left"] = pd.factorize(table.source)[0]
    table["right"] = _beside(table, "target", "left")
    table["left"] = _beside(table, "source", "right")
    left = _stacked(table.sort_values(["left", "right"]), "source")
    right = _stacked(table.sort_values(["right", "left"]), "target")
    height = 80 + 22 * max(len(flows), 8)
    steps = [step / 12 for step in range(13)]
    figure, listed = go.Figure(), Counter[str]()
    for number, flow in enumerate(flows):
        start, end = left.middle[number], right.middle[number]
        listed[flow.fate] += 1
        figure.add_scatter(
            x=steps,
            y=[start + (end - start) * step**2 * (3 - 2 * step) for step in steps],
            mode="lines+markers",
            marker_opacity=0,
            line={
                "color": FATES[flow.fate],
                "width": max((height - 80) * min(left.width[number], right.width[number]), 1.5),
                "shape": "spline",
            },
            opacity=0.6,
            name=flow.fate.capitalize(),
            legendgroup=flow.fate,
            showlegend=listed[flow.fate] == 1,
            customdata=[number] * len(steps),
            hovertext=f"{flow.fate.capitalize()}: {count(len(flow.items), 'question')}",
            hoverinfo="text",
        )
    # Annotations, since Plotly fades a trace's text when a band is clicked.
    names = [
        {"x": x, "y": middle, "text": chart_text(model.kcs[kc].name, longest=26), "xanchor": anchor}
        for x, side, column, model, anchor in (
            (-0.02, left, "source", first, "right"),
            (1.02, right, "target", second, "left"),
        )
        for kc, middle in side.groupby(column).middle.mean().items()
    ]
    return figure.update_layout(
        annotations=[{**name, "showarrow": False} for name in names],
        height=height,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        xaxis={"visible": False, "range": [-0.85, 1.85], "fixedrange": True},
        yaxis={"visible": False, "range": [1.03, -0.03], "fixedrange": True},
        legend={
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            "y": 1,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
    )


def _beside(flows: pd.DataFrame, side: str, other_rank: str) -> pd.Series:
    """A rank for each flow's KC on one side. The flows come largest first."""
    return flows.groupby(side)[other_rank].transform("first") * len(flows) + pd.factorize(flows[side])[0]


def _stacked(flows: pd.DataFrame, side: str) -> pd.DataFrame:
    """Each flow's middle and width on one side, as shares of the chart's height."""
    gaps = (flows[side] != flows[side].shift()) * GAP * flows["size"].mean()
    ends = (flows["size"] + gaps).cumsum()
    return flows.assign(middle=(ends - flows["size"] / 2) / ends.max(), width=flows["size"] / ends.max())
