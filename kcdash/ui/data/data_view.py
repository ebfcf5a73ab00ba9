"""The Data page's parts: adding files, moving or removing them, and which of their answers count."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.domain.term import Term
from kcdash.importing.importing import ImportReport
from kcdash.importing.sources import SourceSummary
from kcdash.importing.terms import NEW
from kcdash.ui.actions import bound
from kcdash.ui.data import confirmations, upload
from kcdash.ui.data.platform_help import show_platforms
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal
from kcdash.words import count, listed, shorten

MODELS_NAMED, FILES_NAMED = 6, 3
MOST_UNFOLDED = 8
ATTEMPTS = {"first": "First attempts only", "all": "All attempts"}
BLANKS = {
    "missing": "Is missing work, unless it is the only one",
    "wrong": "Counts as wrong",
    "skip": "Is left out",
}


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


def show_sources(course: Course) -> None:
    if not (sources := course.sources()):
        return
    st.subheader("Imported files", anchor=False)
    st.caption(
        "The course holds every answer in these files, once. Your KC models and edits outlast any file."
    )
    if aside := [source for source in sources if source.set_aside]:
        with st.container(border=True):
            st.markdown("These files are set aside, so their answers do not count.")
            for source in reversed(aside):
                _show_source(course, source)
    if used := [source for source in sources if not source.set_aside]:
        folded = len(used) > MOST_UNFOLDED
        with st.expander(f"All {len(used):,} files, newest first") if folded else st.container(border=True):
            for source in reversed(used):
                _show_source(course, source)


def _show_source(course: Course, source: SourceSummary) -> None:
    # With its time, so that a click in an old tab cannot reach a later file of the same name.
    name, key = source.name, f"{course.path}-{source.name}-{source.imported_at}"

    def action(label: str, done: str, change: Callable[[], list[str]]) -> None:
        if st.button(label, key=f"{label}-{key}"):
            with st.spinner("Updating the course"):
                this_tab().tell(" ".join([done, *change()]))
            st.session_state["source-changes"] = turn + 1
            jobs.forget(course.path, upload.JOB)  # its report may be of this very file
            st.rerun()

    turn = st.session_state.get("source-changes", 0)  # a new key closes a popover
    with st.container(horizontal=True, vertical_alignment="center"):
        when = f" :gray[· {source.imported_at:%d %b %Y, %H:%M}]" if source.imported_at else ""
        st.markdown(f"**{literal(name)}**{when}  \n{literal(source.brought)}", width="stretch")
        if source.set_aside:
            action("Bring back", f"Brought back {name}.", lambda: course.set_source_aside(name, False))
        elif source.responses:
            with st.popover("Move", key=f"moving-{key}-{turn}"):
                terms = {term.name: term.name for term in course.terms()} | {"A new term": NEW}
                term = terms[st.radio("Term", list(terms), key=f"term-of-{key}")]
                action("Move to this term", f"Moved {name}.", lambda: course.move_source(name, term))
                action("Set aside instead", f"Set {name} aside.", lambda: course.set_source_aside(name))
        with st.popover("Remove", icon=":material/delete:", key=f"removing-{key}"):
            st.markdown(f"Remove **{literal(name)}** and what it brought?")
            st.caption(literal(f"{source.brought}. To undo this, you will need the file."))
            action("Remove this file", f"Removed {name}.", lambda: course.remove_source(name))


def show_counted(course: Course) -> None:
    """Draws nothing for one term without quizzes, where there is nothing to choose."""
    terms = course.terms()
    has_quizzes = any(term.quizzes for term in terms)
    if len(terms) < 2 and not has_quizzes:
        return
    st.subheader("Which answers count", anchor=False)
    st.caption(
        "Scores, drafts and exports follow these choices. No answer is deleted, so you can change back."
    )
    with st.container(border=True):
        if len(terms) > 1:
            _choose_terms(course, terms)
        if has_quizzes:
            _choose_rules(course)


def _choose_terms(course: Course, terms: Sequence[Term]) -> None:
    st.markdown(
        "**Terms**",
        help="Terms follow the calendar. At first the newest counts. You can move a file to another.",
    )
    for term in reversed(terms):

        def toggle(wanted: bool, name: str = term.name) -> None:
            others = [other.name for other in course.terms() if other.in_use and other.name != name]
            course.choose_terms([*others, name] if wanted else others)

        size = f"{count(term.responses, 'response')} of {count(term.students, 'student')}"
        key = bound(f"term-{course.name}-{term.name}", term.in_use, toggle)
        st.checkbox(f"{term.name} :gray[· {size}]", term.in_use, key=key)


def _choose_rules(course: Course) -> None:
    rules = course.rules()
    points, attempts, blanks = st.columns(3, gap="large")
    percent = max(round(rules.right_from * 100), 1)
    points.number_input(
        "Right from this % of the points",
        1,
        100,
        percent,
        step=5,
        help="At 100, only full points count as right. At 50, so do half the points.",
        key=bound(
            f"right-from-{course.name}", percent, lambda new: course.change_rules(right_from=new / 100)
        ),
    )
    attempts.radio(
        "When a quiz is taken again",
        list(ATTEMPTS),
        list(ATTEMPTS).index(rules.attempts),
        format_func=ATTEMPTS.__getitem__,
        help="A student who has seen the answers may only remember them, so first attempts tell more.",
        key=bound(f"attempts-{course.name}", rules.attempts, lambda new: course.change_rules(attempts=new)),
    )
    blanks.radio(
        "A question left blank",
        list(BLANKS),
        list(BLANKS).index(rules.blanks),
        format_func=BLANKS.__getitem__,
        help="Several blanks in one attempt say nothing about what a student knows. A lone one is wrong.",
        key=bound(f"blanks-{course.name}", rules.blanks, lambda new: course.change_rules(blanks=new)),
    )
