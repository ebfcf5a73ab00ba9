"""The grid of a model's KCs, whose cells are edited in place."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from kcdash.curation import edits
from kcdash.domain.kc_model import KCModel
from kcdash.evaluation.transfer.results import Cohesion
from kcdash.ui.actions import guarded
from kcdash.ui.widgets.cohesion import EXPLAINED, brief
from kcdash.ui.widgets.editing import Editor

ROW_PIXELS = 35
ROWS_SHOWN = 11


@dataclass
class Grid:
    """One life of the widget. It outlasts edits, so that rows, scrolling and the cursor stay where they are.

    The browser lays typed cells over the data until the data agree, and sends them all with each change.
    """

    key: str
    model: str
    order: list[int]  # KC ids

    def typed(self) -> list[tuple[int, str, Any]]:
        """Each cell's KC, column and value."""
        rows = st.session_state[self.key]["edited_rows"] if self.key in st.session_state else {}
        return [
            (self.order[int(row)], column, value)
            for row, cells in rows.items()
            for column, value in cells.items()
        ]

    def ticked(self) -> list[int]:
        return [kc for kc, column, value in self.typed() if column == "ticked" and value]

    def changes_to(self, model: KCModel) -> list[edits.Edit]:
        """The edits that would make the model say what the cells say."""
        found = (_edit(model, *cell) for cell in self.typed())
        return [edit for edit in found if edit is not None]

    def retire(self) -> None:
        """Have the next run start a new grid, with nothing ticked."""
        self.model = ""


def current_grid(model: KCModel, order: list[int]) -> Grid:
    """The grid as it was, unless it would show something that the model does not hold, as after Undo."""
    grid: Grid | None = st.session_state.get("kc-grid")
    if (
        grid is None
        or grid.key not in st.session_state
        or grid.model not in (model.name, model.parent)
        or {*grid.order} != {*order}
        or grid.changes_to(model)
    ):
        st.session_state["kc-grids"] = number = st.session_state.get("kc-grids", 0) + 1
        grid = st.session_state["kc-grid"] = Grid(f"kc-grid-{number}", model.name, order)
    grid.model = model.name
    return grid


def show_grid(
    editor: Editor, grid: Grid, table: pd.DataFrame, cohesion: Mapping[int, Cohesion], opened: int
) -> None:
    def save() -> None:
        # The target's model is newer than the drawn one if the last cell's redraw was cut short.
        if wanted := grid.changes_to(editor.target.model):
            editor.apply(*wanted)

    def open_kc() -> None:
        if click := st.session_state.get(f"{grid.key}-open"):
            st.session_state["open-kc"] = grid.order[click.row]

    shown = table.loc[grid.order].assign(
        ticked=False,
        open=[":material/arrow_downward:" if kc == opened else "Open" for kc in grid.order],
        error_rate=100 * table.error_rate,
        evidence=[brief(cohesion[kc]) if kc in cohesion else "" for kc in grid.order],
    )
    topics = sorted((topic.name for topic in editor.model.topics.values()), key=str.casefold)
    columns = st.column_config
    config: dict[str, Any] = {
        "ticked": columns.CheckboxColumn("", width=45, help="Tick KCs to act on several at once."),
        "open": columns.ButtonColumn(
            "", width=60, type="tertiary", key=f"{grid.key}-open", on_click=guarded(open_kc)
        ),
        "topic": columns.SelectboxColumn("Topic", options=topics, width=130) if topics else None,
        "name": columns.TextColumn("KC", width=220, required=True),
        "description": columns.TextColumn("Description", width=150),
        "questions": columns.NumberColumn("Questions", width=78),
        "error_rate": columns.NumberColumn(
            "Wrong", format="%.0f%%", width=58, help="The share of all students' responses to its items."
        ),
        "evidence": columns.TextColumn("Evidence", width=125, help=EXPLAINED),
        "approved": columns.CheckboxColumn("Approved", width=90),
    }
    if table.error_rate.isna().all():
        config |= {"error_rate": None, "evidence": None}
    st.data_editor(
        shown[list(config)].reset_index(drop=True),
        key=grid.key,
        on_change=guarded(save),
        column_config=config,
        disabled=["questions", "error_rate", "evidence"],
        hide_index=True,
        row_height=ROW_PIXELS,
        height=ROW_PIXELS * (1 + min(len(shown), ROWS_SHOWN)) + 3,
        placeholder="",
    )


def _edit(model: KCModel, kc: int, column: str, value: Any) -> edits.Edit | None:
    """None if the model already says so."""
    if (stored := model.kcs.get(kc)) is None:
        return None
    if column == "name" and " ".join((value or "").split()) != stored.name:
        return edits.Rename(kc, value or "")
    if column == "description" and (value or "").strip() != stored.description:
        return edits.Describe(kc, value or "")
    if column == "approved" and bool(value) != stored.approved:
        return edits.Approve(kc, bool(value))
    if column == "topic":
        topic = next((number for number, topic in model.topics.items() if topic.name == value), None)
        return edits.SetTopic(kc, topic) if topic != stored.topic else None
    return None
