"""One KC: its questions, whether they hang together, and everything that can be done to it."""

import streamlit as st

from kcdash.course import Course
from kcdash.curation import edits
from kcdash.curation.queue import Parts, halves
from kcdash.curation.review import Review
from kcdash.domain.kc_model import KC, KCModel
from kcdash.errors import KcdashError
from kcdash.evaluation.transfer.comparison import evidence_strength
from kcdash.evaluation.transfer.results import Cohesion
from kcdash.progress import Progress
from kcdash.ui.actions import Ticked, guarded
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.curves import show_curve
from kcdash.ui.widgets.editing import Editor, changes
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count, shorten

COHESION_EXPLAINED = (
    "Questions hang together if students who do better than their overall record predicts on one of them "
    "also do so on the others. This uses the drafting half of the students."
)


def open_kc(kc: int) -> None:
    """Choose a KC, in the address, for the map, the list and its own panel."""
    this_tab().choose(kc=kc, view=None)
    st.session_state.pop("lassoed", None)


def opened(model: KCModel) -> int | None:
    """The KC that the address names, if the model has it."""
    asked = this_tab().address.get("kc", "")
    return int(asked) if asked.isdecimal() and int(asked) in model.kcs else None


def show_kc(editor: Editor, review: Review, kc: int, questions: int, following: int | None) -> None:
    """`following` is the KC to open once this one is approved."""

    def approve() -> None:
        editor.apply(edits.Approve(kc, not details.approved))
        open_kc(kc if details.approved or following is None else following)

    course, details, key = editor.course, editor.model.kcs[kc], f"{kc}-{changes()}"
    st.subheader(literal(details.name), anchor=False)
    if details.description.rstrip(".") not in ("", details.name):
        st.markdown(literal(details.description))
    with st.container(horizontal=True, gap="xsmall"):
        label = "Unapprove" if details.approved else "Approve"
        st.button(
            label,
            key=f"approve-{key}",
            on_click=guarded(approve),
        )
        with st.popover("Rename", key=f"rename-{key}"):
            _rename(editor, kc, key)
        for name, show in (("Merge", _merge), ("Split", _split)):
            if (panel := st.popover(name, key=f"{name}-{key}", on_change="rerun")).open:
                with panel:
                    show(editor, review, kc)
        st.button(
            "Delete",
            type="tertiary",
            key=f"delete-{key}",
            on_click=guarded(editor.apply),
            args=(edits.Delete(kc),),
        )
    if course.clusters.can_refine():
        _show_cohesion(course, editor.model, kc)
    if (
        course.info()["responses"]
        and (curve := st.expander("Errors with practice", key="kc-curve", on_change="rerun")).open
    ):
        with curve:
            show_curve(course, editor.model, kc, key=f"curve-{changes()}")
    form = st.container()
    ticked = question_list(course, editor.model.items_of[kc], key=f"items-{key}", tickable=True)
    with form:  # always there, or the first tick would move the other boxes
        _move(editor, kc, ticked, questions)


def show_parts(editor: Editor, parts: Parts, key: str) -> None:
    """Groups of questions side by side, each under its name."""
    for number, (column, (name, items)) in enumerate(zip(st.columns(len(parts)), parts, strict=True)):
        with column:
            st.markdown(f"**{literal(name)}**")
            question_list(editor.course, items, key=f"{key}-{number}")


def _rename(editor: Editor, kc: int, key: str) -> None:
    details, topics = editor.model.kcs[kc], editor.model.topics
    fields = {edits.Rename: details.name, edits.Describe: details.description, edits.SetTopic: details.topic}
    # A box starts afresh when its stored text changes, so it never puts back what another tab replaced.
    keys = {edit: f"{edit.__name__}-{key}-{hash(stored)}" for edit, stored in fields.items()}

    def save() -> None:
        typed = {edit: st.session_state.get(keys[edit], stored) for edit, stored in fields.items()}
        editor.apply(*(edit(kc, value) for edit, value in typed.items() if value != fields[edit]))

    with st.form(f"rename-form-{key}", border=False, width=420):
        st.text_input("Name", details.name, key=keys[edits.Rename])
        st.text_area("Description", details.description, key=keys[edits.Describe])
        if ids := sorted(topics, key=lambda topic: topics[topic].name.casefold()):
            at = None if details.topic is None else ids.index(details.topic)
            st.selectbox(
                "Topic", ids, at, lambda one: topics[one].name, keys[edits.SetTopic], placeholder="None"
            )
        st.form_submit_button("Save KC", on_click=guarded(save))


