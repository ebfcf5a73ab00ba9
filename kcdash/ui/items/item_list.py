"""The Items page's search, filters and list."""

import pandas as pd
import streamlit as st

from kcdash import colors
from kcdash.course import Course
from kcdash.steps.content.item_search import FILTERS
from kcdash.ui import shell
from kcdash.ui.actions import guarded
from kcdash.ui.tab import this_tab
from kcdash.words import count

ROWS_SHOWN = 6
ROW_PIXELS = 35


def filter_items(course: Course) -> tuple[str | None, pd.DataFrame]:
    """The chosen KC model, and the items that pass the filters."""
    search_place, model_place, filter_place = st.columns([5, 3, 2], vertical_alignment="bottom")
    words = search_place.text_input(
        "Search", placeholder="Words of a question, name or KC", icon=":material/search:"
    )
    with model_place:
        model = shell.choose_model(course)
    kcs = course.model(model).kcs if model else {}
    units = [unit for unit in course.items()["unit"].unique() if unit]
    with filter_place.popover("Filters", icon=":material/filter_list:", width="stretch"):
        only = st.selectbox("Items", list(FILTERS), None, format_func=FILTERS.__getitem__, placeholder="All")
        unit = st.selectbox("Unit", units, None, placeholder="All", disabled=len(units) < 2)
        by_name = sorted(kcs, key=lambda kc: kcs[kc].name.casefold())
        kc = st.selectbox(
            "KC", by_name, None, format_func=lambda kc: kcs[kc].name, placeholder="All", disabled=not kcs
        )
    return model, course.content.find_items(words, unit=unit, only=only, model=model, kc=kc)


def choose_item(course: Course, found: pd.DataFrame) -> int:
    """The list. The address says which item is open."""
    ids = found.index.tolist()
    asked = this_tab().address.get("item")
    row = next((row for row, item in enumerate(ids) if str(item) == asked), 0)
    total = len(course.items())
    shown = count(total, "item") if len(ids) == total else f"{len(ids):,} of {count(total, 'item')}"
    st.caption(f"{shown}. Click one to see it below.")
    key = f"items-{hash(tuple(ids))}"

    def on_click() -> None:
        if key not in st.session_state:  # from a list that a search has replaced
            return
        selection = st.session_state[key].selection
        clicked = [cell[0] for cell in selection.cells] or selection.rows or [row]
        this_tab().choose(item=ids[clicked[0]])

    st.session_state[key] = {"selection": {"rows": [row], "cells": []}}
    st.dataframe(
        found,
        height=ROW_PIXELS * (1 + min(len(ids), ROWS_SHOWN)) + 3,
        hide_index=True,
        column_order=[name for name in found if _says_something(found[name])],
        column_config={
            "opening": st.column_config.TextColumn("Question", width=380),
            "kcs": st.column_config.TextColumn("KCs", width=200),
            "error_rate": st.column_config.ProgressColumn(
                "Error rate",
                format="percent",
                min_value=0,
                max_value=1,
                color=colors.BLUE,
                width=130,
                step=0.01,
            ),
            "responses": st.column_config.NumberColumn("Responses", format="localized"),
            "problem": "Problem",
            "step": "Step",
            "unit": "Unit",
        },
        key=key,
        on_select=guarded(on_click),
        selection_mode=["single-row-required", "single-cell"],
        placeholder="",
    )
    if asked is not None and asked != str(ids[row]):
        this_tab().choose(item=ids[row])
    return ids[row]


def _says_something(column: pd.Series) -> bool:
    return bool(column.dropna().astype(bool).any())
