"""The tables of the Insights page."""

from typing import Any

import pandas as pd
import streamlit as st

from kcdash.ui.actions import guarded

ROWS_IN_VIEW, ROW_HEIGHT = 8, 35
BAR: dict[str, Any] = {"format": "percent", "step": 0.01, "min_value": 0, "max_value": 1}


def share_column(label: str, color: Any = "orange", help: str | None = None, width: int = 135) -> Any:
    """A bar for a column of shares from 0 to 1."""
    return st.column_config.ProgressColumn(label, width=width, help=help, color=color, **BAR)


def chosen_row(table: pd.DataFrame, columns: dict[str, Any], *, key: str) -> int:
    """Show those of these columns that hold anything. Gives the chosen row's index, at first the top one."""

    def choose_clicked_row() -> None:
        if key in st.session_state and (cells := st.session_state[key].selection.cells):
            st.session_state[key] = {"selection": {"rows": [cells[0][0]], "cells": []}}

    key = f"{key}-{hash(tuple(table.index))}"
    chosen = st.dataframe(
        table[[name for name in columns if table[name].dropna().map(bool).any()]],
        hide_index=True,
        height=ROW_HEIGHT * (ROWS_IN_VIEW + 1) + 2 if len(table) > ROWS_IN_VIEW else "content",
        column_config=columns,
        key=key,
        on_select=guarded(choose_clicked_row),
        selection_mode=["single-row-required", "single-cell"],
        placeholder="",
    )
    return int(table.index[next(iter(chosen.selection.rows), 0)])
