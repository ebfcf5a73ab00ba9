"""Question tables: a row for each question, as an instructor fills it in."""

import re

from kcdash.content.cells import read_cell, read_options
from kcdash.content.markup import FindMedia, words
from kcdash.content.media import Kind
from kcdash.domain.question import Passage, Question
from kcdash.errors import KcdashError
from kcdash.files.kc_columns import kc_columns, kc_names
from kcdash.files.tables import TableFile, read_small_table
from kcdash.formats.contents import Contents
from kcdash.formats.reader import QUESTION_CONTENT, Upload, table_reader
from kcdash.progress import Progress
from kcdash.words import count

# Each column with the other headings that people give it.
COLUMNS = {
    "Problem Name": ("Problem",),
    "Step Name": ("Step",),
    "Question": ("Question Text", "Questions"),
    "Options": ("Choices",),
    "Answer": ("Correct Answer",),
    "Hint": ("Hints",),
    "Feedback": (),
    "Image": ("Images",),
    "Audio": (),
}
_NEXT_FILE = re.compile(r"\n|~~|\s*[;|]\s*(?!base64)")


def _recognises(table: TableFile, upload: Upload) -> bool:
    has = {heading for heading, others in COLUMNS.items() if table.column(heading, *others) is not None}
    for needed, other in (("Problem Name", "Question"), ("Question", "Problem Name")):
        if needed not in has and {other, "Options"} <= has:
            raise KcdashError(f'{table.name} looks like a question table, but has no "{needed}" column.')
    return {"Problem Name", "Question"} <= has


def _read(file: TableFile, upload: Upload, progress: Progress) -> Contents:
    table, name, find_media = read_small_table(file), file.name, upload.media_beside(file.source)
    places = {heading: table.column(heading, *others) for heading, others in COLUMNS.items()}
    models = kc_columns(table.header)
    questions = []
    for row in table.rows:
        cells = {heading: "" if place is None else row[place].strip() for heading, place in places.items()}
        labels = {
            model: kc_names([line for place in columns for line in row[place].splitlines()])
            for model, columns in models.items()
        }
        questions.append(_question(cells, labels, find_media))
    written = [question for question in questions if question.stem]
    named = [question for question in written if question.problem]
    if not named:
        raise KcdashError(f"No row of {name} has both a Problem Name and a Question.")
    skipped = {"Question": len(questions) - len(written), "Problem Name": len(written) - len(named)}
    notes = [
        f"{name} has {count(rows, 'row')} with no {heading}, left out."
        for heading, rows in skipped.items()
        if rows
    ]
    return Contents(questions=named, notes=notes)


def _question(cells: dict[str, str], labels: dict[str, tuple[str, ...]], find_media: FindMedia) -> Question:
    def files(kind: Kind, cell: str) -> Passage:
        if cell.startswith("<"):
            return read_cell(cell, find_media)
        links = filter(None, map(str.strip, _NEXT_FILE.split(cell)))
        return tuple(part for link in links for part in find_media(kind, link, ""))

    problem, step = cells["Problem Name"], cells["Step Name"]
    return Question(
        f"{problem}/{step}" if step else problem,
        read_cell(cells["Question"], find_media)
        + files("image", cells["Image"])
        + files("audio", cells["Audio"]),
        problem,
        step,
        options=read_options(cells["Options"], find_media),
        answer=words(read_cell(cells["Answer"], find_media)),
        hint=words(read_cell(cells["Hint"], find_media)),
        feedback=words(read_cell(cells["Feedback"], find_media)),
        labels=labels,
    )


READER = table_reader(QUESTION_CONTENT, _recognises, _read)
