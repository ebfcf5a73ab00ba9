"""The tables of the Insights page."""

from typing import Any

import pandas as pd
import streamlit as st

ROWS_IN_VIEW, ROW_HEIGHT = 8, 35
BAR: dict[str, Any] = {"format": "percent", "step": 0.01, "min_value": 0, "max_value": 1}


def share_column(label: str, color: Any = "orange", help: str | None = None, width: int = 135) -> Any:
    """A bar for a column of shares from 0 to 1."""
    return st.column_config.ProgressColumn(label, width=width, help=help, color=color, **BAR)


def chosen_row(table: pd.DataFrame, columns: dict[str, Any], *, key: str) -> int:
    """Show these columns, and return the index of the chosen row, at first the top one."""
    chosen = st.dataframe(
        table[list(columns)],
        hide_index=True,
        height=ROW_HEIGHT * (ROWS_IN_VIEW + 1) if len(table) > ROWS_IN_VIEW else "content",
        column_config=columns,
        key=f"{key}-{hash(tuple(table.index))}",
        on_select="rerun",
        selection_mode="single-row-required",
        placeholder="",
    )
    return int(table.index[next(iter(chosen.selection.rows), 0)])
