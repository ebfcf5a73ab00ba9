"""KCs: what skills does my course test, and are they right?"""

from functools import partial

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.drafting.atlas import Atlas
from kcdash.ui import shell
from kcdash.ui.kcs import map as kc_map
from kcdash.ui.kcs.drafting import show_drafting
from kcdash.ui.kcs.flows import show_structure
from kcdash.ui.kcs.kc_list import show_kc_list
from kcdash.ui.kcs.objectives import show_objectives
from kcdash.ui.kcs.open_kc import opened, show_kc
from kcdash.ui.kcs.queue import show_queue
from kcdash.ui.kcs.size import show_slider
from kcdash.ui.kcs.spreadsheet import show_spreadsheet
from kcdash.ui.widgets import background, editing
from kcdash.ui.widgets.next_step import show_next_step
from kcdash.words import count


def body(course: Course) -> None:
    has_questions = course.info()["matched_items"] > 0
    if not has_questions and not course.models():
        shell.dead_end(
            "Skills (KCs) are found in the questions' text, which this course lacks so far.",
            "data",
            "Add the questions",
        )
    with st.container():  # always there, so that what follows keeps its place
        is_mapped = has_questions and is_prepared(course)
    if not (name := shell.current_model(course)):
        show_drafting(course, None)
        return
    editor = editing.Editor.of(course, name)
    review, model = course.review(editor.model), editor.model
    approved = sum(kc.approved for kc in model.kcs.values())
    st.markdown(
        f"**{count(len(model.kcs), 'knowledge component')} (KCs)**, the skills that your questions test. "
        + (f"You have approved {approved:,}." if approved else "Read them, and approve those that are right.")
    )
    tools = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    table = review.kc_table()
    if (kc := opened(model)) is None:
        kc = next(iter(table.index.tolist()), None)
    step = st.container()
    with st.container():  # before the step above it, so that the slider's answer does not wait for a prompt
        atlas = show_map(editor, kc) if is_mapped else None
    with step:
        needs_something = has_questions and show_next_step(course, editor.working)
    with tools:
        editing.toolbar(editor)
        if not needs_something and course.info()["responses"]:
            shell.next_step("insights", "See what to do")
        elif not needs_something:
            shell.next_step("export", "Export")
    views = {"KCs": partial(show_kcs, editor, atlas, table, kc)}
    if has_questions:
        views |= {
            "To check": partial(show_queue, editor, review),
            "Your objectives": partial(show_objectives, editor),
        }
    views["Spreadsheet"] = partial(show_spreadsheet, editor)
    if len(course.models()) > 1:
        views["Against other KCs"] = partial(show_structure, editor, review)
    if has_questions:
        views["More ways to draft"] = partial(show_drafting, course, editor)
    shell.tabs(views)


def is_prepared(course: Course) -> bool:
    """Do every free step, and go on with the draft if it is the course's first."""
    job = background.ensure(course, "Reading the questions", Course.prepare_kcs)
    if job.running and all(model.origin == "human" for model in course.models()):
        st.stop()
    if job.state == "done" and (draft := course.first_draft()):
        shell.use_model(draft.name)
    return job.state == "done"


def show_map(editor: editing.Editor, kc: int | None) -> Atlas:
    atlas = editor.course.atlas()
    size, colour, search = st.columns([6, 2, 2])
    if editor.working.is_drafted:
        with size:
            show_slider(editor)
    colouring = colour.selectbox("Colour by", kc_map.colourings(editor, atlas), key="colour-by")
    words = search.text_input("Find questions", placeholder="Any words", icon=":material/search:")
    kc_map.show_map(editor, atlas, colouring, words, kc)
    if not atlas.is_umap:
        background.ensure(
            editor.course, "This is a first sketch. Arranging a clearer map", Course.lay_out_map
        )
    return atlas


def show_kcs(editor: editing.Editor, atlas: Atlas | None, table: pd.DataFrame, kc: int | None) -> None:
    order = table.index.tolist()
    listing, detail = st.columns([3, 2], gap="small")
    with listing:
        show_kc_list(editor, table, kc)
    with detail:
        if atlas is not None and (rows := kc_map.lassoed()):
            kc_map.show_selection(editor, atlas, rows)
        elif kc is not None:
            later = order[order.index(kc) + 1 :] + order[: order.index(kc)]
            following = next((one for one in later if not table.approved[one]), None)
            show_kc(editor, editor.course.review(editor.model), kc, table.questions[kc], following)


shell.run("kcs", body)
