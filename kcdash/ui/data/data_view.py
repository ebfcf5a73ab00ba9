"""The Data page's parts: adding files, and what the course holds."""

from functools import partial

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.importing.importing import ImportReport
from kcdash.ui.data import confirmations, upload
from kcdash.ui.data.platform_help import show_platforms
from kcdash.ui.text import literal
from kcdash.words import count, listed, shorten

MODELS_NAMED, FILES_NAMED = 6, 3


def show_import(course: Course) -> bool:
    """The latest import's progress or outcome. True while it runs or waits for an answer."""
    job = upload.show_job(course)
    if job is None:
        return False
    if job.state in ("failed", "cancelled"):
        st.bottom.caption("Nothing was imported, and the course is as it was.")
    elif isinstance(job.result, upload.Unconfirmed):
        cancel = partial(jobs.forget, course.path, upload.JOB)
        st.session_state["import-asked"] = True
        confirmations.ask(job.result, partial(upload.start_import, course), cancel)
        return True
    elif job.result is not None:
        _show_report(job.result)
        if st.session_state.pop("import-asked", False):  # the answer's button may have been far down the page
            st.toast(literal(" ".join(["Imported.", *job.result.changes])), icon=":material/check_circle:")
    return job.running


def show_uploader(course: Course) -> bool:
    """True while files wait to be imported."""
    # A new key empties the widget, which frees the uploads' memory.
    turn = st.session_state.setdefault("uploads", 0)
    files = st.file_uploader(
        "Results and questions, together or one by one, in any order. Zips are fine.",
        accept_multiple_files=True,
        key=f"files-{course.name}-{turn}",
    )
    if st.button("Import", type="primary" if files else "secondary", disabled=not files, key="import"):
        upload.start_import(course, upload.Request(files))
        st.session_state["uploads"] += 1
        st.rerun()
    show_platforms()
    if upload.is_local():
        with st.expander("A very large export: read it from this computer"), st.form("local", border=False):
            typed = st.text_input(
                "Full path of the file", help="Uploads sit in memory. This way needs far less."
            )
            if st.form_submit_button("Import from this path") and typed.strip():
                upload.start_local_import(course, typed)
                st.rerun()
    return bool(files)


def show_contents(course: Course) -> None:
    info = course.info()
    st.subheader("In this course", anchor=False)
    st.markdown(literal(course.size()))
    if len(models := info["models"]) > MODELS_NAMED:
        with st.expander("KC models"):
            st.dataframe({"KC model": list(models), "KCs": list(models.values())}, hide_index=True)
    elif models:
        sizes = (f"{name} ({count(kcs, 'KC')})" for name, kcs in models.items())
        st.caption(literal(f"Lists of skills (KC models): {', '.join(sizes)}."))
    if not info["responses"]:
        st.info(
            "This course has no answers yet, so you can draft, edit and export a KC model, but not score it. "
            "Add your students' results for that.",
            icon=":material/info:",
        )


def _show_report(report: ImportReport) -> None:
    files = [f"**{literal(name)}** ({', '.join(kinds)})" for name, kinds in report.files.items()]
    if len(files) > FILES_NAMED:
        files[FILES_NAMED - 1 :] = [count(len(files) - FILES_NAMED + 1, "more file")]
    lines = [f"Imported: {listed(files)}." if files else "", literal(" ".join(report.changes))]
    st.success("\n\n".join(filter(None, lines)), icon=":material/check_circle:")
    for name, columns in report.columns.items():
        used = [
            f"{confirmations.ROLES[role].lower()}: **{literal(shorten(column, 80))}**"
            for role, column in columns.items()
        ]
        untimed = "" if "time" in columns else " With no time, the order of the rows counts."
        st.caption(f"Columns used in {literal(name)}, for {'; '.join(used)}.{untimed}")
    if report.notes:
        with st.expander("What was left out or assumed", expanded=len(report.notes) <= 3):
            st.markdown("\n".join(f"- {literal(note)}" for note in report.notes))
