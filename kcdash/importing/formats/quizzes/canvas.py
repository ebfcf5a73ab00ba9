"""Canvas's Student Analysis. That of a Classic Quiz has translated headers, so it is known by its shape."""

import html
import re
from dataclasses import replace
from functools import partial

from kcdash.content.matching import places
from kcdash.domain.quiz import QuizQuestion
from kcdash.domain.source import Names
from kcdash.importing.files.tables import TableFile, header_key
from kcdash.importing.files.values import looks_like_date, number
from kcdash.importing.formats.column_roles import mostly
from kcdash.importing.formats.quizzes.results import read_results, title_of
from kcdash.importing.formats.quizzes.sheet import Group, QuizLayout
from kcdash.importing.formats.reader import Contents, Upload, table_reader
from kcdash.progress import Progress

_IS_CHOICE = {"choice": True, "truefalse": True, "multianswer": True, "essay": False, "fileupload": False}
_QUESTION = re.compile(r"(\d+):(?:\s+(.*))?", re.DOTALL)
# Before the time: a section's name and id, and with `sis_id` one more. Named students add two to four.
_MOST_BEFORE_TIME_IF_ANONYMOUS = 3


def _classic_groups(table: TableFile) -> list[Group]:
    """A column headed `<id>: <text>` holds the answers, and the next, headed by the maximum, the points."""
    found = [(at, asked) for at, name in enumerate(table.header[:-1]) if (asked := _QUESTION.fullmatch(name))]
    questions = _questions(table, [asked[2] or "" for _, asked in found])
    return [
        Group(
            replace(question, id=asked[1]),
            marks=[at + 1],
            out_of=number(table.header[at + 1]) or 0,
            answer=at,
        )
        for (at, asked), question in zip(found, questions, strict=True)
    ]


def _new_columns(table: TableFile) -> list[int]:
    """The first of each question's five: its id, its type, the answer under its text, points and status."""
    keys = list(map(header_key, table.header))
    return [at for at in range(len(keys) - 3) if (keys[at], keys[at + 3]) == ("itemid", "earnedpoints")]


def _read_new(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    columns = _new_columns(table)
    questions = _questions(table, [table.header[at + 2] for at in columns])
    groups = [
        Group(partial(_new_question, question), [at, at + 1], [at + 3], answer=at + 2)
        for at, question in zip(columns, questions, strict=True)
    ]
    return read_results(table, _layout(table, groups, columns[0]))


def _new_question(question: QuizQuestion, cells: Names) -> QuizQuestion | None:
    item, kind = cells
    return replace(question, id=item, is_choice=_IS_CHOICE.get(header_key(kind))) if item else None


def _questions(table: TableFile, headings: list[str]) -> list[QuizQuestion]:
    texts = [html.unescape(heading).replace("\xa0", " ").strip() for heading in headings]
    placed = zip(texts, places(title_of(table.name), texts), strict=True)
    return [QuizQuestion(f"Q. {n}", text=text, place=place) for n, (text, place) in enumerate(placed, 1)]


def _layout(table: TableFile, groups: list[Group], first_question: int) -> QuizLayout:
    leading = [column for column in range(first_question) if table.header[column]]
    time, attempt = table.column("submitted"), table.column("attempt")
    person = {
        "name": table.column("name"),
        "id": table.column("id"),
        "institution_id": table.column("sis_id"),
    }
    if time is None:
        dated = (at for at in leading[-2:] if mostly(table.first_cells[table.header[at]], looks_like_date))
        time = next(dated, None)
    if time in leading and attempt is None and time != leading[-1]:
        attempt = leading[-1]
    if time in leading and leading.index(time) > _MOST_BEFORE_TIME_IF_ANONYMOUS:
        person |= {
            field: at for field, at in zip(("name", "id"), leading, strict=False) if person[field] is None
        }
    return QuizLayout(
        "Canvas",
        {field: [column] for field, column in person.items() if column is not None},
        groups,
        time=[] if time is None else [time],
        attempt=attempt,
        anonymous_rows=True,
        zero_until_marked=True,
    )


def _read_classic(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    groups = _classic_groups(table)
    return read_results(table, _layout(table, groups, groups[0].marks[0] - 1))


CLASSIC_READER = table_reader(
    "Canvas quiz results",
    lambda table, upload: any(one.out_of for one in _classic_groups(table)),
    _read_classic,
)
NEW_READER = table_reader(
    "Canvas New Quizzes results", lambda table, upload: bool(_new_columns(table)), _read_new
)
