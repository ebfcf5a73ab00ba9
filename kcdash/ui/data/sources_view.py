"""The Data page's list of imported files, each of which can be moved, set aside or removed."""

from collections.abc import Callable

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.importing.sources import SourceSummary
from kcdash.importing.terms import NEW
from kcdash.ui.data import upload
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal

MOST_UNFOLDED = 8


def show_sources(course: Course) -> None:
    if not (listed := course.sources()):
        return
    st.subheader("Imported files", anchor=False)
    st.caption(
        "The course holds every answer in these files, once. Your KC models and edits outlast any file."
    )
    if aside := [source for source in listed if source.set_aside]:
        with st.container(border=True):
            st.markdown("These files are set aside, so their answers do not count.")
            for source in reversed(aside):
                _show_source(course, source)
    if used := [source for source in listed if not source.set_aside]:
        folded = len(used) > MOST_UNFOLDED
        with st.expander(f"All {len(used):,} files, newest first") if folded else st.container(border=True):
            for source in reversed(used):
                _show_source(course, source)


def _show_source(course: Course, source: SourceSummary) -> None:
    # With its time, so that a click in an old tab cannot reach a later file of the same name.
    name, key = source.name, f"{course.path}-{source.name}-{source.imported_at}"

    def action(label: str, done: str, change: Callable[[], list[str]]) -> None:
        if st.button(label, key=f"{label}-{key}"):
            with st.spinner("Updating the course"):
                this_tab().tell(" ".join([done, *change()]))
            st.session_state["source-changes"] = turn + 1
            jobs.forget(course.path, upload.JOB)  # its report may be of this very file
            st.rerun()

    turn = st.session_state.get("source-changes", 0)  # a new key closes a popover
    with st.container(horizontal=True, vertical_alignment="center"):
        when = f" :gray[· {source.imported_at:%d %b %Y, %H:%M}]" if source.imported_at else ""
        st.markdown(f"**{literal(name)}**{when}  \n{literal(source.brought)}", width="stretch")
        if source.set_aside:
            action("Bring back", f"Brought back {name}.", lambda: course.set_source_aside(name, False))
        elif source.responses:
            with st.popover("Move", key=f"moving-{key}-{turn}"):
                terms = {term.name: term.name for term in course.terms()} | {"A new term": NEW}
                term = terms[st.radio("Term", list(terms), key=f"term-of-{key}")]
                action("Move to this term", f"Moved {name}.", lambda: course.move_source(name, term))
                action("Set aside instead", f"Set {name} aside.", lambda: course.set_source_aside(name))
        with st.popover("Remove", icon=":material/delete:", key=f"removing-{key}"):
            st.markdown(f"Remove **{literal(name)}** and what it brought?")
            st.caption(literal(f"{source.brought}. To undo this, you will need the file."))
            action("Remove this file", f"Removed {name}.", lambda: course.remove_source(name))
