"""Home: the courses, a new upload, and the sample."""

import streamlit as st

from kcdash import library
from kcdash.ui import shell
from kcdash.ui.data.platform_help import show_platforms
from kcdash.ui.home.course_list import show_courses


def uploader() -> None:
    st.subheader("Upload a course", anchor=False)
    # A new key empties the widget, so that a refused file is not sent again with the next.
    turn = st.session_state.setdefault("uploads", 0)
    files = st.file_uploader(
        "Quiz results from Canvas, Moodle or elsewhere, or files from the research archive DataShop",
        accept_multiple_files=True,
        key=f"files-{turn}",
    )
    name = st.text_input("Course name", placeholder=library.DEFAULT_NAME)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Create course", type="primary" if files else "secondary"):
            if not files:
                shell.open_course(library.create(name or library.DEFAULT_NAME).path, "data")
            from kcdash.ui.data import new_course, upload

            new_course.start(name or library.DEFAULT_NAME, upload.Request(files))
            st.session_state["uploads"] += 1
            st.rerun()
        st.caption("Student data stays on this machine.")
    show_platforms()


def sample() -> None:
    st.subheader("Try it first", anchor=False)
    st.write("A small statistics course with figures, audio and simulated students.")
    if st.button("Open the sample course", icon=":material/school:"):
        with st.spinner("Loading the sample"):
            course = library.open_sample()
        shell.open_course(course.path, "kcs")


shell.frame("home")
st.title("Better KC models for your course", anchor=False)
st.write(
    "kcdash drafts knowledge components (KCs), the skills that your questions test, and lets you correct "
    "them. It tells you whether they explain your students better than the labels you have. Then it shows "
    "what to reteach, which questions may be faulty, and who needs help."
)
status = st.container()  # always there, so that the uploader keeps its place
if "new-course" in st.session_state:
    from kcdash.ui.data import new_course  # slow to import, so not until there is an upload

    with status, shell.plain_errors():
        if new_course.show():
            st.stop()
has_files = bool(st.session_state.get(f"files-{st.session_state.get('uploads', 0)}"))
show_courses(is_main_action=not has_files)
left, right = st.columns([3, 2], border=True)
with left, shell.plain_errors():
    uploader()
with right, shell.plain_errors():
    sample()
