"""The map with its controls, and what can be done with a selection on it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from kcdash.curation import edits
from kcdash.domain.kc_model import KC, Topic
from kcdash.drafting.atlas import MOST_DOTS, NO_KC, Atlas
from kcdash.ui.actions import guarded
from kcdash.ui.clusters.map_figure import Coloring, map_figure
from kcdash.ui.text import literal
from kcdash.ui.widgets import editing
from kcdash.ui.widgets.cohesion import cohesion_of
from kcdash.ui.widgets.kc_view import kc_view
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count

CLUSTER, TOPIC, UNIT, ERROR_RATE = "Cluster", "Topic", "Unit", "Error rate"
HUMAN = "Human KC: "
NAMES_LISTED = 4


class Selection(NamedTuple):
    rows: np.ndarray  # of `atlas.points`
    clicked: int | None  # the KC of a single clicked dot
    human: str | None  # the model that `clicked` belongs to, if the colours are a human model's


def show_map(editor: editing.Editor, atlas: Atlas) -> Selection:
    search, color_by, tool = st.columns([5, 5, 4], gap="xsmall")
    words = search.text_input("Highlight", placeholder="Any words", icon=":material/search:")
    choice = color_by.selectbox("Colour by", _ways_to_color(editor, atlas), key="color-by")
    lasso = tool.segmented_control("Select by", ["Click", "Lasso"], default="Click", required=True) == "Lasso"
    found = atlas.matches(words) if words.strip() else None
    kcs = atlas.kc_of_points(editor.model)
    coloring = _coloring(editor, atlas, choice, kcs)
    canvas = st.container(border=True)
    every_point = len(atlas.points) <= MOST_DOTS or st.toggle(
        f"Draw all {len(atlas.points):,} raw KCs (slower)",
        help="Otherwise raw KCs that would overlap share a dot, and selecting the dot selects them all.",
    )
    event = canvas.plotly_chart(
        map_figure(
            atlas,
            coloring,
            found=found,
            every_point=every_point,
            lasso=lasso,
            dark=st.context.theme.type == "dark",
        ),
        key=f"map-{editing.changes()}-{st.session_state.get('deselections', 0)}",
        on_select="rerun",
        config={"displaylogo": False, "modeBarButtonsToRemove": ["autoScale2d", "select2d"]},
    )
    matched = "" if found is None else f"{int(found.sum()):,} of {count(len(found), 'raw KC')} match. "
    st.caption(
        f"{matched}Each dot is a raw KC; similar ones lie close. Click one to open its KC, or lasso several."
    )
    dots = [point["customdata"] for point in event.selection.points if "customdata" in point]
    rows = np.array(dots, int) if every_point else np.flatnonzero(np.isin(atlas.dots, dots))
    human = choice.removeprefix(HUMAN) if choice.startswith(HUMAN) else None
    shown = coloring.groups if human else kcs
    was_click = len(dots) == 1 and not event.selection.lasso and shown[dots[0]] != NO_KC
    return Selection(rows, int(shown[dots[0]]) if was_click else None, human)


def show_selection(editor: editing.Editor, atlas: Atlas, selection: Selection) -> None:
    def deselect() -> None:
        st.session_state["deselections"] = st.session_state.get("deselections", 0) + 1

    st.button("Close the selection", icon=":material/close:", type="tertiary", on_click=guarded(deselect))
    if selection.clicked is not None:
        if selection.human and selection.human != editor.model.name:
            editor = editing.Editor.of(editor.course, selection.human)
            st.caption(f"A KC of “{literal(selection.human)}”. An edit here starts a copy of that model.")
        kc_view(editor, selection.clicked, cohesion_of(editor.course, editor.model))
        return
    chosen, items = atlas.points.iloc[selection.rows], atlas.items_of(selection.rows)
    raw_kcs = tuple(chosen.raw_kc.tolist())
    st.subheader(
        f"{count(len(raw_kcs), 'raw KC')} from {count(chosen.question.nunique(), 'question')}", anchor=False
    )
    sizes = pd.Series(atlas.kc_of_points(editor.model)[selection.rows]).value_counts()
    names = [
        f"{literal(editor.model.kcs[kc].name) if kc != NO_KC else 'no KC'} ({size})"
        for kc, size in sizes.head(NAMES_LISTED).items()
    ]
    more = " and more" if len(sizes) > NAMES_LISTED else ""
    st.caption(f"Now in {', '.join(names)}{more}")
    by_raw_kc = atlas.moves_raw_kcs(editor.model, selection.rows)

    def move() -> None:
        target = editor.picked("move-to")
        editor.apply(edits.MoveRawKCs(raw_kcs, target) if by_raw_kc else edits.SetMainKC(items, target))

    with st.form("move-selection", border=False):
        label = "Move these raw KCs to" if by_raw_kc else f"Move their {count(len(items), 'item')} to"
        editor.kc_picker(label, editor.by_name(), "move-to", or_new=True)
        if not by_raw_kc and any(len(editor.model.tags.get(item, ())) > 1 for item in items):
            st.caption("Each item leaves its main KC, which the map shows, and keeps its other KCs.")
        st.form_submit_button("Move", type="primary", on_click=guarded(move))
    questions, raw = st.tabs(["Questions", "Raw KCs"])
    with questions:
        question_list(editor.course, items, key="selected-items")
    with raw:
        st.dataframe(
            chosen[["name", "description"]].rename(columns=str.capitalize), hide_index=True, height=260
        )
        tip = "They stay on the map, and new clusterings ignore them."
        st.button(
            "Set these aside",
            help=tip,
            on_click=guarded(editor.course.clusters.set_aside),
            args=(raw_kcs, True),
        )


def _ways_to_color(editor: editing.Editor, atlas: Atlas) -> list[str]:
    choices = [CLUSTER, TOPIC] if editor.model.topics else [CLUSTER]
    choices += [f"{HUMAN}{model.name}" for model in editor.course.models() if model.origin == "human"]
    if atlas.points.unit.nunique() > 1:
        choices.append(UNIT)
    if atlas.points.error_rate.notna().any():
        choices.append(ERROR_RATE)
    return choices


def _coloring(editor: editing.Editor, atlas: Atlas, choice: str, kcs: np.ndarray) -> Coloring:
    if choice == UNIT:
        groups, units = pd.factorize(atlas.points.unit.replace("", None))
        return Coloring(groups, dict(enumerate(units)), ungrouped="No unit")
    if choice.startswith(HUMAN):
        human = editor.course.model(choice.removeprefix(HUMAN))
        return Coloring(atlas.kc_of_points(human), _names(human.kcs))
    model = editor.model
    topics = Coloring(atlas.topic_of_points(model), _names(model.topics), ungrouped="No topic")
    if choice == TOPIC:
        return topics
    return Coloring(kcs, _names(model.kcs), by_error_rate=choice == ERROR_RATE, topics=topics)


def _names(groups: Mapping[int, KC | Topic]) -> dict[int, str]:
    return {number: group.name for number, group in groups.items()}
