"""What changed for each KC between two terms."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui.insights.parts import chosen_row, share_column
from kcdash.ui.text import literal


def show_terms(course: Course, model_name: str) -> None:
    names = {term.number: term.name for term in course.terms()}
    if len(names) < 2:
        st.caption("Add another term's results on the Data page, and this shows what changed for each KC.")
        return
    changes = course.insights(model_name).terms(*_choose_terms(names))
    assert changes is not None
    st.markdown(literal(changes.sentence))
    if changes.kcs.empty:
        return
    rates = {
        "error_earlier": share_column(f"Wrong, {changes.earlier.name}", "gray", width=210),
        "error_later": share_column(f"Wrong, {changes.later.name}", width=210),
    }
    st.caption(
        "A stronger or weaker class moves all KCs together. A KC stands out only if neither that nor chance "
        "explains its change. Choose a row to see its questions."
    )
    kcs = changes.most_notable_first()
    columns = {"name": "KC", **rates, "stands_out": "Stands out", "questions": "Shared questions"}
    kc = chosen_row(kcs, columns, key=f"terms-{model_name}")
    st.markdown(f"**{literal(kcs.name[kc])}.** {literal(changes.sentence_for(kc))}")
    items = changes.items[changes.items.index.isin(course.model(model_name).items_of[kc])]
    table = items.assign(title=course.item_titles().title).sort_values("change", key=abs, ascending=False)
    columns = {"title": st.column_config.TextColumn("Question", width="large"), **rates}
    st.dataframe(table[list(columns)], hide_index=True, column_config=columns)


def _choose_terms(names: dict[int, str]) -> tuple[int, int]:
    numbers = list(names)
    if len(numbers) == 2:
        return numbers[0], numbers[1]
    with st.container(horizontal=True):
        before, after = st.container(width=240), st.container(width=240)
    later = after.selectbox("Later term", numbers[:0:-1], format_func=names.__getitem__)
    options = [number for number in reversed(numbers) if number < later]
    return before.selectbox("Earlier term", options, format_func=names.__getitem__), later
