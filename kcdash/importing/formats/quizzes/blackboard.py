"""Blackboard's downloaded results: by user, or by question and user."""

import re
from functools import partial

from kcdash.content.markup import read_cell, words
from kcdash.domain.question import Part
from kcdash.domain.quiz import QuizQuestion
from kcdash.domain.source import Names
from kcdash.importing.files.tables import TableFile, header_key
from kcdash.importing.formats.quizzes.attempts import person_columns
from kcdash.importing.formats.quizzes.results import read_results
from kcdash.importing.formats.quizzes.sheet import Group, QuizLayout
from kcdash.importing.formats.reader import table_reader

_AUTO_SCORE = re.compile(r"autoscore(\d*)")


def _question(number: str, cells: Names) -> QuizQuestion | None:
    """Its text is its identity. The id only counts the questions in the order that this student saw them."""
    place, markup = cells
    text = words(read_cell(markup, lambda kind, link, alt: (Part("text", alt),) if alt else ()))
    slot = number or "".join(filter(str.isdigit, place))
    return QuizQuestion(f"Q. {slot}", text=text) if text or slot else None


def _groups(table: TableFile) -> list[Group]:
    groups = []
    for column, heading in enumerate(table.header):
        if found := _AUTO_SCORE.fullmatch(header_key(heading)):
            names = ("Question ID", "Question", "Answer", "Possible Points", "Manual Score")
            place, text, answer, out_of, manual = (table.column(name + found[1]) for name in names)
            if out_of is not None and manual is not None:
                describe = partial(_question, found[1])
                groups.append(Group(describe, [place, text], [manual, column], None, out_of, answer))
    return groups


def _layout(table: TableFile) -> QuizLayout:
    person = person_columns(table)
    return QuizLayout(
        "Blackboard",
        person,
        _groups(table),
        row_is_attempt=table.column("Auto Score") is None,
        no_answer=frozenset(["<Unanswered>"]),
        anonymous_rows=not person,
    )


READER = table_reader(
    "Blackboard test results",
    lambda table, upload: bool(_groups(table)),
    lambda table, upload, progress: read_results(table, _layout(table)),
)
