"""A short list of items, by their questions."""

from collections.abc import Sequence

import streamlit as st

from kcdash.course import Course
from kcdash.ui.widgets.question import show_question

ROW_HEIGHT = 62  # the least at which Streamlit wraps text
ROWS_SHOWN = 5


def question_list(course: Course, items: Sequence[int], *, key: str) -> list[int]:
    """Returns the items that are ticked. A single ticked one is shown in full."""
    table = course.item_titles()
    table = table.loc[table.index.intersection(items)]
    event = st.dataframe(
        table.assign(wrong=100 * table.error_rate),
        key=f"{key}-{hash(tuple(table.index))}",  # so that no tick lands on another item
        hide_index=True,
        row_height=ROW_HEIGHT,
        height=36 + ROW_HEIGHT * min(len(table), ROWS_SHOWN),
        on_select="rerun",
        column_order=["wrong", "title"] if table.error_rate.notna().any() else ["title"],
        column_config={
            "wrong": st.column_config.NumberColumn("Wrong", format="%.0f%%", width=56, pinned=True),
            "title": st.column_config.TextColumn("Question", width=200),
        },
    )
    ticked = table.index[[row for row in event.selection.rows if row < len(table)]].tolist()
    if len(ticked) == 1 and (question := course.items().question[ticked[0]]):
        with st.container(border=True):
            show_question(course, course.content.questions()[question], compact=True)
    return ticked
