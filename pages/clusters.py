"""Clusters: choose how fine the KCs are, see them on a map, and correct them there."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.clusters import k_choice
from kcdash.ui.clusters.k_curves import show_curves
from kcdash.ui.clusters.map_view import show_map, show_selection
from kcdash.ui.clusters.options import method_choice, show_options
from kcdash.ui.widgets import background, editing
from kcdash.ui.widgets.naming import show_naming


def body(course: Course) -> None:
    if not course.extraction.status().raw_kcs:
        shell.dead_end("There are no raw KCs to cluster yet.", "extract", "Extract them from the questions")
    clusters = course.clusters
    if not clusters.ready():
        job = background.ensure(
            course, "Clustering the raw KCs", lambda course, progress: course.clusters.prepare(progress)
        )
        if job.state != "done":
            method_choice(course)
            return
    saved = shell.current_model(course)
    k = k_choice.previewed_k(course)
    with st.container():
        editor = k_choice.edit_preview(course, k, saved) if k else edit_saved(course)
    atlas = course.atlas()
    left, right = st.columns([7, 5], gap="medium")
    with left:
        selection = show_map(editor, atlas)
        if not atlas.is_umap:
            st.caption("This is a quick sketch. A clearer UMAP map replaces it when it is ready.")
            background.ensure(course, "Laying out the map", Course.lay_out_map)
    with right:
        if len(selection.rows):
            show_selection(editor, atlas, selection)
        else:
            k_choice.slider(course, editor.model, k or len(editor.model.kcs))
            show_curves(course, k or len(editor.model.kcs), k_choice.preview_k)
    with st.container():  # below the slider, which must not jump when a preview begins
        show_naming(course, None if k else saved)
    show_options(course, atlas)


def edit_saved(course: Course) -> editing.Editor:
    tools, onward = st.columns([2, 1], vertical_alignment="center")
    with onward.container(horizontal=True, gap="xsmall", wrap=False):
        editor = editing.Editor.of(course, shell.choose_model(course, labelled=False) or "")
        shell.next_step("review", "Review")
    with tools:
        editing.toolbar(editor)
    return editor


shell.run("clusters", body)
