"""Question tables: a row for each question, as an instructor fills it in."""

import re
from dataclasses import replace
from unicodedata import normalize

from kcdash.content.content import TABLE_COLUMNS
from kcdash.content.markup import FindMedia, Kind, read_cell, read_options, words
from kcdash.domain.question import Passage, Question
from kcdash.errors import KcdashError
from kcdash.importing.files.kc_columns import kc_columns, kc_names, split_lists
from kcdash.importing.files.tables import TableFile, header_key, read_small_table
from kcdash.importing.formats.log import near_twins
from kcdash.importing.formats.reader import QUESTION_CONTENT, Contents, Upload, table_reader
from kcdash.progress import Progress
from kcdash.words import count, shorten

# Both match a `header_key`.
_OPTION = re.compile(r"(?:option|opt|choice|answer|alternative)([a-z]|\d{1,2})")
_DISTRACTOR = re.compile(r"(?:distractor|(?:wrong|incorrect)(?:answer|option))([a-z]|\d{0,2})")
_NEXT_FILE = re.compile(r"\n|~~|\s*[;|]\s*(?!base64)")


def has_question_columns(table: TableFile) -> bool:
    places = _places(table)
    return places["Problem Name"] is not None and places["Question"] is not None


def first_cells(table: TableFile, heading: str) -> list[str]:
    """The first cells of one of `TABLE_COLUMNS`, under whichever of its names."""
    place = _places(table)[heading]
    return [] if place is None else table.first_cells[table.header[place]]


def other_columns(table: TableFile) -> list[str]:
    """The names of the columns that mean nothing in a question table."""
    used = {*_places(table).values(), *_option_columns(table).values(), *_distractor_columns(table)}
    used.update(column for columns in kc_columns(table.header).values() for column in columns)
    return [name for column, name in enumerate(table.header) if name and column not in used]


def _recognises(table: TableFile, upload: Upload) -> bool:
    has = {heading for heading, place in _places(table).items() if place is not None}
    for needed, other in (("Problem Name", "Question"), ("Question", "Problem Name")):
        if needed not in has and other in has and ("Options" in has or _option_columns(table)):
            raise KcdashError(f'{table.name} looks like a question table, but has no "{needed}" column.')
    return has_question_columns(table)


def _read(file: TableFile, upload: Upload, progress: Progress) -> Contents:
    rows, find_media = read_small_table(file).rows, upload.media_beside(file.source)
    places, lettered, distractors = _places(file), _option_columns(file), _distractor_columns(file)
    labels, notes = _labels(file, rows)
    questions = []
    for row, its_labels in zip(rows, labels, strict=True):
        cells = {heading: "" if place is None else row[place].strip() for heading, place in places.items()}
        options = {label: row[place].strip() for label, place in lettered.items() if row[place].strip()}
        cells["Answer"] = _spelled_out(cells["Answer"], options)
        wrong = [row[place].strip() for place in distractors if row[place].strip()]
        apart = [*options.values(), *([cells["Answer"], *wrong] if wrong else [])]
        questions.append(replace(_question(cells, apart, find_media), labels=its_labels))
    written = [question for question in questions if question.stem]
    named = [question for question in written if question.problem]
    if not named:
        raise KcdashError(f"No row of {file.name} has both a Problem Name and a Question.")
    skipped = {"Question": len(questions) - len(written), "Problem Name": len(written) - len(named)}
    for heading, number in skipped.items():
        if number:
            notes.append(f"{file.name} has {count(number, 'row')} with no {heading}, left out.")
    if unread := [name for name in other_columns(file) if any(file.first_cells[name])]:
        notes.append(f"{file.name} has columns that were not read: {shorten(', '.join(unread), 200)}.")
    return Contents(questions=named, notes=notes)


def _places(table: TableFile) -> dict[str, int | None]:
    return {heading: table.column(heading, *others) for heading, others in TABLE_COLUMNS.items()}


def _option_columns(table: TableFile) -> dict[str, int]:
    """The columns that hold one option each, by its label: `Option A`, `Choice 1`, or plain `A` and `B`."""
    keys = [header_key(name) for name in table.header]
    labelled = {
        found[1]: column
        for column, key in enumerate(keys)
        if (found := _OPTION.fullmatch(key)) and found[1] != "s"  # Options is a plural, not option S
    }
    if not labelled and {"a", "b"} <= set(keys):
        return {letter: keys.index(letter) for letter in "abcdefgh" if letter in keys}
    return {label: labelled[label] for label in sorted(labelled, key=lambda label: (len(label), label))}


def _distractor_columns(table: TableFile) -> list[int]:
    return [column for column, name in enumerate(table.header) if _DISTRACTOR.fullmatch(header_key(name))]


def _spelled_out(answer: str, options: dict[str, str]) -> str:
    """The text of the options that an answer such as `B` or `A, C` names. Any other answer stays as it is."""
    labels = re.findall(r"[^\s,;()]+", re.sub(r"^(option|choice)\s*", "", answer.casefold()))
    if answer in options.values() or not labels or not options.keys() >= set(labels):
        return answer
    return "; ".join(options[label] for label in labels)


def _labels(table: TableFile, rows: list[list[str]]) -> tuple[list[dict[str, tuple[str, ...]]], list[str]]:
    """Each row's KC names in each model, and notes on how they were read."""
    labels: list[dict[str, tuple[str, ...]]] = [{} for _ in rows]
    notes = []
    for model, columns in kc_columns(table.header).items():
        written = [
            kc_names([normalize("NFC", line) for place in columns for line in row[place].splitlines()])
            for row in rows
        ]
        tags, note = split_lists(written)
        if note:
            notes.append(f"{table.name}: {note}")
        notes += near_twins(table.name, "KCs", (name for names in tags for name in names))
        for row_labels, names in zip(labels, tags, strict=True):
            row_labels[model] = names
    return labels, notes


def _question(cells: dict[str, str], options_apart: list[str], find_media: FindMedia) -> Question:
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
        options=read_options(cells["Options"], find_media)
        + tuple(read_cell(option, find_media) for option in options_apart if option),
        answer=words(read_cell(cells["Answer"], find_media)),
        hint=words(read_cell(cells["Hint"], find_media)),
        feedback=words(read_cell(cells["Feedback"], find_media)),
    )


READER = table_reader(QUESTION_CONTENT, _recognises, _read)
