"""The curves beside the slider, and the recommended number of KCs."""

from collections.abc import Callable

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.actions import guarded
from kcdash.ui.clusters import k_figures
from kcdash.ui.widgets import background
from kcdash.words import count

NO_TOOLS = {"displayModeBar": False}
FIGURE_6 = "figure-6"
TRANSFER = (
    "**Transfer** is how much a student's earlier answers on a KC tell about their next. It is measured here "
    "on the drafting half of the students; Compare tests the other half."
)
SILHOUETTE = "**Silhouette** is how cleanly the questions' content separates. It knows nothing of students."


def show_curves(course: Course, k: int, preview: Callable[[int], None]) -> None:
    """`preview` is called with a number of KCs that the user asks to see."""
    clusters, sweep = course.clusters, course.clusters.sweep()
    advice, curve = clusters.recommendation(), clusters.transfer_curve()
    choosing, elbow, paper = st.tabs(
        ["Best size", "Elbow", "As in the paper"], key="k-tab", on_change="rerun"
    )
    if choosing.open:
        figure = k_figures.choice_figure(sweep, curve, clusters.transfer_lines(), advice.k)
        choosing.plotly_chart(figure, config=NO_TOOLS)
        choosing.caption(f"{TRANSFER} {SILHOUETTE}" if len(curve) else SILHOUETTE)
    if elbow.open:
        elbow.plotly_chart(k_figures.elbow_figure(sweep), config=NO_TOOLS)
        elbow.caption("The **elbow** is where more KCs stop making the groups much tighter.")
    if paper.open:
        with paper, shell.plain_errors():
            _as_in_the_paper(course, can_score=len(curve) > 0)
    st.markdown(f":small[**{count(advice.k, 'KC')} recommended.** {advice.reason}]")
    if k != advice.k:
        _offer(f"Preview {count(advice.k, 'KC')}", advice.k, preview)
    if clusters.settings.method == "paper" and k != (best := clusters.silhouette_ks()["silhouette"]):
        _offer(f"Preview the silhouette's {count(best, 'KC')}, as in the paper", best, preview)


def _offer(label: str, k: int, preview: Callable[[int], None]) -> None:
    st.button(label, type="tertiary", icon=":material/recommend:", on_click=guarded(preview), args=(k,))


def _as_in_the_paper(course: Course, *, can_score: bool) -> None:
    clusters = course.clusters
    ks = clusters.silhouette_ks()
    st.caption(
        f"The silhouette is highest at {ks['silhouette']} KCs and has its knee at {ks['knee']}. "
        f"The best of each bin: {', '.join(map(str, ks['bins']))}."
    )
    if len(curve := clusters.full_curve()):
        st.plotly_chart(k_figures.cross_validation_figure(curve), config=NO_TOOLS)
    job = jobs.find(course.path, FIGURE_6)
    wanted = can_score and len(curve) < len(ks["bins"]) and not (job and job.running)
    if wanted and st.button("Run all three cross-validations"):
        background.start(course, FIGURE_6, "Cross-validating each size", clusters.score_ks_fully)
    background.show(course, FIGURE_6)
