"""The slider for the number of KCs, and the curves beside it."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui.actions import bound, guarded
from kcdash.ui.kcs import size_figures
from kcdash.ui.widgets import background, editing
from kcdash.words import count

NO_TOOLS = {"displayModeBar": False}
SILHOUETTE = (
    "The curve is the **silhouette**: how cleanly the questions separate into that many groups. Approved and "
    "edited KCs stay as they are when you move the slider."
)
TRANSFER = (
    "**Transfer** is how much a student's earlier answers on a KC tell about their next, here for half of "
    "the students. If you choose a size by it, Compare judges the model on the other half."
)


def show_slider(editor: editing.Editor) -> None:
    def resize(k: int) -> None:
        # The slider may move again before the page is redrawn, so this starts from the stored model.
        editing.change(lambda: editor.course.working(editor.model.name).resize(k))

    clusters, k = editor.course.clusters, len(editor.model.kcs)
    sizes, advised = sorted({*editor.working.sizes(), k}), clusters.recommendation()
    if len(sizes) < 2:
        return
    left, curve = st.columns(2)
    slider = left.container(gap=None)
    slider.select_slider("Number of KCs", sizes, k, key=bound("k", k, resize), help=SILHOUETTE)
    with slider.container(horizontal=True):
        if (panel := st.popover("More curves", type="tertiary", key="curves", on_change="rerun")).open:
            with panel, st.container(width=640):
                _show_curves(editor.course)
        if k != advised.k and advised.k in sizes:
            label, tip = f"Back to {advised.k:,}", f"That is the recommended number. {advised.reason}"
            st.button(label, help=tip, type="tertiary", on_click=guarded(resize), args=(advised.k,))
    curve.plotly_chart(size_figures.silhouette_strip(clusters.sweep(), k), config=NO_TOOLS)


def _show_curves(course: Course) -> None:
    """The other ways to judge a size, which most instructors never need."""
    clusters = course.clusters
    sweep, ks = clusters.sweep(), clusters.silhouette_ks()
    choices = ["Silhouette", "Elbow", *["Transfer", "Error of AFM"] * clusters.can_refine()]
    choice = st.segmented_control(
        "Curve", choices, default=choices[0], required=True, label_visibility="collapsed"
    )
    advised = clusters.recommendation()
    if choice == "Silhouette":
        st.plotly_chart(size_figures.choice_figure(sweep, None, {}, advised.k), config=NO_TOOLS)
        st.caption(
            f"{count(advised.k, 'KC')} recommended. {advised.reason} By the paper's rules, the silhouette is "
            f"highest at {ks['silhouette']} KCs and has its knee at {ks['knee']}."
        )
    elif choice == "Elbow":
        st.plotly_chart(size_figures.elbow_figure(sweep), config=NO_TOOLS)
        st.caption("The **elbow** is where more KCs stop making the groups much tighter.")
    elif choice == "Transfer":
        job = background.ensure(
            course, "Scoring each size", lambda course, progress: course.clusters.transfer_curve(progress)
        )
        if job.state == "done":
            st.plotly_chart(
                size_figures.choice_figure(sweep, job.result, clusters.transfer_lines(), advised.k),
                config=NO_TOOLS,
            )
            st.caption(TRANSFER)
    else:
        job = background.ensure(
            course,
            "Cross-validating each size",
            lambda course, progress: course.clusters.score_ks_fully(progress),
        )
        if job.state == "done":
            st.plotly_chart(size_figures.cross_validation_figure(clusters.full_curve()), config=NO_TOOLS)
            st.caption(
                "The error of DataShop's AFM, on half of the students, at the best silhouette of ten ranges."
            )
