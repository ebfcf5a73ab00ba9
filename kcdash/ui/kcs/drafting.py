"""Other ways to draft, which most instructors never need."""

from functools import partial

import streamlit as st

from kcdash.course import Course
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.extraction.extraction import SOURCE_NAMES
from kcdash.embeddings import embeddings
from kcdash.llm.endpoint import Endpoint
from kcdash.progress import Progress
from kcdash.ui.actions import bound, guarded, plain_errors
from kcdash.ui.kcs.extraction import JOB as EXTRACTION
from kcdash.ui.kcs.extraction import job_button, show_language_model
from kcdash.ui.text import literal
from kcdash.ui.widgets import background, next_step
from kcdash.ui.widgets.editing import Editor
from kcdash.ui.widgets.endpoint import choose_endpoint
from kcdash.ui.widgets.language_model import JOB, show_prompt
from kcdash.words import count

METHODS = {
    "default": "kcdash: keep a skill list, or group the questions",
    "paper": "The paper: k-means on raw KCs",
}
OWN, API = "Another name or folder", "An API, such as OpenAI's"
EMBEDDING_MODELS = {
    embeddings.DEFAULT_MODEL: "English, small and quick (the default for English)",
    "sentence-transformers/all-mpnet-base-v2": "English, larger and slower",
    embeddings.MULTILINGUAL_MODEL: "Many languages (the default for a course that is not in English)",
    "sentence-transformers/sentence-t5-xxl": "Sentence-T5-XXL (a download of about 10 GB)",
}


def show_drafting(course: Course, editor: Editor | None) -> None:
    """Without an editor, only what can mend a draft that failed."""
    background.show(course, EXTRACTION)
    parts = {}
    if editor is not None:
        if course.clusters.can_refine() or "refined_from" in editor.model.recipe:
            parts["Refine with students' answers"] = partial(_refine, editor)
        if editor.model.origin != "human":
            parts["Have your chatbot write a new skill list"] = partial(_afresh, editor)
        if not editor.working.need() and editor.working.naming().unnamed():
            parts["Have your chatbot name the KCs"] = partial(
                show_prompt, course, next_step.naming(editor.working), "renaming"
            )
    parts["Raw KCs and the clustering method"] = partial(_raw_kcs, course, editor)
    parts["Embedding model"] = partial(_choose_embedding, course)
    for title, show in parts.items():
        is_due = (title == "Embedding model" and not course.embeddings.approved) or (
            title.startswith("Refine") and editor is not None and "refined_from" in editor.model.recipe
        )
        if (panel := st.expander(title, is_due, key=f"{title}-{is_due}", on_change="rerun")).open:
            with panel, plain_errors():
                show()


def _refine(editor: Editor) -> None:
    course, name = editor.course, editor.model.name
    if draft := editor.model.recipe.get("refined_from"):
        changes = course.clusters.changes(name)
        st.markdown(
            f"Half of the students' answers changed these {len(changes):,} tags "
            f"of “{literal(draft)}”. Compare judges it on the other half."
        )
        rows = [
            {"Question": one.question, "Was": "; ".join(one.before), "Now": "; ".join(one.after)}
            for one in changes
        ]
        st.dataframe(rows, hide_index=True, row_height=60)
        return
    st.markdown(
        "Students who do well on one question of a KC should do well on its others. Where half of "
        "your students clearly show otherwise, this gives a question another KC that suits its content. It "
        "makes a second model, which the other half then judges, and this one stays as it is."
    )

    def work(progress: Progress) -> KCModel:
        return course.clusters.refine(name, progress=progress)

    background.button(course, JOB, "Refine", "Refining with students' answers", work)


def _afresh(editor: Editor) -> None:
    st.markdown(
        f"It takes the place of the KCs that you have not approved or edited, and Undo takes it back. "
        f"{next_step.PRIVATE}"
    )
    show_prompt(editor.course, next_step.drafting(editor.working, editor.course, afresh=True), "afresh")


