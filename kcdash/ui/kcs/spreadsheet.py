"""Editing a model in a spreadsheet: the table to download, and what the edited one changes."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.curation.edited_table import EditedTable
from kcdash.output import plain_file_name
from kcdash.ui.actions import guarded, plain_errors
from kcdash.ui.text import literal
from kcdash.ui.widgets import editing
from kcdash.ui.widgets.single_upload import read_upload


def show_spreadsheet(editor: editing.Editor) -> None:
    course, name = editor.course, editor.model.name
    outward, inward = st.columns(2, gap="medium")
    with outward:
        st.markdown("**1. Edit the table**")
        st.caption(
            "It has a row for each question and KC. Retype a KC in one row to retag that question, or in "
            "all its rows to rename it. Add or delete rows to add or remove tags. Change a description in "
            "one row."
        )
        st.download_button(
            "Download the table",
            partial(_table, course, name),
            plain_file_name(f"{name}.csv"),
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
            disabled=not editor.model.tags,
        )
    with inward:
        st.markdown("**2. Bring it back**")
        upload = st.file_uploader(
            "The edited table, as CSV or a workbook. You will see its changes before they are made.",
            key=f"edited-table-{editing.changes()}",
        )
    if upload is not None:
        with plain_errors():
            if edited := read_upload(
                upload, lambda path, named: editor.working.edited_table(path, encoding=named)
            ):
                _show_changes(edited, name)


def _table(course: Course, model: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="kcdash-") as folder:
        course.exports.write(model, "table", path := Path(folder, "table.csv"))
        return path.read_bytes()


def _show_changes(edited: EditedTable, model: str) -> None:
    for note in edited.notes:
        st.caption(literal(note))
    if not edited.changes:
        st.info(f"This table is the same as “{literal(model)}”, so there is nothing to apply.")
        return
    top, table = st.container(horizontal=True, vertical_alignment="center"), pd.DataFrame(edited.changes)
    ticks = st.data_editor(
        table[["kc", "kind", "detail"]].assign(make=True),
        column_order=["make", "kc", "kind", "detail"],
        column_config={"make": "Make it", "kc": "KC", "kind": "Change", "detail": "Question or text"},
        disabled=["kc", "kind", "detail"],
        hide_index=True,
        key=f"table-changes-{hash(tuple(edited.changes))}",
    ).make
    apply = partial(
        edited.apply, leave_out=[one for one, made in zip(edited.changes, ticks, strict=True) if not made]
    )
    top.button("Apply the ticked changes", on_click=guarded(editing.change), args=(apply,))
    top.markdown(f"**{literal(edited.summary)}.** Untick any to leave it out. One Undo takes them all back.")
