"""The Questions page's search, filters and list, and changing the KCs of the ticked questions."""

from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from kcdash.content.content import FILTERS
from kcdash.course import Course
from kcdash.curation import edits
from kcdash.errors import KcdashError
from kcdash.ui import shell
from kcdash.ui.actions import Ticked, clicked_row, guarded, ticked_rows
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal
from kcdash.ui.widgets.editing import Editor
from kcdash.words import count

ROWS_SHOWN = 6
ROW_PIXELS, HEADER_PIXELS = 61, 35  # Streamlit wraps the text of rows above 60
FILTER_KEYS = ("only-items", "only-unit", "only-kc")
PICKER = "kc-for-ticked"


class Found(NamedTuple):
    model: str | None
    items: pd.DataFrame  # those that pass the search and the filters
    kc: int | None  # that they were filtered by


def filter_items(course: Course) -> Found:
    search_place, model_place, filter_place = st.columns([5, 3, 2], vertical_alignment="bottom")
    words = search_place.text_input("Search", placeholder="Any words", icon=":material/search:")
    with model_place:
        model = shell.choose_model(course)
    kcs = course.model(model).kcs if model else {}
    units = [unit for unit in course.items()["unit"].unique() if unit]
    only_key, unit_key, kc_key = FILTER_KEYS
    with filter_place.popover("Filters", icon=":material/filter_list:", width="stretch"):
        only = st.selectbox(
            "Questions", list(FILTERS), None, FILTERS.__getitem__, only_key, placeholder="All"
        )
        unit = st.selectbox("Unit", units, None, key=unit_key, placeholder="All", disabled=len(units) < 2)
        # By name, since another model gives the same ids to other KCs.
        ids = {kc.name: kc_id for kc_id, kc in kcs.items()}
        name = st.selectbox(
            "KC", sorted(ids, key=str.casefold), None, key=kc_key, placeholder="All", disabled=not kcs
        )
    _show_filters([only and FILTERS[only], unit and f"Unit: {unit}", name and f"KC: {name}"])
    kc = ids.get(name or "")
    return Found(model, course.content.find_items(words, unit=unit, only=only, model=model, kc=kc), kc)


def _show_filters(labels: list[str | None]) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for key, label in zip(FILTER_KEYS, labels, strict=True):
            if label:
                st.button(
                    literal(label),
                    key=f"clear-{key}",
                    icon=":material/close:",
                    help="Only these are listed. Click to clear the filter.",
                    on_click=guarded(st.session_state.update),
                    args=({key: None},),
                )


def choose_items(course: Course, found: pd.DataFrame) -> tuple[int, Ticked]:
    """The grid. Gives the open item, which the address names, and those that are ticked."""
    ids = found.index.tolist()
    asked = this_tab().address.get("item")
    row = next((row for row, item in enumerate(ids) if str(item) == asked), 0)
    total = len(course.items())
    shown = "" if len(ids) == total else f"{len(ids):,} of {total:,} rows fit. "
    st.caption(f"{shown}Click one to see it whole below, or tick several to change their KCs.")
    key = f"items-{hash(tuple(ids))}"

    def on_click() -> None:
        if (clicked := clicked_row(key)) is not None:
            this_tab().choose(item=ids[clicked])

    text = st.column_config.TextColumn
    columns: dict[str, Any] = {
        "open": text("", width=28),
        "opening": text("Question", width=400),
        "kcs": text("KCs", width=240),
        "error_rate": st.column_config.NumberColumn("Wrong", format="%.0f%%", width=58),
        "where": text("Where", width=90),
        "left_out": st.column_config.CheckboxColumn("Left out", width=60),
    }
    table = found.assign(
        error_rate=100 * found.error_rate,
        where=course.question_checks.labels(),
        left_out=found.index.isin(course.question_checks.left_out()),
        open=["▶" if item == ids[row] else "" for item in ids],
    )
    st.dataframe(
        table,
        height=HEADER_PIXELS + ROW_PIXELS * min(len(ids), ROWS_SHOWN) + 3,
        hide_index=True,
        row_height=ROW_PIXELS,
        column_order=[name for name in columns if table[name].dropna().astype(bool).any()],
        column_config=columns,
        key=key,
        on_select=guarded(on_click),
        selection_mode=["multi-row", "single-cell"],
        placeholder="",
    )
    if asked is not None and asked != str(ids[row]):
        this_tab().choose(item=ids[row])
    return ids[row], lambda: ticked_rows(key, ids)


def edit_ticked(editor: Editor, ticked: Ticked, filtered_by: int | None) -> None:
    """A move takes the items out of the KC that the list is filtered by, or else out of their main KC."""

    def add() -> None:
        kc = editor.picked(PICKER)
        editor.apply(edits.Create(kc, items=ticked()) if isinstance(kc, str) else edits.Tag(ticked(), kc))

    def move() -> None:
        kc = editor.picked(PICKER)
        editor.apply(
            edits.SetMainKC(ticked(), kc)
            if filtered_by is None
            else edits.MoveItems(ticked(), kc, filtered_by)
        )

    def remove() -> None:
        kc = editor.picked(PICKER)
        holding = tuple(item for item in ticked() if kc in editor.model.tags.get(item, ()))
        if isinstance(kc, str) or not holding:
            raise KcdashError("None of the ticked questions has that KC.")
        editor.apply(edits.Untag(holding, kc))

    leaving = "its main KC" if filtered_by is None else f"“{literal(editor.model.kcs[filtered_by].name)}”"
    with st.form("ticked-items", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        editor.kc_picker(
            f"KC for {count(len(ticked()), 'ticked question')}", editor.by_name(), PICKER, or_new=True
        )
        st.form_submit_button("Add it", on_click=guarded(add))
        tip = f"Each leaves {leaving}, and keeps its others."
        st.form_submit_button("Move to it", help=tip, on_click=guarded(move))
        st.form_submit_button("Remove it", on_click=guarded(remove))
