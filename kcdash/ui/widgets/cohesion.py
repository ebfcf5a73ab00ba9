"""Whether a KC's questions hang together for students, and which one does not."""

import streamlit as st

from kcdash.course import Course
from kcdash.domain.kc_model import KC, KCModel
from kcdash.evaluation.transfer.comparison import evidence_strength
from kcdash.evaluation.transfer.results import Cohesion
from kcdash.progress import Progress
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.words import count, shorten

EXPLAINED = (
    "Questions hang together if students who do better than their overall record predicts on one of them "
    "also do so on the others. This uses the drafting half of the students."
)


def show_cohesion(course: Course, model: KCModel, kc: int) -> None:
    """Nothing while it is being worked out, or where the answers cannot tell."""
    # Names and approvals play no part, so an edit of them starts no job.
    unnamed = KCModel("", "edited", dict.fromkeys(model.kcs, KC("")), model.tags)
    job = background.ensure(course, "Reading students' answers", _cohesion, unnamed)
    found = job.result.get(kc) if job.state == "done" else None
    if found is None or (found.misfit is None and found.finding in ("one question", "too few answers")):
        return
    lines = [_sentence(found)]
    if found.misfit is not None:
        title = literal(shorten(course.item_titles().title[found.misfit], 120))
        lines.append(f":orange[:material/call_split: **This one does not go with the rest:**] “{title}”")
    st.markdown("  \n".join(lines), help=EXPLAINED)


def _sentence(found: Cohesion) -> str:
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
