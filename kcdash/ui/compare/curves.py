"""A model's learning curves, one kind at a time."""

from collections import Counter

import streamlit as st

from kcdash.course import Course
from kcdash.evaluation.curves import CATEGORIES, Curve
from kcdash.ui.actions import fragment
from kcdash.ui.text import literal
from kcdash.ui.widgets.curves import curve_figure, show_category, show_curve

COLUMNS, PER_PAGE = 3, 6
TRENDS = {"falls": "Falling", "rises": "Rising", "flat": "No trend", "unknown": "Cannot tell"}


@fragment
def show_curves(course: Course, model: str) -> None:
    curves, kcs = course.scores.curves(model), course.model(model).kcs
    if not curves:
        st.info("No student has answered a question of this model.", icon=":material/info:")
        return
    st.caption(
        f"How often students go wrong on their first, second and later tries at each KC of {literal(model)}. "
        "Hollow points are those that under a quarter of the students reached. Insights says what to change."
    )
    is_quizzes = any(term.quizzes for term in course.terms())  # whose instructor need not know DataShop
    chosen, group = _choose(curves, model, with_categories=not is_quizzes)
    if not chosen:
        st.write("No KC has a curve of this kind.")
        return
    chosen.sort(key=lambda kc: -curves[kc].students.sum())
    pages, cards = -(-len(chosen) // PER_PAGE), st.container()
    page = st.pagination(pages, key=f"curves-{model}-{group}") if pages > 1 else 1
    for place, kc in enumerate(chosen[(page - 1) * PER_PAGE : page * PER_PAGE]):
        if place % COLUMNS == 0:
            columns = cards.columns(COLUMNS)
        with columns[place % COLUMNS], st.container(border=True, height="stretch", gap="xsmall"):
            _card(course, model, kc, kcs[kc].name, curves[kc], with_category=not is_quizzes)


def _choose(curves: dict[int, Curve], model: str, *, with_categories: bool) -> tuple[list[int], str]:
    """The KCs that pass the two filters, and a name for that choice."""
    trends = Counter(curve.trend for curve in curves.values())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        trend = st.segmented_control(
            "Errors",
            [name for name in TRENDS if name in trends],
            format_func=lambda name: f"{TRENDS[name]} ({trends[name]:,})",
            key=f"curves-trend-{model}",
        )
        category = None
        if with_categories:
            category = st.selectbox("DataShop's category", CATEGORIES, None, placeholder="Any", width=220)
    chosen = [
        kc
        for kc, curve in curves.items()
        if trend in (None, curve.trend) and category in (None, curve.category)
    ]
    return chosen, f"{trend}-{category}"


def _card(course: Course, model: str, kc: int, name: str, curve: Curve, *, with_category: bool) -> None:
    st.markdown(f"**{literal(name)}**")
    st.plotly_chart(curve_figure(curve, small=True), key=f"curve-{kc}", config={"displayModeBar": False})
    st.markdown(
        f":small[{curve.sentence} :gray[{curve.caveat}]]" if curve.caveat else f":small[{curve.sentence}]"
    )
    if with_category:
        show_category(curve)
    if st.button("Look closer", key=f"open-curve-{kc}", icon=":material/zoom_in:", type="tertiary"):
        st.dialog(literal(name), width="large")(show_curve)(course, model, kc, key="compare")
