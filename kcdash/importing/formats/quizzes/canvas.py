"""Canvas's Student Analysis of a Classic Quiz. Its headers are translated, so it is known by its shape."""

import html
import re
from dataclasses import replace

from kcdash.content.text_matching import places
from kcdash.domain.quiz import QuizQuestion
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import looks_like_date
from kcdash.importing.formats.column_roles import mostly
from kcdash.importing.formats.quizzes.layout import Group, QuizLayout
from kcdash.importing.formats.quizzes.marks import number
from kcdash.importing.formats.quizzes.results import read_results, title_of
from kcdash.importing.formats.reader import table_reader

_QUESTION = re.compile(r"(\d+):(?:\s+(.*))?", re.DOTALL)
# Before the time: a section's name and id, and with `sis_id` one more. Named students add two to four.
_MOST_BEFORE_TIME_IF_ANONYMOUS = 3


def _groups(table: TableFile) -> list[Group]:
    """A column headed `<id>: <text>` holds the answers, and the next, headed by the maximum, the points."""
    groups: list[Group] = []
    for column, (heading, points) in enumerate(zip(table.header, table.header[1:], strict=False)):
        if found := _QUESTION.fullmatch(heading):
            text = html.unescape(found[2] or "").replace("\xa0", " ").strip()
            question = QuizQuestion(f"Q. {len(groups) + 1}", id=found[1], text=text)
            groups.append(Group(question, marks=[column + 1], out_of=number(points) or 0, answer=column))
    return groups


def _with_places(groups: list[Group], title: str) -> list[Group]:
    asked = [group.question for group in groups if isinstance(group.question, QuizQuestion)]
    found = places(title, [question.text for question in asked])
    return [
        replace(group, question=replace(question, place=place))
        for group, question, place in zip(groups, asked, found, strict=True)
    ]


def _layout(table: TableFile) -> QuizLayout:
    groups = _with_places(_groups(table), title_of(table.name))
    leading = [column for column in range(groups[0].marks[0] - 1) if table.header[column]]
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


READER = table_reader(
    "Canvas quiz results",
    lambda table, upload: any(group.out_of for group in _groups(table)),
    lambda table, upload, progress: read_results(table, _layout(table)),
)
