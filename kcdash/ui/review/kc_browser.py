"""Every KC of a model: the grid, what can be done to many at once, and the one that is open."""

from collections.abc import Callable

import streamlit as st

from kcdash.curation import edits
from kcdash.curation.review import Review
from kcdash.errors import KcdashError
from kcdash.ui.actions import guarded
from kcdash.ui.review.kc_grid import Grid, current_grid, show_grid
from kcdash.ui.text import literal
from kcdash.ui.widgets.cohesion import cohesion_of
from kcdash.ui.widgets.editing import Editor
from kcdash.ui.widgets.kc_view import kc_view
from kcdash.words import count, shorten


def show_kcs(editor: Editor, review: Review) -> None:
    table = review.kc_table()
    grid = current_grid(editor.model, table.index.tolist())
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _on_many(editor, grid)
        with st.popover("New KC", type="tertiary", icon=":material/add:"):
            _create(editor)
        if ticked := grid.ticked():
            st.caption(f"{count(len(ticked), 'KC')} ticked")
    if table.empty:
        return
    if st.session_state.get("open-kc") not in grid.order:
        st.session_state["open-kc"] = grid.order[0]
    opened, grid_place = st.session_state["open-kc"], st.container()
    with st.container():  # progress shows below the grid, which must not move while it is typed in
        cohesion = cohesion_of(editor.course, editor.model)
    with grid_place:
        show_grid(editor, grid, table, cohesion, opened)
        st.caption("Click a name or description and type to replace it, or double-click to change it.")
    with st.container(border=True):
        kc_view(editor, opened, cohesion, onward=lambda: _offer_next(editor, grid, opened))


def _on_many(editor: Editor, grid: Grid) -> None:
    kcs = editor.model.kcs

    def approve(chosen: list[int]) -> None:
        waiting = [kc for kc in chosen if not kcs[kc].approved]
        editor.apply(*map(edits.Approve, waiting), summary=_summary("Approved", waiting))

    def merge(chosen: list[int]) -> None:
        # The name that survives is one that the instructor has worked on, or else the largest KC's.
        ranked = sorted(chosen, key=lambda kc: (not kcs[kc].kept, -len(editor.model.items_of[kc])))
        editor.apply(edits.Merge(tuple(ranked)))
        st.session_state["open-kc"] = ranked[0]

    def delete(chosen: list[int]) -> None:
        editor.apply(*map(edits.Delete, chosen), summary=_summary("Deleted", chosen))

    def on_ticked(action: Callable[[list[int]], None]) -> None:
        if not (chosen := grid.ticked()):
            raise KcdashError("Tick some KCs first.")
        if grid.model:  # or else this is the second half of a double click
            action(chosen)
            grid.retire()

    ticked = len(grid.ticked())
    for verb, action, fewest in (("Approve", approve, 1), ("Merge", merge, 2), ("Delete", delete, 1)):
        st.button(
            f"{verb} ticked",
            key=f"{verb}-ticked",
            disabled=ticked < fewest,
            on_click=guarded(on_ticked),
            args=(action,),
        )
    waiting = sum(not kc.approved for kc in kcs.values())
    st.button(
        f"Approve all {waiting:,} left" if waiting else "All approved",
        key="approve-all",
        disabled=not waiting,
        on_click=guarded(approve),
        args=(list(kcs),),
    )


def _summary(verb: str, kcs: list[int]) -> str:
    """Empty for one KC, whose own line names it."""
    return f"{verb} {count(len(kcs), 'KC')}" if len(kcs) > 1 else ""


def _create(editor: Editor) -> None:
    with st.form("create", clear_on_submit=True, border=False):
        st.text_input("Name of the KC", key="new-kc")
        st.form_submit_button(
            "Create", on_click=guarded(lambda: editor.apply(edits.Create(st.session_state["new-kc"])))
        )


def _offer_next(editor: Editor, grid: Grid, opened: int) -> None:
    kcs, at = editor.model.kcs, grid.order.index(opened)
    following = next((kc for kc in grid.order[at + 1 :] + grid.order[:at] if not kcs[kc].approved), None)
    if following is not None:
        st.button(
            f"Next: {literal(shorten(kcs[following].name, 40))}",
            icon=":material/arrow_forward:",
            key="next-kc",
            type="primary" if kcs[opened].approved else "secondary",
            on_click=guarded(st.session_state.update),
            args=({"open-kc": following},),
        )
