"""Some items' questions, each shown whole, a page at a time."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.ui.text import literal
from kcdash.ui.widgets.question import show_question
from kcdash.words import count

PAGE_SIZE = 6  # questions
HEIGHT = 520  # pixels, for a list that is likely to need more
SHORT_LIST = 2


def question_list(course: Course, items: Sequence[int], *, key: str, tickable: bool = False) -> list[int]:
    """Items that share a question stand under it together. Returns those that are ticked, on any page."""
    table = course.items()
    table = table.loc[table.index.intersection(items)]
    groups = table.group.unique()
    key = f"{key}-{hash(tuple(table.index))}"
    starts = range(0, len(groups), PAGE_SIZE)
    cards = st.container(height=HEIGHT if len(groups) > SHORT_LIST else "content", border=False, gap="xsmall")
    start = starts[st.pagination(len(starts), key=f"{key}-page") - 1] if len(starts) > 1 else 0
    questions = course.content.questions()
    for group in groups[start : start + PAGE_SIZE]:
        served = table[table.group == group]
        with cards.container(border=True, gap="xsmall"):
            for item, facts in served.iterrows():
                if tickable:
                    st.checkbox(f":small[:gray[{_label(facts)}]]", key=f"{key}-{item}", persist_state="page")
                else:
                    st.caption(_label(facts))
            if question := questions.get(served.question.iloc[0]):
                show_question(course, question, compact=True)
    return [item for item in table.index.tolist() if tickable and st.session_state.get(f"{key}-{item}")]


def _label(item: pd.Series) -> str:
    name = literal(" › ".join(filter(None, [item.problem, item.step])))
    if not item.responses:
        return name
    return f"{name} · **{item.error_rate:.0%} wrong** in {count(int(item.responses), 'response')}"
