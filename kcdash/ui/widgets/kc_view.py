"""One KC: its questions, learning curve and neighbours, and everything that can be done to it."""

from collections.abc import Callable, Mapping

import streamlit as st

from kcdash.curation import edits
from kcdash.evaluation.transfer.results import Cohesion
from kcdash.ui.actions import guarded
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.cohesion import show_cohesion
from kcdash.ui.widgets.curves import show_curve
from kcdash.ui.widgets.editing import Editor, changes
from kcdash.ui.widgets.kc_forms import merge_form, move_form, rename_form
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count


def kc_view(
    editor: Editor, kc: int, cohesion: Mapping[int, Cohesion], onward: Callable[[], None] = lambda: None
) -> None:
    """`onward` draws more at the end of the row of buttons."""
    details, items = editor.model.kcs[kc], editor.model.items_of[kc]
    review = editor.course.review(editor.model)
    key = f"{kc}-{changes()}"
    st.subheader(literal(details.name), anchor=False)
    if details.description:
        st.markdown(literal(details.description))
    size = f"{count(len(items), 'item')}, {count(review.responses_on(items), 'response')}"
    topic = "" if details.topic is None else f". Topic: {literal(editor.model.topics[details.topic].name)}"
    st.caption(size + topic)
    if kc in cohesion:
        show_cohesion(editor.course, cohesion[kc])
    actions = st.container(horizontal=True, gap="xsmall")
    questions, learning, raw = st.tabs(
        ["Questions", "Learning curve", "Raw KCs"], key="kc-tab", on_change="rerun"
    )
    with questions:
        if ticked := tuple(question_list(editor.course, items, key=f"items-{key}", tickable=True)):
            move_form(editor, kc, ticked)
    if learning.open:
        with learning:
            show_curve(editor.course, editor.model, kc, key=f"curve-{changes()}")
    if raw.open:
        with raw:
            _raw_kcs(editor, kc)
    # The first use of the questions' embeddings may have to load a model.
    content = background.ensure(
        editor.course,
        "Reading the questions",
        lambda course, _: course.clusters.question_vectors() if course.content.questions() else None,
    )
    nearest = review.nearest_kcs(kc) if content.state == "done" else []
    if nearest:
        names = (
            f"{literal(editor.model.kcs[other].name)} ({max(cosine, 0):.0%})" for other, cosine in nearest
        )
        st.caption(f"Nearest KCs: {', '.join(names)}")
    with actions:
        label, icon = (
            ("Approved", ":material/verified:") if details.approved else ("Approve", ":material/check:")
        )
        tip = "An approved KC stays as it is when you cluster again. Click again to withdraw the approval."
        st.button(
            label,
            icon=icon,
            help=tip,
            key=f"approve-{key}",
            on_click=guarded(editor.apply),
            args=(edits.Approve(kc, not details.approved),),
        )
        with st.popover("Rename", key=f"rename-{key}"):
            rename_form(editor, kc, key)
        with st.popover("Merge", key=f"merge-{key}"):
            merge_form(editor, kc, [other for other, _ in nearest])
        if (split := st.popover("Split", key=f"split-{key}", on_change="rerun")).open:
            with split, st.container(width=760):
                _split(editor, kc, review.propose_split(kc) if content.state == "done" else None)
        st.button(
            "Delete",
            type="tertiary",
            key=f"delete-kc-{key}",
            on_click=guarded(editor.apply),
            args=(edits.Delete(kc),),
        )
        onward()


def show_parts(editor: Editor, parts: dict[str, tuple[int, ...]], key: str) -> None:
    """Groups of items side by side, each under its name."""
    for number, (column, (name, items)) in enumerate(zip(st.columns(len(parts)), parts.items(), strict=True)):
        with column:
            st.markdown(f"**{literal(name)}** :gray[{count(len(items), 'item')}]")
            question_list(editor.course, items, key=f"{key}-{number}")


def halves_of(editor: Editor, split: edits.Split) -> dict[str, tuple[int, ...]]:
    staying = tuple(sorted({*editor.model.items_of[split.kc]} - {*split.items}))
    return {editor.model.kcs[split.kc].name: staying, split.name: split.items}


def _split(editor: Editor, kc: int, proposal: edits.Split | None) -> None:
    if proposal is None:
        st.write(
            "Its questions suggest no split. To split it yourself, tick items in its list and move them."
        )
        return
    key = f"half-name-{kc}-{hash(proposal)}"
    with (
        st.form(f"split-form-{kc}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("Name of the new KC", proposal.name, key=key)
        st.form_submit_button(
            "Split KC",
            type="primary",
            on_click=guarded(
                lambda: editor.apply(edits.Split(kc, proposal.items, st.session_state.get(key, "")))
            ),
        )
    show_parts(editor, halves_of(editor, proposal), f"half-{kc}")


def _raw_kcs(editor: Editor, kc: int) -> None:
    points = editor.course.clusters.points()
    own = points[points.raw_kc.isin(editor.model.kcs[kc].raw_kcs)]
    if own.empty:
        st.caption("This KC has no raw KCs of its own.")
        return
    st.dataframe(own[["name", "description"]].rename(columns=str.capitalize), hide_index=True, height=300)
