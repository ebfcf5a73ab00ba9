"""The home page's list of courses, with where each one stands."""

from pathlib import Path
from typing import Any

import streamlit as st

from kcdash import library
from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.text import literal


def show_courses(*, is_main_action: bool) -> None:
    for place, path in enumerate(library.course_paths()):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.markdown(f"**{literal(path.stem)}**")
                page = None
                with shell.plain_errors():
                    course = Course(path)
                    info = course.info()
                    page, advice = _next_step(course, info)
                    st.caption(literal(f"{course.size()} {advice}"))
            leads = is_main_action and place == 0
            if page and st.button("Open", key=f"open-{path.name}", type="primary" if leads else "secondary"):
                shell.open_course(path, page)
            _rename(path)
            _delete(path)


def _next_step(course: Course, info: dict[str, Any]) -> tuple[str, str]:
    if not info["items"]:
        return "data", "Next: upload its files."
    if any(model.origin != "human" for model in course.models()):
        return (
            ("insights", "Next: see how the class did.")
            if info["responses"]
            else ("kcs", "Next: check its KCs.")
        )
    if info["matched_items"] or course.has_raw_kcs:
        return "kcs", "Next: see its KCs."
    return "data", "Next: add its questions."


def _rename(path: Path) -> None:
    with (
        st.popover("Rename", type="tertiary", key=f"rename-{path.name}"),
        st.form(f"name-{path.name}", border=False),
        shell.plain_errors(),
    ):
        name = st.text_input("New name", path.stem)
        if st.form_submit_button("Save name"):
            library.rename(path, name)
            st.rerun()


def _delete(path: Path) -> None:
    with st.popover("Delete", type="tertiary", key=f"delete-{path.name}"), shell.plain_errors():
        st.write("This removes the course with its answers, KCs and edits. It cannot be undone.")
        if st.button("Delete for good", key=f"confirm-{path.name}"):
            library.delete(path)
            st.rerun()
