"""Every KC of the model under its topic, and what can be done to several at once."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from kcdash.curation import edits
from kcdash.ui.actions import Ticked, clicked_row, guarded, ticked_rows
from kcdash.ui.kcs.open_kc import open_kc
from kcdash.ui.widgets.editing import Editor, changes
from kcdash.words import count

ROW_PIXELS, ROWS_SHOWN = 30, 20
HEADING, OPEN = "font-weight: bold; background-color: #8A8F9826", "background-color: #2F86C540"


def show_kc_list(editor: Editor, table: pd.DataFrame, opened: int | None) -> None:
    """`table` is the review's table of KCs."""
    rows = _rows(table, opened)
    # A click reports a row's place, so the key changes with whatever could move a KC to another.
    key, ids = f"kcs-{changes()}-{hash(tuple(rows.kc))}", rows.kc.tolist()

    def on_click() -> None:
        if (row := clicked_row(key)) is not None and ids[row] >= 0:
            open_kc(ids[row])

    # A second line of buttons would move the rows between two ticks.
    tools, columns = st.container(horizontal=True, gap="xsmall", wrap=False), st.column_config
    shown = ["KC", "Questions", *["Wrong"] * bool(table.error_rate.notna().any())]
    st.dataframe(
        rows[shown].style.apply(lambda _: rows.look, axis=0),
        key=key,
        on_select=guarded(on_click),
        selection_mode=["multi-row", "single-cell"],
        hide_index=True,
        row_height=ROW_PIXELS,
        height=ROW_PIXELS * min(len(rows), ROWS_SHOWN) + 38,
        column_config={
            "KC": columns.TextColumn(width=375),
            "Questions": columns.TextColumn(width=72, alignment="right"),
            "Wrong": columns.TextColumn(
                width=52, alignment="right", help="The share of answers that were wrong"
            ),
        },
    )
    with tools:
        _tools(editor, lambda: tuple(kc for kc in ticked_rows(key, ids) if kc >= 0))


def _summary(verb: str, kcs: Sequence[int]) -> str:
    """Empty for one KC, whose own line names it."""
    return f"{verb} {count(len(kcs), 'KC')}" if len(kcs) > 1 else ""


def _rows(table: pd.DataFrame, opened: int | None) -> pd.DataFrame:
    """A row for each KC, after a heading for its topic. A heading's `kc` is -1."""
    rows, topic = [], None
    for kc, row in table.iterrows():
        if row.topic != topic:
            rows.append((-1, (topic := row.topic) or "No topic", "", "", HEADING))
        wrong = "" if pd.isna(row.error_rate) else f"{row.error_rate:.0%}"
        name = "▶ " * (kc == opened) + "✓ " * row.approved + row["name"]
        rows.append((kc, name, f"{row.questions:,}", wrong, OPEN * (kc == opened)))
    return pd.DataFrame(rows, columns=["kc", "KC", "Questions", "Wrong", "look"])


def _tools(editor: Editor, ticked: Ticked) -> None:
    kcs = editor.model.kcs

    def approve() -> None:
        waiting = [kc for kc in (ticked() if drawn else kcs) if not kcs[kc].approved]
        editor.apply(*map(edits.Approve, waiting), summary=_summary("Approved", waiting))

    def delete() -> None:
        editor.apply(*map(edits.Delete, ticked()), summary=_summary("Deleted", ticked()))

    def merge() -> None:
        # The name that survives is one that the instructor has worked on, or else the largest KC's.
        ranked = sorted(ticked(), key=lambda kc: (not kcs[kc].kept, -len(editor.model.items_of[kc])))
        editor.apply(edits.Merge(tuple(ranked)))
        open_kc(ranked[0])

    drawn = ticked()
    if waiting := sum(not kcs[kc].approved for kc in drawn or kcs):
        label = "Approve ticked" if drawn else f"Approve all {waiting:,}" + " left" * (waiting < len(kcs))
        tip = "An approved KC stays as it is when you move the slider or draft again."
        st.button(label, icon=":material/check:", help=tip, on_click=guarded(approve))
    if len(drawn) > 1:
        st.button("Merge ticked", on_click=guarded(merge))
    if drawn:
        st.button("Delete ticked", on_click=guarded(delete))
    with (
        st.popover("New KC", type="tertiary", icon=":material/add:"),
        st.form("create", clear_on_submit=True, border=False),
    ):
        st.text_input("Name of the KC", key="new-kc")
        st.form_submit_button(
            "Create", on_click=guarded(lambda: editor.apply(edits.Create(st.session_state["new-kc"])))
        )
