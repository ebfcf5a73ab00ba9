"""Home: the courses, a new upload, and the sample."""

from pathlib import Path

import streamlit as st

from kcdash import library
from kcdash.ui import shell
from kcdash.ui.home.course_list import show_courses


def new_course() -> None:
    st.subheader("Upload a course", anchor=False)
    files = st.file_uploader(
        "A DataShop export, and the course's questions if you have them", accept_multiple_files=True
    )
    name = st.text_input("Course name", placeholder="Taken from the first file if left empty")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Create course", type="primary" if files else "secondary"):
            from kcdash.ui.data.upload import start_import

            course = library.create(name or (Path(files[0].name).stem if files else "New course"))
            if files:
                start_import(course, files)
            shell.open_course(course.path, "data")
        st.caption("Student data stays on this machine.")


def sample() -> None:
    st.subheader("Try it first", anchor=False)
    st.write("A small statistics course with figures, audio and simulated students. It needs no API key.")
    if st.button("Open the sample course", icon=":material/school:"):
        with st.spinner("Loading the sample"):
            course = library.open_sample()
        shell.open_course(course.path, "clusters")


shell.frame("home")
st.title("Better KC models for your course", anchor=False)
st.write(
    "kcdash drafts knowledge components (KCs) from your questions, lets you correct them on a map, "
    "and tells you whether they explain your students better than the model you have."
)
show_courses()
upload, trial = st.columns([3, 2], border=True)
with upload, shell.plain_errors():
    new_course()
with trial, shell.plain_errors():
    sample()
