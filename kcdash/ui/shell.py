"""What every page has around it. Any page can be a process's first request, so each sets itself up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, NoReturn

import streamlit as st

from kcdash import library
from kcdash.course import Course
from kcdash.errors import KcdashError, explain
from kcdash.ui.text import literal


class Page(NamedTuple):
    script: str
    title: str
    icon: str


PAGES = {
    "home": Page("app.py", "Courses", ":material/home:"),
    "data": Page("pages/data.py", "Data", ":material/upload_file:"),
    "extract": Page("pages/extract.py", "Extract", ":material/auto_awesome:"),
    "items": Page("pages/items.py", "Items", ":material/quiz:"),
    "clusters": Page("pages/clusters.py", "Clusters", ":material/bubble_chart:"),
    "review": Page("pages/review.py", "Review", ":material/edit_note:"),
    "compare": Page("pages/compare.py", "Compare", ":material/leaderboard:"),
    "export": Page("pages/export.py", "Export", ":material/download:"),
}


def frame(page: str) -> None:
    """The tab's title and the navigation."""
    st.set_page_config(page_title=f"{PAGES[page].title} · kcdash", layout="wide", initial_sidebar_state=210)
    with st.sidebar:
        st.markdown("### kcdash")
        for entry in PAGES.values():
            st.page_link(entry.script, label=entry.title, icon=entry.icon)


def run(page: str, body: Callable[[Course], None]) -> None:
    """Draw a page of the open course. A failure shows as a sentence."""
    frame(page)
    st.title(PAGES[page].title)
    with plain_errors():
        path = _open_path()
        if path is None:
            dead_end("No course is open yet.", "home", "Upload a course or try the sample")
        st.sidebar.caption("Open course")
        st.sidebar.text(path.stem)
        course = Course(path)
        if course.simulated:
            st.caption("The students of this course are simulated. Its scores are no evidence of quality.")
        body(course)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show an expected failure in place, and carry on after the block."""
    try:
        yield
    except (KcdashError, OSError) as error:
        st.error(literal(explain(error)), icon=":material/error:")


def dead_end(reason: str, page: str, action: str) -> NoReturn:
    """End a page that has nothing to show yet by saying what to do first."""
    st.info(reason, icon=":material/info:")
    next_step(page, action)
    st.stop()


def next_step(page: str, action: str) -> None:
    if st.button(action, type="primary", icon=":material/arrow_forward:", key=f"go-{page}-{action}"):
        st.switch_page(PAGES[page].script)


def open_course(path: Path, page: str) -> NoReturn:
    """Make a course the open one, with none of the last one's choices, and go to a page."""
    st.session_state.clear()
    st.session_state["course"] = path.stem
    st.switch_page(PAGES[page].script)


def current_model(course: Course) -> str | None:
    """The model that the user last chose, or else their newest. None if the course has no model."""
    models = course.models()
    if st.session_state.get("model") in [model.name for model in models]:
        return st.session_state["model"]
    own = [model.name for model in models if model.origin != "human"]
    return own[-1] if own else next((model.name for model in models), None)


def choose_model(course: Course, *, labelled: bool = True) -> str | None:
    """A picker whose choice follows the user from page to page."""
    if name := current_model(course):
        st.session_state["model-picker"] = name
        names = [model.name for model in course.models()]
        st.selectbox(
            "KC model",
            names,
            key="model-picker",
            label_visibility="visible" if labelled else "collapsed",
            on_change=lambda: use_model(st.session_state["model-picker"]),
        )
    return name


def use_model(name: str) -> None:
    """Go on with this model on every page, in place of any preview on the map."""
    st.session_state["model"] = name
    st.session_state.pop("preview-k", None)


def _open_path() -> Path | None:
    paths = {path.stem: path for path in library.course_paths()}
    name = st.session_state.get("course") or st.query_params.get("course") or next(iter(paths), None)
    if name not in paths:
        return None
    # In the address too, so that a reload or a bookmark comes back to the same course.
    st.session_state["course"] = name
    if st.query_params.get("course") != name:
        st.query_params["course"] = name
    return paths[name]
