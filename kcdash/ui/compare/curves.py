"""A model's learning curves, one category at a time."""

from collections import Counter

import streamlit as st

from kcdash.course import Course
from kcdash.evaluation.curves import ADVICE
from kcdash.ui.actions import fragment
from kcdash.ui.text import literal
from kcdash.ui.widgets.curves import small_multiples

PER_PAGE = 9


@fragment
def show_curves(course: Course, model: str) -> None:
    curves, kc_model = course.scores.curves(model), course.model(model)
    sizes = Counter(curve.category for curve in curves.values())
    if not sizes:
        st.info("No student has answered an item of this model.", icon=":material/info:")
        return
    st.caption(f"How often students go wrong as they practise each KC of {literal(model)}. It should fall.")
    category = st.segmented_control(
        "Category",
        ADVICE,
        default=next(name for name in ADVICE if sizes[name]),
        format_func=lambda name: f"{name} ({sizes[name]:,})",
        required=True,
        label_visibility="collapsed",
    )
    if not sizes[category]:
        st.write("No KC is in this category.")
        return
    st.write(ADVICE[category])
    kcs = [kc for kc, curve in curves.items() if curve.category == category]
    kcs.sort(key=lambda kc: -curves[kc].students.sum())
    named = [(kc_model.kcs[kc].name, curves[kc]) for kc in kcs]
    pages = -(-len(named) // PER_PAGE)
    chart = st.container()
    page = st.pagination(pages, key=f"curves-{model}-{category}") if pages > 1 else 1
    figure = small_multiples(named[(page - 1) * PER_PAGE : page * PER_PAGE])
    chart.plotly_chart(figure, config={"displayModeBar": False})
