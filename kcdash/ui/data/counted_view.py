"""Which responses count: the choice of terms, and the scoring rules of quizzes."""

from collections.abc import Sequence

import streamlit as st

from kcdash.course import Course
from kcdash.domain.term import Term
from kcdash.ui.actions import bound
from kcdash.words import count

ATTEMPTS = {"first": "First attempts only", "all": "All attempts"}
BLANKS = {
    "missing": "Is missing work, unless it is the only one",
    "wrong": "Counts as wrong",
    "skip": "Is left out",
}


def show_counted(course: Course) -> None:
    """Draws nothing for one term without quizzes, where there is nothing to choose."""
    terms = course.terms()
    has_quizzes = any(term.quizzes for term in terms)
    if len(terms) < 2 and not has_quizzes:
        return
    st.subheader("Which answers count", anchor=False)
    st.caption(
        "Scores, drafts and exports follow these choices. No answer is deleted, so you can change back."
    )
    with st.container(border=True):
        if len(terms) > 1:
            _choose_terms(course, terms)
        if has_quizzes:
            _choose_rules(course)


def _choose_terms(course: Course, terms: Sequence[Term]) -> None:
    st.markdown(
        "**Terms**",
        help="Terms follow the calendar. At first the newest counts. You can move a file to another.",
    )
    for term in reversed(terms):

        def toggle(wanted: bool, name: str = term.name) -> None:
            others = [other.name for other in course.terms() if other.in_use and other.name != name]
            course.choose_terms([*others, name] if wanted else others)

        size = f"{count(term.responses, 'response')} of {count(term.students, 'student')}"
        key = bound(f"term-{course.name}-{term.name}", term.in_use, toggle)
        st.checkbox(f"{term.name} :gray[· {size}]", term.in_use, key=key)


def _choose_rules(course: Course) -> None:
    rules = course.rules()
    points, attempts, blanks = st.columns(3, gap="large")
    percent = max(round(rules.right_from * 100), 1)
    points.number_input(
        "Right from this % of the points",
        1,
        100,
        percent,
        step=5,
        help="At 100, only full points count as right. At 50, so do half the points.",
        key=bound(
            f"right-from-{course.name}", percent, lambda new: course.change_rules(right_from=new / 100)
        ),
    )
    attempts.radio(
        "When a quiz is taken again",
        list(ATTEMPTS),
        list(ATTEMPTS).index(rules.attempts),
        format_func=ATTEMPTS.__getitem__,
        help="A student who has seen the answers may only remember them, so first attempts tell more.",
        key=bound(f"attempts-{course.name}", rules.attempts, lambda new: course.change_rules(attempts=new)),
    )
    blanks.radio(
        "A question left blank",
        list(BLANKS),
        list(BLANKS).index(rules.blanks),
        format_func=BLANKS.__getitem__,
        help="Several blanks in one attempt say nothing about what a student knows. A lone one is wrong.",
        key=bound(f"blanks-{course.name}", rules.blanks, lambda new: course.change_rules(blanks=new)),
    )
