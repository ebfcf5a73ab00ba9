"""What every page has around it. Any page can be a process's first request, so each sets itself up."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

import streamlit as st

from kcdash import library
from kcdash.course import Course
from kcdash.errors import KcdashError
from kcdash.ui.actions import apply_bound_changes, bound, plain_errors, show_message
from kcdash.ui.tab import Address, Tab, read_address, this_tab, write_address
from kcdash.ui.text import literal


class Page(NamedTuple):
    script: str
    title: str
    icon: str


PAGES = {
    "home": Page("app.py", "Courses", ":material/home:"),
    "data": Page("pages/data.py", "Data", ":material/upload_file:"),
    "questions": Page("pages/questions.py", "Questions", ":material/quiz:"),
    "kcs": Page("pages/kcs.py", "KCs", ":material/bubble_chart:"),
    "insights": Page("pages/insights.py", "Insights", ":material/lightbulb:"),
    "compare": Page("pages/compare.py", "Compare", ":material/leaderboard:"),
    "export": Page("pages/export.py", "Export", ":material/download:"),
}

# The page can be redrawn between the halves of a double click, and then only the browser knows it for one.
IGNORE_SECOND_CLICKS = """<script>
window.ignoreSecondClick ??= (event) => {
  if (event.detail === 2 && event.target.closest(".stButton, .stFormSubmitButton")) event.stopPropagation();
};
addEventListener("click", window.ignoreSecondClick, true);
</script>"""


def frame(page: str) -> None:
    """The title and navigation of a page that belongs to no course."""
    tab = read_address(page)
    apply_bound_changes(tab)
    paths = _courses_by_name()
    if tab.address.get("course") not in paths:
        tab.address = {}
        tab.choose(course=next(iter(paths), None))
    _navigation(PAGES[page].title, tab.address.get("course"))
    show_message(tab)


def run(page: str, body: Callable[[Course], None]) -> None:
    """Draw a page of the course that the address names. A failure shows as a sentence."""
    tab, paths = read_address(page), _courses_by_name()
    name = tab.address.get("course") or next(iter(paths), None)
    if name not in paths:
        _heading(page, None)
        if name is None:
            dead_end("No course is open yet.", "home", "Upload a course or try the sample")
        dead_end(
            f"There is no course named “{literal(name)}”. It may have been deleted.",
            "home",
            "See the courses",
        )
    apply_bound_changes(tab)
    with plain_errors():
        try:
            tab.choose(course=name)
            course = Course(paths[name])
            _pin_model(tab, course)
        finally:
            write_address(tab)
            _heading(page, name)
        show_message(tab)
        if course.simulated:
            st.caption("The students of this course are simulated. Its scores are no evidence of quality.")
        body(course)
    write_address(tab)


def dead_end(reason: str, page: str, action: str) -> NoReturn:
    """End a page that has nothing to show yet by saying what to do first."""
    st.info(reason, icon=":material/info:")
    next_step(page, action)
    st.stop()


def next_step(page: str, action: str) -> None:
    if st.button(action, type="primary", icon=":material/arrow_forward:", key=f"go-{page}-{action}"):
        st.switch_page(PAGES[page].script, query_params=_onward_address())


def link(page: str, label: str | None = None) -> None:
    """A link to another page, with the same course, model and rival."""
    script, title, icon = PAGES[page]
    st.page_link(script, label=label or title, icon=icon, query_params=_onward_address())


def tabs(views: Mapping[str, Callable[[], None]]) -> None:
    """Tabs of which only the open one is drawn. The address names it, so a reload or Back keeps it."""
    tab, names = this_tab(), list(views)
    name = asked if (asked := tab.address.get("view", "")) in views else names[0]
    key = bound(
        f"tabs-{'-'.join(names)}",
        name,
        lambda chosen: tab.choose(view=None if chosen == names[0] else chosen),
    )
    with st.tabs(names, default=name, key=key, on_change="rerun")[names.index(name)], plain_errors():
        views[name]()


def open_course(path: Path, page: str) -> NoReturn:
    """Go to a page of a course."""
    address = {"course": path.stem}
    with suppress(KcdashError):  # the page will explain it
        if model := Course(path).default_model():
            address["model"] = model
    this_tab().earlier_addresses.clear()
    st.switch_page(PAGES[page].script, query_params=address)


def current_model(course: Course) -> str | None:
    """The model that the address names, or else the default. None if the course has no model."""
    name = this_tab().address.get("model")
    return name if name in [model.name for model in course.models()] else course.default_model()


def choose_model(course: Course, *, labelled: bool = True) -> str | None:
    """A picker for the model in the address, if there is a choice."""
    names = [model.name for model in course.models()]
    if (name := current_model(course)) and len(names) > 1:
        st.selectbox(
            "KC model",
            names,
            names.index(name),
            key=bound("model-picker", name, use_model),
            label_visibility="visible" if labelled else "collapsed",
            width="stretch" if labelled else 210,
        )
    return name


def use_model(name: str) -> None:
    """Go on with this model on every page."""
    this_tab().choose(model=name)


def current_rival(course: Course, model: str) -> str:
    """The rival that the address names, or else the model's usual one."""
    rivals, name = course.scores.rivals(model), this_tab().address.get("rival", "")
    return name if name in rivals else rivals[0]


def choose_rival(course: Course, model: str) -> str:
    """A picker for the rival in the address."""
    tab, rivals, rival = this_tab(), course.scores.rivals(model), current_rival(course, model)
    key = bound("rival-picker", rival, lambda name: tab.choose(rival=name))
    st.selectbox("Against", rivals, rivals.index(rival), key=key)
    return rival


def _onward_address() -> Address:
    """The choices that carry over to another page."""
    return {name: value for name, value in this_tab().address.items() if name != "view"}


def _courses_by_name() -> dict[str, Path]:
    return {path.stem: path for path in library.course_paths()}


def _pin_model(tab: Tab, course: Course) -> None:
    """Name the model in the address, so that a model made elsewhere does not take its place here."""
    asked, model = tab.address.get("model"), current_model(course)
    if asked and asked != model and model and tab.page != "data":
        tab.refuse(f"This course has no KC model named “{asked}”, so “{model}” is open.")
    tab.choose(model=model)


def _heading(page: str, course: str | None) -> None:
    title = PAGES[page].title
    _navigation(f"{title} · {course}" if course else title, course)
    st.title(f"{title} :gray[· {literal(course)}]" if course else title, anchor=False)


def _navigation(title: str, course: str | None) -> None:
    st.set_page_config(page_title=f"{title} · kcdash", layout="wide", initial_sidebar_state=210)
    with st.sidebar:
        st.markdown("### kcdash")
        for page in PAGES:
            link(page)
        if course:
            st.caption("Open course")
            st.text(course)
        st.html(IGNORE_SECOND_CLICKS, unsafe_allow_javascript=True)
