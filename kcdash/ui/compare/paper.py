"""The paper's tables and figures for this course, on request."""

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.output import plain_file_name
from kcdash.ui.text import literal
from kcdash.ui.widgets import background


def show_paper_results(course: Course, model: str, rival: str) -> None:
    st.write(
        f"The tables and figures of Moon et al. (EDM 2025), for {literal(model)} against {literal(rival)} "
        "and a random model. Two neural networks are trained on each, which can take minutes."
    )
    started = jobs.find(course.path, background.key_for(Course.paper_results, model, rival))
    if (started is None or started.outdated) and not st.button("Compute the paper's results", type="primary"):
        return
    job = background.ensure(course, "Computing the paper's results", Course.paper_results, model, rival)
    if job.state != "done":
        return
    st.caption("  \n".join(map(literal, job.result.notes)))
    _download("Download all", job.result.archive(), f"{course.name} paper results.zip")
    for result in job.result.results:
        with st.container(border=True):
            st.image(result.svg, width="stretch")
            with st.container(horizontal=True):
                _download("CSV", result.csv, f"{result.name}.csv")
                _download("Figure", result.svg, f"{result.name}.svg")


def _download(label: str, data: bytes | str, name: str) -> None:
    st.download_button(
        label, data, plain_file_name(name), key=name, icon=":material/download:", on_click="ignore"
    )
