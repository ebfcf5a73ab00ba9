"""Review: go through a KC model, fix it, and watch the score."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.review.concerns import show_queue
from kcdash.ui.review.flows import show_structure
from kcdash.ui.review.kc_browser import show_kcs
from kcdash.ui.review.suggestions import show_suggestions
from kcdash.ui.widgets import editing
from kcdash.ui.widgets.naming import show_naming
from kcdash.ui.widgets.report import report_download
from kcdash.ui.widgets.spreadsheet import show_spreadsheet
from kcdash.words import count


def body(course: Course) -> None:
    if not course.models():
        shell.dead_end("There is no KC model to review yet.", "clusters", "Make one on the map")
    picker, progress, onward = st.columns([3, 2, 3], vertical_alignment="bottom")
    with picker:
        editor = editing.Editor.of(course, shell.choose_model(course) or "")
    kcs = editor.model.kcs.values()
    approved, edited = sum(kc.approved for kc in kcs), sum(kc.edited and not kc.approved for kc in kcs)
    more = f"  \n:small[{edited:,} more edited]" if edited else ""
    progress.markdown(f"**{approved:,} of {count(len(kcs), 'KC')} approved**{more}")
    with onward.container(horizontal=True, horizontal_alignment="right"):
        report_download(course, editor.model.name)
        shell.next_step(*(("compare", "Compare") if course.info()["responses"] else ("export", "Export")))
    editing.toolbar(editor)
    with st.container():
        show_naming(course, editor.model.name)

    review = course.review(editor.model)
    views = {
        "To check": lambda: show_queue(editor, review),
        "Suggestions": lambda: show_suggestions(editor, review),
        "KCs": lambda: show_kcs(editor, review),
        "Spreadsheet": lambda: show_spreadsheet(editor),
        "Against another model": lambda: show_structure(editor, review),
    }
    for tab, show in zip(
        st.tabs(list(views), key="review-tab", on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab, shell.plain_errors():
                show()


shell.run("review", body)
