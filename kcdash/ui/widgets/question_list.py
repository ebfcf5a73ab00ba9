"""Some items' questions, each shown whole, a page at a time."""

from collections.abc import Sequence
from typing import TypeVar

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.ui.actions import Ticked
from kcdash.ui.text import literal
from kcdash.ui.widgets.question import show_question
from kcdash.words import count

PAGE_SIZE = 6  # questions
HEIGHT = 520  # pixels, for a list that is likely to need more
SHORT_LIST = 2

Rows = TypeVar("Rows", pd.DataFrame, list)


def paged(rows: Rows, size: int, key: str) -> Rows:
    """The rows of the chosen page. If there are several pages, their buttons are drawn here."""
    starts = range(0, len(rows), size)
    start = (
        starts[st.pagination(len(starts), key=f"{key}-page-of-{len(starts)}") - 1] if len(starts) > 1 else 0
    )
    return rows.iloc[start : start + size] if isinstance(rows, pd.DataFrame) else rows[start : start + size]


def question_list(course: Course, items: Sequence[int], *, key: str, tickable: bool = False) -> Ticked:
    """Items that share a question stand under it together. Gives those that are ticked, on any page."""
    table = course.items()
    table = table.loc[table.index.intersection(items)]
    groups = table.group.unique()
    key = f"{key}-{hash(tuple(table.index))}"
    cards = st.container(height=HEIGHT if len(groups) > SHORT_LIST else "content", border=False, gap="xsmall")
    checks, left_out = course.question_checks, course.question_checks.left_out()
    for group in paged(groups.tolist(), PAGE_SIZE, key):
        served = table[table.group == group]
        with cards.container(border=True, gap="xsmall"):
            for item, facts in served.iterrows():
                label = _label(checks.labels()[item], facts) + (" · **left out**" if item in left_out else "")
                if tickable:
                    st.checkbox(f":small[:gray[{label}]]", key=f"{key}-{item}", persist_state="page")
                else:
                    st.caption(label)
            if question := checks.question(served.index[0]):
                show_question(course, question, compact=True)
    return lambda: tuple(item for item in table.index.tolist() if st.session_state.get(f"{key}-{item}"))


def _label(name: str, item: pd.Series) -> str:
    if not item.responses:
        return literal(name)
    return f"{literal(name)} · **{item.error_rate:.0%} wrong** in {count(int(item.responses), 'answer')}"
