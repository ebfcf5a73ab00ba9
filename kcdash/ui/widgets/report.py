"""The button that makes a model's report."""

from functools import partial

import streamlit as st

from kcdash.course import Course
from kcdash.ui.widgets import background


def report_download(course: Course, model: str) -> None:
    if (panel := st.popover("Report", icon=":material/description:", key="report", on_change="rerun")).open:
        with panel:
            st.caption("One HTML file to hand to a colleague. It holds no student ids.")
            key = f"report-{model}-{course.scores.key()}"
            job = background.ensure(course, key, "Writing the report", partial(course.report, model))
            if job.state == "done":
                st.download_button(
                    "Download the report", job.result, "report.html", "text/html", on_click="ignore"
                )
