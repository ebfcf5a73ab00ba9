"""The Data page's list of imported files, each of which can be removed."""

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.importing.sources import SourceSummary
from kcdash.ui.data import upload
from kcdash.ui.text import literal

MOST_UNFOLDED = 8


def show_sources(course: Course) -> None:
    """Draws nothing for a course without sources, unless its last one has just been removed."""
    listed, removed = course.sources(), st.session_state.pop(_removed_key(course), None)
    if listed:
        st.subheader("Imported files", anchor=False)
    if removed:
        st.success(literal(removed), icon=":material/check_circle:")
    if not listed:
        return
    st.caption("Removing a file brings back whatever it replaced. Your own KC models and edits always stay.")
    folded = len(listed) > MOST_UNFOLDED
    with st.expander(f"All {len(listed):,} files, newest first") if folded else st.container(border=True):
        for source in reversed(listed):
            _show_source(course, source)


def _show_source(course: Course, source: SourceSummary) -> None:
    # With its time, so that a click in an old tab cannot reach a later file of the same name.
    key = f"{course.path}-{source.name}-{source.imported_at}"
    described, action = st.columns([6, 1], vertical_alignment="center")
    when = f" :gray[· {source.imported_at:%d %b %Y, %H:%M}]" if source.imported_at else ""
    described.markdown(f"**{literal(source.name)}**{when}  \n{literal(source.brought)}")
    with action.popover("Remove", icon=":material/delete:", width="stretch", key=f"removing-{key}"):
        st.markdown(f"Remove **{literal(source.name)}** and what it brought?")
        st.caption(literal(f"{source.brought}. To undo this, you will need the file."))
        if st.button("Remove this file", type="primary", key=f"remove-{key}"):
            with st.spinner("Removing"):
                changes = course.remove_source(source.name)
            st.session_state[_removed_key(course)] = " ".join([f"Removed {source.name}.", *changes])
            jobs.forget(course.path, upload.JOB)  # its report may be of this very file
            st.rerun()


def _removed_key(course: Course) -> str:
    return f"removed-{course.path}"
