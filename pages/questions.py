"""Questions: what does this question test?"""

import streamlit as st

from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.questions.item_detail import show_item
from kcdash.ui.questions.item_list import choose_items, edit_ticked, filter_items
from kcdash.ui.text import literal
from kcdash.ui.widgets.editing import Editor


def body(course: Course) -> None:
    if course.items().empty:
        shell.dead_end("This course has no questions yet.", "data", "Upload its files")
    st.markdown(
        f"{literal(course.size())} Each tests one or more skills, its **KCs** (knowledge components)."
    )
    model, found, kc = filter_items(course)
    if found.empty:
        st.info("No question fits. Try fewer words, or clear a filter.", icon=":material/search_off:")
        return
    opened, ticked = choose_items(course, found)
    with st.container():
        if ticked() and model:
            edit_ticked(Editor.of(course, model), ticked, kc)
    show_item(course, opened, model)


shell.run("questions", body)
