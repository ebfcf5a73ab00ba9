"""Choosing the number of KCs, and saving the result."""

from functools import partial

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.domain.kc_model import KCModel
from kcdash.steps.editing.preview import Preview
from kcdash.ui import shell
from kcdash.ui.clusters import k_figures
from kcdash.ui.text import literal
from kcdash.ui.widgets import background, editing
from kcdash.words import count

NO_TOOLS = {"displayModeBar": False}
REFRESH_SECONDS = 2
CURVES_EXPLAINED = (
    "**Error** is the typical miss in predicting answers to unseen questions; grey lines are baselines that "
    "read no question. **Silhouette** is how cleanly the groups separate: higher is better, but it knows "
    "nothing of students. The **elbow** is where more KCs stop making the groups much tighter."
)


def previewed_k(course: Course, saved: KCModel | None) -> int | None:
    """The k to preview, or None to show the saved model."""
    k = st.session_state.get("preview-k")
    if k is None and (
        saved is None or (saved.origin == "human" and st.session_state.get("model") != saved.name)
    ):
        return course.clusters.recommendation().k
    return k and min(k, int(course.clusters.sweep().k.max()))


def slider(course: Course, model: KCModel, k: int) -> None:
    def moved() -> None:
        st.session_state["preview-k"] = st.session_state["k"]

    ks = course.clusters.sweep().k
    if ks.min() < ks.max():
        st.session_state["k"] = int(min(max(k, ks.min()), ks.max()))
        st.slider("Number of KCs", int(ks.min()), int(ks.max()), key="k", on_change=moved)
    if topics := len(model.topics & model.kcs.keys()):
        st.caption(
            f"{count(len(model.kcs) - topics, 'fine KC')} on the map, under {count(topics, 'broad topic')}."
        )


def edit_preview(course: Course, k: int, saved: str | None) -> editing.Editor:
    """Offer to save the preview. Editing it saves it too."""
    preview = course.preview(k, saved)
    _save_form(preview, saved)
    return editing.Editor(course, preview.model, lambda: course.studio(preview.save(preview.usual_name).name))


def _save_form(preview: Preview, saved: str | None) -> None:
    def save() -> KCModel:
        return preview.save(st.session_state["new-model"])

    editing.show_refusal()
    with st.container(horizontal=True, vertical_alignment="center"):
        with (
            st.form("save-model", border=False, width=420),
            st.container(horizontal=True, vertical_alignment="center", gap="xsmall"),
        ):
            st.markdown("**Preview**", width="content")
            st.text_input(
                "Save this preview as", preview.usual_name, key="new-model", label_visibility="collapsed"
            )
            st.form_submit_button("Save model", type="primary", on_click=editing.change, args=(save,))
        if preview.keep:
            kept = sum(kc.kept for kc in preview.keep.kcs.values())
            st.caption(f"It keeps the {count(kept, 'KC')} that you approved or edited.")
        if saved:
            label, icon = f"Show {literal(saved)} instead", ":material/visibility:"
            st.button(label, icon=icon, type="tertiary", on_click=shell.use_model, args=(saved,))


def charts(course: Course, k: int) -> None:
    """The curves, redrawn while their scores arrive."""
    job = background.ensure(
        course, "Scoring each size", lambda course, progress: course.clusters.score_ks(progress)
    )
    st.fragment(partial(_curves, course, k), run_every=REFRESH_SECONDS if job.running else None)()


def _curves(course: Course, k: int) -> None:
    clusters, sweep = course.clusters, course.clusters.sweep()
    advice = clusters.recommendation()
    choosing, elbow, paper = st.tabs(
        ["Best size", "Elbow", "As in the paper"], key="k-tab", on_change="rerun"
    )
    if choosing.open:
        figure = k_figures.choice_figure(sweep, clusters.error_curve(), clusters.references(), advice.k)
        choosing.plotly_chart(figure, config=NO_TOOLS)
    if elbow.open:
        elbow.plotly_chart(k_figures.elbow_figure(sweep), config=NO_TOOLS)
    if paper.open:
        with paper, shell.plain_errors():
            _as_in_the_paper(course)
    st.markdown(
        f":small[**{count(advice.k, 'KC')} recommended{'' if advice.final else ' so far'}.** {advice.reason}]"
    )
    if k != advice.k and st.button(
        f"Preview {count(advice.k, 'KC')}", type="tertiary", icon=":material/recommend:"
    ):
        st.session_state["preview-k"] = advice.k
        st.rerun()
    st.caption(CURVES_EXPLAINED)


def _as_in_the_paper(course: Course) -> None:
    clusters = course.clusters
    ks = clusters.silhouette_ks()
    st.caption(
        f"The silhouette is highest at {ks['silhouette']} KCs and has its knee at {ks['knee']}. "
        f"The best of each bin: {', '.join(map(str, ks['bins']))}."
    )
    key = "figure-6"
    if len(curve := clusters.full_curve()):
        st.plotly_chart(k_figures.cross_validation_figure(curve), config=NO_TOOLS)
    job = jobs.find(course.path, key)
    wanted = course.info()["responses"] and len(curve) < len(ks["bins"]) and not (job and job.running)
    if wanted and st.button("Run all three cross-validations"):
        background.start(course, key, "Cross-validating each size", clusters.score_ks_fully)
    background.show(course, key)
