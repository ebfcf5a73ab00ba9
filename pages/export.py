"""Export: take a KC model to a spreadsheet, Canvas, DataShop or a benchmark."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.export import choose_donor, choose_file, show_download
from kcdash.ui.widgets.report import report_download


def body(course: Course) -> None:
    if not course.info()["items"]:
        shell.dead_end("There is nothing to export until the course has data.", "data", "Upload files")
    if not course.models():
        shell.dead_end("There are no KCs to export yet.", "kcs", "Find the KCs")

    choices, result = st.columns([2, 3], gap="large")
    with choices:
        model = shell.choose_model(course) or ""
        donor, file_format = choose_donor(course, model), choose_file(course)
        report_download(course, model)
    with result, st.container(border=True):
        show_download(course, model, file_format, donor)


shell.run("export", body)
