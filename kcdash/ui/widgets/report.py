"""The button that makes a model's report."""

import streamlit as st

from kcdash.course import Course
from kcdash.output import plain_file_name
from kcdash.progress import Progress
from kcdash.ui import shell
from kcdash.ui.widgets import background


def report_download(course: Course, model: str) -> None:
    if (panel := st.popover("Report", icon=":material/description:", key="report", on_change="rerun")).open:
        with panel:
            st.caption("One HTML file to hand to a colleague. It holds no student ids.")
            job = background.ensure(
                course, "Writing the report", _report, model, shell.current_rival(course, model)
            )
            if job.state == "done":
                st.download_button(
                    "Download the report",
                    job.result,
                    plain_file_name(f"{model} report.html"),
                    "text/html",
                    on_click="ignore",
                )


def _report(course: Course, model: str, rival: str, progress: Progress) -> str:
    return course.report(model, progress, rival=rival)
