"""What changed for each KC between two terms."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kcdash.colors import BLUE, GREY, VERMILION
from kcdash.course import Course
from kcdash.insights.terms import TermChanges
from kcdash.ui.actions import fragment
from kcdash.ui.insights.kcs import share_column
from kcdash.ui.text import chart_text, literal
from kcdash.words import shorten

MOST_DRAWN = 20
ROW_HEIGHT = 26


@fragment
def show_terms(course: Course, model_name: str) -> None:
    names = {term.number: term.name for term in course.terms()}
    if len(names) < 2:
        st.caption("Add another term's results on the Data page, and this shows what changed for each KC.")
        return
    changes = course.insights(model_name).terms(*_choose_terms(names))
    assert changes is not None
    st.markdown(literal(changes.sentence))
    if changes.course is None:
        return
    if changes.kcs.empty:
        st.caption(f"{literal(model_name)} tags none of those questions.")
        return
    kcs = changes.most_notable_first()
    st.plotly_chart(_figure(kcs[:MOST_DRAWN], changes.course.change), config={"displayModeBar": False})
    drawn = f"These are the {MOST_DRAWN} most notable of {len(kcs):,} KCs. " if len(kcs) > MOST_DRAWN else ""
    st.caption(
        f"{drawn}Each line is a 95% interval, so about 1 in 20 misses zero by chance alone. "
        "A stronger or weaker class moves all KCs together. A KC stands out only if neither that nor chance "
        "explains its change."
    )
    _show_one(course, model_name, changes, kcs)


def _choose_terms(names: dict[int, str]) -> tuple[int, int]:
    numbers = list(names)
    if len(numbers) == 2:
        return numbers[0], numbers[1]
    with st.container(horizontal=True):
        before, after = st.container(width=240), st.container(width=240)
    later = after.selectbox("Later term", numbers[:0:-1], format_func=names.__getitem__)
    options = [number for number in reversed(numbers) if number < later]
    return before.selectbox("Earlier term", options, format_func=names.__getitem__), later


def _figure(kcs: pd.DataFrame, course_change: float) -> go.Figure:
    kcs = kcs.sort_values("change").assign(place=range(len(kcs)))
    groups = (
        ("Stands out: more errors", VERMILION, kcs.stands_out & (kcs.change > 0)),
        ("Stands out: fewer errors", BLUE, kcs.stands_out & (kcs.change < 0)),
        ("Does not stand out", GREY, ~kcs.stands_out),
    )
    figure = go.Figure([_dots(name, color, kcs[rows]) for name, color, rows in groups if rows.any()])
    figure.add_vline(0, line={"color": GREY, "width": 1})
    figure.add_vline(
        100 * course_change, line={"color": GREY, "dash": "dot"}, name="Whole course", showlegend=True
    )
    return figure.update_layout(
        height=ROW_HEIGHT * len(kcs) + 110,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        showlegend=True,
        legend={"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0},
        xaxis={"title": "Change in the error rate, in points", "tickformat": "+~f", "fixedrange": True},
        yaxis={
            "tickvals": kcs.place.tolist(),
            "ticktext": [chart_text(name, longest=40) for name in kcs.name],
            "range": [-0.6, len(kcs) - 0.4],
            "zeroline": False,
            "fixedrange": True,
        },
    )


def _dots(name: str, color: str, kcs: pd.DataFrame) -> go.Scatter:
    return go.Scatter(
        x=(100 * kcs.change).tolist(),
        y=kcs.place.tolist(),
        name=name,
        mode="markers",
        marker={"color": color, "size": 9},
        error_x={
            "array": (100 * (kcs.high - kcs.change)).tolist(),
            "arrayminus": (100 * (kcs.change - kcs.low)).tolist(),
            "color": color,
            "width": 0,
        },
        hovertext=[
            f"{chart_text(kc)}: from {earlier:.0%} to {later:.0%} wrong"
            for kc, earlier, later in zip(kcs.name, kcs.error_earlier, kcs.error_later, strict=True)
        ],
        hoverinfo="text",
    )


def _show_one(course: Course, model_name: str, changes: TermChanges, kcs: pd.DataFrame) -> None:
    names = kcs.name.to_dict()
    kc = st.selectbox(
        "Look at one KC",
        kcs.index.tolist(),
        index=None,
        format_func=lambda kc: shorten(names[kc], 80),
        key=f"term-kc-{model_name}",
        width=420,
    )
    if kc is None:
        return
    st.markdown(literal(changes.sentence_for(kc)))
    items = changes.items[changes.items.index.isin(course.model(model_name).items_of[kc])]
    titles = course.item_titles().title
    table = items.assign(title=titles, change=100 * items.change).sort_values(
        "change", key=abs, ascending=False
    )
    columns = {
        "title": st.column_config.TextColumn("Question", width="large"),
        "error_earlier": share_column(f"Wrong, {changes.earlier.name}", "gray"),
        "error_later": share_column(f"Wrong, {changes.later.name}"),
        "change": st.column_config.NumberColumn("Change", format="%+.1f"),
    }
    st.dataframe(table[list(columns)], hide_index=True, column_config=columns)