def _merge(editor: Editor, review: Review, kc: int) -> None:
    def merge() -> None:
        other = editor.picked("merge-with")
        editor.apply(edits.Merge((kc, other) if isinstance(other, int) else (kc,)))

    others = [other for other in dict.fromkeys([*review.nearest_kcs(kc), *editor.by_name()]) if other != kc]
    with st.form(f"merge-form-{kc}", border=False, width=420):
        editor.kc_picker("KC to take in (the most alike first)", others, "merge-with")
        st.form_submit_button("Merge KCs", on_click=guarded(merge))


def _split(editor: Editor, review: Review, kc: int) -> None:
    if (proposal := review.propose_split(kc)) is None:
        st.write("Its questions suggest no split. To split it yourself, tick some of them and move them.")
        return

    def split() -> None:
        editor.apply(edits.Split(kc, proposal.items, st.session_state.get(key, "")))

    key = f"half-name-{kc}-{hash(proposal)}"
    with st.container(width=760):
        with (
            st.form(f"split-form-{kc}", border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            st.text_input("Name of the new KC", proposal.name, key=key)
            st.form_submit_button("Split KC", on_click=guarded(split))
        show_parts(editor, halves(editor.model, proposal), f"half-{kc}")


def _move(editor: Editor, kc: int, ticked: Ticked, questions: int) -> None:
    def items() -> tuple[int, ...]:
        if not ticked():
            raise KcdashError("Tick a question first.")
        return ticked()

    def move() -> None:
        editor.apply(edits.MoveItems(items(), editor.picked("ticked-to"), kc))

    with st.form("move-ticked", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        others = [other for other in editor.by_name() if other != kc]
        label = f"{count(questions, 'question')}. Move the ticked to"
        editor.kc_picker(label, others, "ticked-to", or_new=True)
        st.form_submit_button("Move", on_click=guarded(move))
        st.form_submit_button(
            "Remove", help="From this KC", on_click=guarded(lambda: editor.apply(edits.Untag(items(), kc)))
        )


def _show_cohesion(course: Course, model: KCModel, kc: int) -> None:
    """Nothing while it is being worked out, or where the answers cannot tell."""
    # Only its questions play a part, so other edits start no job.
    unnamed = KCModel("", "edited", {kc: KC("")}, dict.fromkeys(model.items_of[kc], (kc,)))
    job = background.ensure(course, "Reading students' answers", _cohesion, unnamed)
    found = job.result.get(kc) if job.state == "done" else None
    if found is None or (found.misfit is None and found.finding in ("one question", "too few answers")):
        return
    lines = [_cohesion_sentence(found)]
    if found.misfit is not None:
        title = literal(shorten(course.item_titles().title[found.misfit], 120))
        lines.append(f":orange[:material/call_split: **This one does not go with the rest:**] “{title}”")
    st.markdown("  \n".join(lines), help=COHESION_EXPLAINED)


def _cohesion_sentence(found: Cohesion) -> str:
    """In Markdown."""
    students = count(found.students, "student")
    if found.finding == "hangs together":
        strength = evidence_strength(found.evidence, found.students)
        which = "Its questions" if found.misfit is None else "Most of its questions"
        return f":green[:material/link: **{which} hang together**] ({strength} evidence, from {students})."
    if found.misfit is not None:
        return f"Its questions hang together only if one is left out, going by {students}."
    return f":material/link_off: **No sign that its questions hang together**, going by {students}."


def _cohesion(course: Course, model: KCModel, progress: Progress) -> dict[int, Cohesion]:
    return course.review(model).cohesion()