def _raw_kcs(course: Course, editor: Editor | None) -> None:
    extraction, method = course.extraction, course.clusters.settings.method
    status = extraction.status()
    st.markdown(
        f"**Raw KCs** are what each question was found to test, before any grouping. {status.sentence}"
    )
    with st.container(horizontal=True):
        if editor is not None and editor.working.is_drafted:
            next_step.redraft_button(course, editor.working, "Draft again from these")
        for source, questions in status.spare.items():
            label = f"Go back to {SOURCE_NAMES[source]} ({count(questions, 'question')})"
            st.button(label, type="tertiary", on_click=guarded(extraction.use), args=(source,))
        if status.raw_kcs and not status.in_use["builtin"] and not status.spare["builtin"]:
            job_button(course, "Use key phrases", extraction.run_builtin)
    if status.outdated:
        st.warning(
            f"{count(len(status.outdated), 'question')} changed, so the raw KCs from before are not in use."
        )
        st.button("Keep the earlier raw KCs", on_click=guarded(extraction.keep_outdated))
    key = bound("method", method, lambda chosen: course.clusters.configure(method=chosen))
    st.radio("Method", list(METHODS), list(METHODS).index(method), METHODS.__getitem__, key, horizontal=True)
    st.caption("To use a file of raw KCs, add it on the Data page.")
    listing, asking = st.tabs(
        ["All raw KCs", "From a language model, as in the paper"], key="raw-kcs", on_change="rerun"
    )
    if listing.open and status.raw_kcs:
        with listing:
            _listing(course)
    if asking.open:
        with asking:
            show_language_model(course)


def _listing(course: Course) -> None:
    points = course.clusters.points()
    table = points[["name", "asks", "description", "set_aside"]].set_axis(
        ["Raw KC", "Question", "Description", "Set aside"], axis=1
    )
    key = f"raw-kc-list-{hash(tuple(zip(points.raw_kc, points.set_aside, strict=True)))}"
    ticked = points.raw_kc.iloc[
        st.dataframe(table, hide_index=True, on_select="rerun", key=key).selection.rows
    ]
    with st.container(horizontal=True):
        for label, aside in (("Set the ticked aside", True), ("Bring them back", False)):
            st.button(
                label,
                disabled=ticked.empty,
                help="New drafts ignore what is set aside.",
                on_click=guarded(course.clusters.set_aside),
                args=(ticked.tolist(), aside),
            )


def _choose_embedding(course: Course) -> None:
    current = course.embeddings.model
    approved = course.embeddings.approved
    st.caption(f"Questions are grouped by their meaning, as measured by {literal(current)}.")
    if not approved:
        st.warning("That model was not chosen on this computer. Confirm it or choose another.")
    options = [*EMBEDDING_MODELS, OWN, API]
    kind = API if embeddings.is_paid(current) else current if current in EMBEDDING_MODELS else OWN
    picked = st.selectbox(
        "Embedding model",
        options,
        index=options.index(kind),
        format_func=lambda name: EMBEDDING_MODELS.get(name, name),
    )
    choice: str | Endpoint | None = picked
    if picked == OWN:
        choice = st.text_input("sentence-transformers name or folder", current if kind == OWN else "").strip()
    elif picked == API:
        choice = choose_endpoint(course, "embeddings")
    if isinstance(choice, Endpoint):
        price = f", at \\${choice.listing.input_price} a million tokens" if choice.listing else ""
        st.caption(f"Clustering will send the questions and raw KCs to {literal(choice.host)}{price}.")
    if (
        choice
        and (choice != current or not approved)
        and st.button("Use this model", icon=":material/check:")
    ):
        background.start(
            course,
            "embedding-model",
            "Loading the embedding model",
            lambda progress: course.embeddings.choose(choice, progress),
        )
        st.rerun()
    background.show(course, "embedding-model")
