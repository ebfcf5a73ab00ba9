"""Export: take a KC model to a spreadsheet, Canvas, DataShop or a benchmark."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.export.export_view import choose_donor, choose_file, show_download
from kcdash.ui.widgets.report import report_download


def body(course: Course) -> None:
    if not course.info()["items"]:
        shell.dead_end("There is nothing to export until the course has data.", "data", "Upload files")
    if not course.models() and not course.has_raw_kcs:
        shell.dead_end("There is no KC model to export yet.", "extract", "Extract raw KCs")

    choices, result = st.columns([2, 3], gap="large")
    with choices:
        model = shell.choose_model(course)
        if model is None:
            st.info("There is no KC model yet, only raw KCs.", icon=":material/info:")
            shell.next_step("clusters", "Cluster them")
        donor = choose_donor(course, model) if model else None
        file_format = choose_file(course) if model else "raw-kcs"
        if model:
            report_download(course, model)
    with result, st.container(border=True):
        show_download(course, model or "", file_format, donor)


shell.run("export", body)
