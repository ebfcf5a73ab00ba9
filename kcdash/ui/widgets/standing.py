"""The line in the history: where the model stands against its rival, and what the last edit did."""

import streamlit as st

from kcdash.course import Course
from kcdash.curation.effects import Effect
from kcdash.evaluation.judgement import TRANSFER_EXPLAINED
from kcdash.evaluation.transfer.comparison import FEWEST_STUDENTS, Difference
from kcdash.progress import Progress
from kcdash.ui import shell
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.words import count

EXPLAINED = (
    f"{TRANSFER_EXPLAINED} This line uses the drafting half of the students. The Compare page gives the "
    "verdict on the other half, whom your edits have not seen."
)


def show_standing(course: Course, model: str) -> None:
    rival = shell.current_rival(course, model) if "rival" in this_tab().address else None
    job = background.ensure(course, "Scoring this model", _effect, model, rival)
    if job.result is not None:
        st.markdown(f":small[{sentence(job.result)}]", help=EXPLAINED)


def sentence(effect: Effect) -> str:
    """In Markdown. It has no figure, which on this half of the students would differ from the verdict's."""
    if effect.standing.students < FEWEST_STUDENTS:
        return "There are too few answers to score this model while you edit it."
    rival = literal(effect.rival)
    standing = _leaning(effect.standing, f"ahead of {rival}", f"behind {rival}", f"level with {rival}")
    if effect.shaped and effect.standing.difference > 0:
        # A model that was fitted to these students leads on them whether or not it is better.
        standing = f"see Compare for a fair test against {rival}"
    parts = [f"Transfer: {standing}."]
    if effect.verdict is not None:
        parts.append(f"The last edit {_leaning(effect.verdict, 'helped', 'hurt', 'made no difference')}.")
    if covered := effect.coverage_change:
        parts.append(f"It now covers {count(abs(covered), 'answer')} {'more' if covered > 0 else 'fewer'}.")
    return " ".join(parts)


def _leaning(difference: Difference, above: str, below: str, equal: str) -> str:
    if difference.strength == "no":
        return equal
    words, color = (above, "green") if difference.difference > 0 else (below, "red")
    shown = words if difference.strength == "weak" else f":{color}[**{words}**]"
    return f"{shown} ({difference.strength} evidence)"


def _effect(course: Course, model: str, rival: str | None, progress: Progress) -> Effect | None:
    return course.studio(model).effect(progress, rival)
