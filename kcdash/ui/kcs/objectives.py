"""Starting from the instructor's own objectives: the list, its gaps, and checking the proposed tags."""

from functools import partial

import streamlit as st

from kcdash.course import Course
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.objectives.checking import ENOUGH_QUESTIONS, Checking, Proposal
from kcdash.importing.formats.objective_list import LARGEST_FILE_MB, Objective, pasted_objectives
from kcdash.ui.actions import guarded, plain_errors
from kcdash.ui.text import literal
from kcdash.ui.widgets import background, editing, next_step
from kcdash.ui.widgets.language_model import JOB, show_prompt
from kcdash.ui.widgets.question import show_question
from kcdash.ui.widgets.single_upload import read_upload
from kcdash.words import count, listed, shorten

EXAMPLE = "Convert between units\nAdd vectors by components\nApply the conservation of energy"
DRAFTS_SHOWN, QUESTIONS_SHOWN = 20, 5


def show_objectives(editor: editing.Editor) -> None:
    course, checking = editor.course, editor.working.checking()
    if not checking.is_started:
        st.markdown("Give your own learning objectives, and they become a second set of KCs.")
        _show_listing(course, None)
        return
    prepare = lambda course, kcs, progress: course.objectives.prepare(kcs, progress)  # noqa: E731
    if background.ensure(course, "Reading the questions", prepare, checking.wordings).state != "done":
        return
    _show_gaps(checking)
    if unchecked := checking.counts()["unchecked"]:
        st.markdown(
            f"**The tags of {count(unchecked, 'question')} are only guesses** from their wording. Your "
            f"chatbot does far better with this prompt. {next_step.PRIVATE} Or check them yourself, below."
        )
        show_prompt(course, next_step.tagging(editor.working, course), "objectives")
        _show_next_question(course, checking)
    if misfits := len(checking.misfits()):
        title = f"{count(misfits, 'question')} that may fit no objective"
        if (panel := st.expander(title, key="misfits", on_change="rerun")).open:
            with panel:
                _show_drafts(course, checking)
    if editor.model.from_objectives:
        with st.expander("Change the list"):
            _show_listing(course, editor.model)


def _show_gaps(checking: Checking) -> None:
    coverage = checking.coverage()
    for gap, words in (
        ("none", "No question was found for"),
        ("too few", f"Fewer than {ENOUGH_QUESTIONS} test"),
    ):
        if names := [f"“{literal(name)}”" for name in coverage.kc[coverage.gap == gap]]:
            st.markdown(
                f":orange[:material/warning:] **{words} {count(len(names), 'objective')}:** {listed(names)}."
            )


def _show_drafts(course: Course, checking: Checking) -> None:
    job = background.ensure(
        course,
        "Grouping them",
        lambda course, model, progress: course.objectives.check(model).drafts(progress),
        checking.model.name,
    )
    for draft in job.result[:DRAFTS_SHOWN] if job.state == "done" else ():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{literal(draft.name)}** :gray[{count(len(draft.questions), 'question')}]", width="stretch"
            )
            st.button(
                "Add as a KC",
                key=f"add-{draft.name}",
                on_click=guarded(editing.change),
                args=(partial(checking.add, draft),),
            )
        titles = list(draft.questions.values())[:QUESTIONS_SHOWN]
        st.markdown("\n".join(f"- {literal(shorten(title, 200))}" for title in titles))


def _show_listing(course: Course, model: KCModel | None) -> None:
    """`model` is one that an earlier list made, which the new list then replaces."""
    pasting, uploading = st.columns([3, 2], gap="medium")
    names = "\n".join(kc.name for kc in model.kcs.values()) if model else ""
    pasted = pasting.text_area("Paste your objectives, one a line", names, height=180, placeholder=EXAMPLE)
    objectives: list[Objective] = []
    with uploading, plain_errors():
        label = "Or upload them: a text file, or a table with Objective and Description"
        if upload := st.file_uploader(label, max_upload_size=LARGEST_FILE_MB):
            objectives = (
                read_upload(upload, lambda path, named: course.objectives.read(path, encoding=named)) or []
            )
        else:
            objectives = pasted_objectives(pasted)
    # Not a callback: text that was typed just before the click arrives only with this run.
    if not st.button("Tag the questions", icon=":material/checklist:"):
        return
    if not objectives:
        st.error("Paste or upload at least one objective.", icon=":material/error:")
        return
    name = model.name if model else course.objectives.free_name()
    title = f"Tagging the questions with {count(len(objectives), 'objective')}"
    background.start(course, JOB, title, partial(course.objectives.tag, objectives, name))
    st.rerun()


def _show_next_question(course: Course, checking: Checking) -> None:
    queue = checking.queue()
    if not queue:
        return
    skipped: list[str] = st.session_state.setdefault("skipped-questions", [])
    turn = {question: place for place, question in enumerate(skipped)}
    proposal = min(queue, key=lambda one: turn.get(one.question, -1))
    question, answers = st.columns([3, 2], gap="medium")
    with question.container(border=True):
        show_question(course, course.content.questions()[proposal.question], compact=True)
    with answers:
        _show_choices(checking, proposal)
        with st.container(horizontal=True):
            st.button(
                "None fits",
                key=f"none-{proposal.question}",
                on_click=guarded(_answer),
                args=(checking, proposal, []),
            )
            st.button("Skip", type="tertiary", on_click=guarded(partial(skipped.append, proposal.question)))
    if (
        panel := st.expander(
            "All unchecked tags, the least certain first", key="unchecked", on_change="rerun"
        )
    ).open:
        with panel:
            _show_rest(checking, queue)


def _show_choices(checking: Checking, proposal: Proposal) -> None:
    kcs = checking.model.kcs
    st.markdown("**Which objective does it test?**")
    if proposal.fits_none:
        st.caption("It may fit none of them.")
    # Keys name the question, so a double click cannot answer the next one unseen.
    for kc in proposal.choices:
        st.button(
            literal(kcs[kc].name),
            key=f"choice-{proposal.question}-{kc}",
            help=literal(kcs[kc].description) or None,
            width="stretch",
            on_click=guarded(_answer),
            args=(checking, proposal, [kc]),
        )
    ids, key = {kc.name: kc_id for kc_id, kc in kcs.items()}, f"other-{proposal.question}-{editing.changes()}"
    st.selectbox(
        "Another objective",
        sorted(ids, key=str.casefold),
        index=None,
        key=key,
        placeholder="Another objective",
        label_visibility="collapsed",
        on_change=guarded(lambda: _answer(checking, proposal, [ids[st.session_state[key]]])),
    )


def _answer(checking: Checking, proposal: Proposal, kcs: list[int]) -> None:
    editing.change(lambda: checking.answer(proposal.question, kcs))


def _show_rest(checking: Checking, queue: list[Proposal]) -> None:
    kcs = checking.model.kcs
    rows = [
        {
            "Question": one.title,
            "Proposed": kcs[one.choices[0]].name,
            "Or else": "; ".join(kcs[kc].name for kc in one.choices[1:]),
        }
        for one in queue
    ]
    st.dataframe(
        rows, hide_index=True, column_config={"Question": st.column_config.TextColumn(width="large")}
    )
    st.button(
        f"Accept the proposals for all {count(len(queue), 'question')}",
        help="They are in the model already. Once accepted, no later answer changes them.",
        on_click=guarded(editing.change),
        args=(checking.accept_rest,),
    )
