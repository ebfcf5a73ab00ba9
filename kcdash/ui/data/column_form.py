"""The form in which a user confirms a table's columns, for either of its two shapes."""

from collections.abc import Mapping

import streamlit as st

from kcdash.importing.formats.column_roles import REQUIRED
from kcdash.importing.formats.quizzes.column_choice import WIDE_REQUIRED, ColumnsNeeded
from kcdash.importing.formats.quizzes.mark_columns import HIGHEST, SEPARATOR
from kcdash.ui.text import literal

Columns = dict[str, str | None]
ROLES = {
    "student": "Who answered",
    "question": "Which question",
    "correct": "Whether it was right",
    "marks": "The questions' marks",
    "out_of": "Points out of",
    "time": "When",
    "skill": "Its skill",
    "step": "Which part of it",
    "attempt": "Which attempt",
    "quiz": "Which quiz",
    "text": "The question's text",
    "answer": "The option chosen",
}
_USUAL, _RARE = (
    ("student", "question", "correct", "out_of", "time", "skill"),
    ("step", "attempt", "quiz", "text", "answer"),
)
_NO_COLUMN = ""
_OUT_OF = {_NO_COLUMN: "No column", HIGHEST: "The question's highest mark", "100": "100 (percentages)"}


def show_preview(table: ColumnsNeeded) -> None:
    """The first rows, and what the suggested columns make of the whole table."""
    st.dataframe(table.preview, hide_index=True)
    if table.reading:
        st.markdown("With the suggested columns, its questions have this many answers:")
        st.dataframe(list(table.reading), hide_index=True, height="auto" if len(table.reading) < 7 else 250)
        for note in table.notes:
            st.caption(literal(note))


def choose_columns(table: ColumnsNeeded) -> Columns | None:
    """A tab for each shape, the likelier first. Returns the columns once either is confirmed."""
    shapes = [("A row for each answer", _long), ("A column for each question", _wide)]
    shapes = shapes[::-1] if table.is_wide else shapes
    chosen = None
    tabs = st.tabs([label for label, _ in shapes])
    for tab, (_, form), suggested in zip(tabs, shapes, (table.suggested, table.other_shape), strict=True):
        with tab:
            label = "Import with these columns" if suggested is table.suggested else "Import it this way"
            chosen = form(table, suggested, label) or chosen
    return chosen


def _long(table: ColumnsNeeded, suggested: Mapping[str, str], label: str) -> Columns | None:
    chosen: Columns = {}
    for place, role in zip(st.columns(3) + st.columns(3), _USUAL, strict=True):
        with place:
            chosen[role] = _select(table, role, suggested, "long")
    with st.expander("More columns", expanded=any(role in suggested for role in _RARE)):
        for place, role in zip(st.columns(3) + st.columns(3), _RARE, strict=False):
            with place:
                chosen[role] = _select(table, role, suggested, "long")
    return _confirmed(chosen, REQUIRED, label)


def _wide(table: ColumnsNeeded, suggested: Mapping[str, str], label: str) -> Columns | None:
    names = st.multiselect(ROLES["marks"], table.header, [name for name in table.marks if name])
    chosen: Columns = {"marks": suggested.get("marks") if names == table.marks else SEPARATOR.join(names)}
    first, second, third = st.columns(3)
    with first:
        chosen["student"] = _select(table, "student", suggested, "wide", "Whose marks")
    with second:
        chosen["time"] = _select(table, "time", suggested, "wide", "Time of the attempt")
    maximum = third.number_input(
        "Full marks, where the table does not say", 0.0, value=None, placeholder="The question's highest mark"
    )
    chosen["out_of"] = f"{maximum:g}" if maximum else None
    return _confirmed(chosen, WIDE_REQUIRED, label)


def _select(
    table: ColumnsNeeded, role: str, suggested: Mapping[str, str], shape: str, label: str = ""
) -> str | None:
    labels = _OUT_OF if role == "out_of" else {} if role in REQUIRED else {_NO_COLUMN: "No column"}
    column = suggested.get(role, _NO_COLUMN)
    options = list(dict.fromkeys([*labels, *table.header, *filter(None, [column])]))
    return st.selectbox(
        (label or ROLES[role]) + ("" if role in REQUIRED else " (optional)"),
        options,
        options.index(column) if column in options else None,
        format_func=lambda name: labels.get(name, name),
        key=f"{shape}-{role}-{table.file}-{column}",
        accept_new_options=role == "out_of",
        help="A column, or type a number." if role == "out_of" else None,
    )


def _confirmed(chosen: Columns, required: tuple[str, ...], label: str) -> Columns | None:
    if not st.form_submit_button(label, type="primary"):
        return None
    if missing := [role for role in required if not chosen[role]]:
        st.error(f"Choose a column for “{ROLES[missing[0]]}”.", icon=":material/error:")
        return None
    return chosen
