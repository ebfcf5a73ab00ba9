"""The Export page's parts: what each file is for, and making one for download."""

import shlex
import tempfile
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.exporting.exports import GUESSED_IDS
from kcdash.exporting.formats import FORMATS
from kcdash.exporting.reports import ExportReport, Unavailable
from kcdash.output import plain_file_name
from kcdash.progress import Progress
from kcdash.ui import shell
from kcdash.ui.text import literal
from kcdash.ui.widgets import background

# A download sits in memory, so larger files are left to the command line.
MOST_RESPONSES = 2_000_000


class Choice(NamedTuple):
    title: str
    purpose: str
    steps: str = ""  # how to import it
    holds_responses: bool = False


CHOICES = {
    "kc-model": Choice(
        "KC model for DataShop",
        "Adds this model to your dataset there.",
        """1. Open your dataset in DataShop and go to **Dataset Info → KC Models**.
2. Choose **Import**, which shows only if you may edit the dataset. Give it this file under **Choose File**,
   without saving it from Excel first, and choose **Verify**.
3. Choose **Import**. DataShop then fits the model, which can take some minutes.""",
    ),
    "student-step": Choice(
        "Student-step file", "Every response, with its KCs, opportunities and predicted error rate.", "", True
    ),
    "table": Choice(
        "Table of questions and KCs", "For Excel: each question, with the skills (KCs) that it tests."
    ),
    "topics": Choice("Table of questions and topics", "For Excel: each question, with its broader topic."),
    "mastery": Choice(
        "Students' mastery", "For Excel: each student's chance of a right answer on each skill.", "", True
    ),
    "students": Choice(
        "Students to write to",
        "For a mail merge: each student's status and missing work, with a draft message.",
    ),
    "canvas-outcomes": Choice(
        "Outcomes for Canvas",
        "Each KC as an outcome, in a group for its topic.",
        """1. Open your course in Canvas and go to **Outcomes → Import**.
2. Give it this file, without saving it from Excel first.""",
    ),
    "transactions": Choice(
        "Transactions for DataShop",
        "Makes a new dataset there, with this model in it.",
        """1. In DataShop, go to **My Data → Upload a dataset**. A first upload needs DataShop's permission
   and an IRB certification.
2. Name the project and dataset, and choose **Yes, I want to upload transaction data**.
3. Give it this file as **DataShop Tab-Delimited Format**.
   DataShop verifies it and puts it in the import queue.""",
        True,
    ),
    "parameters": Choice(
        "Parameters of AFM and BKT", "One row for each KC, for a tutor or your own analysis."
    ),
    "student-ids": Choice("Key to the pseudonyms", "Each student's own id beside the one in these files."),
    "raw-kcs": Choice("Raw KCs", "What was extracted from each question, to keep or share."),
    "kt-benchmark": Choice(
        "Knowledge-tracing benchmark", "Training and test files, for researchers.", "", True
    ),
}


# A course of quizzes has no dataset in DataShop, so these come first.
FOR_QUIZZES = ["table", "students", "mastery", "canvas-outcomes", "topics"]
FOR_DATASHOP = ("kc-model", "transactions")


def choose_file(course: Course) -> str:
    picker, formats = st.container(), list(CHOICES)
    if any(term.quizzes for term in course.terms()):
        with_research = st.toggle(
            "Also show files for researchers", key="research-files", persist_state="session"
        )
        formats = list(dict.fromkeys(FOR_QUIZZES + formats * with_research))
    captions = [CHOICES[key].purpose for key in formats]
    return picker.radio("File", formats, format_func=lambda key: CHOICES[key].title, captions=captions)


def choose_donor(course: Course, model: str) -> str | None:
    donors = [other.name for other in course.models() if other.origin == "human" and other.name != model]
    untagged = course.exports.untagged(model)
    if not donors or not untagged:
        return None
    return st.selectbox(
        f"Questions that have no KC in this model ({untagged:,})",
        [None, *donors],
        format_func=lambda name: f"Take their KCs from {name}" if name else "Leave them without a KC",
        help="DataShop's scores can be compared only between models that tag the same steps.",
    )


def show_download(course: Course, model: str, file_format: str, donor: str | None) -> None:
    choice = CHOICES[file_format]
    st.subheader(choice.title, anchor=False)
    stem = course.name if file_format in ("raw-kcs", "student-ids") else f"{course.name} {model}"
    name = plain_file_name(f"{stem} {file_format}{FORMATS[file_format]}").replace(" ", "_")
    if choice.holds_responses and course.info()["responses"] > MOST_RESPONSES:
        st.info(
            "This file is too large for a download. Write it from a terminal:", icon=":material/terminal:"
        )
        if file_format == "transactions":
            name = str(Path(name).with_suffix(".zip"))  # to stay under DataShop's limit
        words = ["kcdash", "export", str(course.path), model, "--format", file_format, "-o", name]
        st.code(shlex.join(words + (["--inherit-from", donor] if donor else [])), None, wrap_lines=True)
    elif isinstance(made := _make(course, model, file_format, donor), tuple):
        _offer(*made, name, checked=file_format in FOR_DATASHOP)
    else:
        if made:
            st.info(literal(made), icon=":material/info:")
        return
    if choice.steps:
        st.markdown(f"**To import it**\n\n{choice.steps}")


def _offer(report: ExportReport, data: bytes, name: str, *, checked: bool) -> None:
    verdict = report.summary + (" The file passes DataShop's format rules." if checked else "")
    st.success(literal(verdict), icon=":material/check_circle:")
    if GUESSED_IDS in report.notes:
        st.warning(GUESSED_IDS, icon=":material/warning:")
        shell.link("data", "Add the KC export")
    st.download_button(
        "Download", lambda: data, name, type="primary", icon=":material/download:", on_click="ignore"
    )
    for note in report.notes:
        if note != GUESSED_IDS:
            st.caption(literal(note))


def _make(
    course: Course, model: str, file_format: str, donor: str | None
) -> tuple[ExportReport, bytes] | str | None:
    """The file, or why the course cannot give it. None while it is being made."""

    key = background.key_for(_export, model, file_format, donor)
    # Only the latest file is kept, since each sits in memory.
    if (earlier := st.session_state.get("export-job", key)) != key and (
        job := jobs.find(course.path, earlier)
    ):
        job.cancel()
        jobs.forget(course.path, earlier)
    st.session_state["export-job"] = key
    return background.ensure(course, "Making the file", _export, model, file_format, donor).result


def _export(
    course: Course, model: str, file_format: str, donor: str | None, progress: Progress
) -> tuple[ExportReport, bytes] | str:
    with tempfile.TemporaryDirectory(prefix="kcdash-") as folder:
        path = Path(folder, "export")
        try:
            report = course.exports.write(model, file_format, path, inherit_from=donor, progress=progress)
        except Unavailable as reason:
            return str(reason)
        return report, path.read_bytes()
