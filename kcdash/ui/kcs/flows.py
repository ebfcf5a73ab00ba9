"""How two models' KCs flow into each other."""

import plotly.graph_objects as go
import streamlit as st
from plotly.colors import hex_to_rgb

from kcdash import colors
from kcdash.curation.changes import Flow
from kcdash.curation.review import Review
from kcdash.domain.kc_model import KCModel
from kcdash.ui.actions import bound
from kcdash.ui.tab import this_tab
from kcdash.ui.text import chart_text, literal
from kcdash.ui.widgets.editing import Editor
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count

FLOWS_DRAWN = 30
FATES = {"kept": colors.GREEN, "split": colors.ORANGE, "merged": colors.BLUE, "regrouped": colors.GREY}


def show_structure(editor: Editor, review: Review) -> None:
    others = [model.name for model in editor.course.models() if model.name != editor.model.name]
    tab = this_tab()
    name = tab.address["rival"] if tab.address.get("rival") in others else others[0]
    key = bound("compared-with", name, lambda chosen: tab.choose(rival=chosen))
    st.selectbox("Compared with", others, others.index(name), key=key, width=320)
    other = editor.course.model(name)
    structure = review.structure_against(other.name)
    fates = ", ".join(
        f':color[■]{{foreground="{FATES[fate]}"}} {size:,} {fate}'
        for fate, size in structure.items_by_fate().items()
    )
    st.markdown(
        f"The two models **agree {structure.agreement:.2f}** on a scale from 0 (chance) to 1 (the same "
        f"grouping). Questions, by what became of their KC in {literal(other.name)}: {fates}."
    )
    chart, detail = st.columns([3, 2])
    drawn = structure.flows[:FLOWS_DRAWN]
    with chart:
        st.plotly_chart(flow_figure(drawn, other, editor.model), config={"displayModeBar": False})
        st.caption(f"The {count(len(drawn), 'largest flow')} of {len(structure.flows):,}, going by main KCs.")
    with detail:
        names = [
            f"{other.kcs[flow.source].name} → {editor.model.kcs[flow.target].name}"
            for flow in structure.flows
        ]
        number = st.selectbox("Questions of a flow", range(len(names)), format_func=names.__getitem__)
        flow = structure.flows[number]
        st.caption(f"{flow.fate.capitalize()}: {count(len(flow.items), 'question')}")
        question_list(editor.course, flow.items, key=f"flow-{number}")


def flow_figure(flows: list[Flow], first: KCModel, second: KCModel) -> go.Figure:
    nodes = list(dict.fromkeys(end for flow in flows for end in enumerate((flow.source, flow.target))))
    names = [chart_text((first, second)[side].kcs[kc].name, longest=40) for side, kc in nodes]
    sankey = go.Sankey(
        node={"label": names, "color": colors.GREY, "thickness": 6, "pad": 14, "hoverinfo": "skip"},
        textfont={"shadow": "none", "color": "white" if st.context.theme.type == "dark" else "black"},
        link={
            "source": [nodes.index((0, flow.source)) for flow in flows],
            "target": [nodes.index((1, flow.target)) for flow in flows],
            "value": [len(flow.items) for flow in flows],
            "color": ["rgba({}, {}, {}, 0.45)".format(*hex_to_rgb(FATES[flow.fate])) for flow in flows],
            "label": [f"{flow.fate.capitalize()}: {count(len(flow.items), 'question')}" for flow in flows],
            "hovertemplate": "%{label}<extra></extra>",
        },
    )
    height = 80 + 22 * max(len(flows), 8)
    return go.Figure(sankey).update_layout(height=height, margin={"l": 0, "r": 0, "t": 10, "b": 10})
