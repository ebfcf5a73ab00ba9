"""Every item beside its question, its KCs and how students did on it."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.items.bulk_edit import edit_ticked
from kcdash.ui.items.item_detail import show_item
from kcdash.ui.items.item_list import choose_items, filter_items
from kcdash.ui.widgets.editing import Editor


def body(course: Course) -> None:
    if course.items().empty:
        shell.dead_end("This course has no items yet.", "data", "Upload its files")
    model, found, kc = filter_items(course)
    if found.empty:
        st.info("No item fits. Try fewer words, or clear a filter.", icon=":material/search_off:")
        return
    opened, ticked = choose_items(course, found)
    with st.container():
        if ticked and model:
            edit_ticked(Editor.of(course, model), ticked, kc)
    show_item(course, opened, model)
    st.divider()
    if not course.content.questions():
        shell.next_step("data", "Add the questions")
    elif not course.extraction.raw_kcs():
        shell.next_step("extract", "Extract KCs from the questions")
    else:
        shell.next_step("clusters", "Group the raw KCs")


shell.run("items", body)
