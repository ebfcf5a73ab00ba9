"""From the files that a user gave to what each of them holds."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from kcdash.domain.question import Question
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.text import checked_encoding
from kcdash.importing.files.uploads import unpack
from kcdash.importing.formats.banks import check_usable
from kcdash.importing.formats.column_roles import REQUIRED
from kcdash.importing.formats.quizzes.column_choice import ask_for_columns
from kcdash.importing.formats.reader import PLAIN_TABLE, QUESTION_CONTENT, Contents, Reader, Upload
from kcdash.importing.formats.readers import READERS
from kcdash.progress import Progress, portion, silent
from kcdash.words import count

NAMES_SHOWN = 3

Versions = dict[str, tuple[Question, Contents]]  # by digest: the question, and the first file to give it


def read_files(
    paths: Sequence[Path],
    *,
    columns: Mapping[str, str | None] | None = None,
    encoding: str | Mapping[str, str] | None = None,
    as_questions: bool = False,
    progress: Progress = silent,
) -> list[Contents]:
    """One record for each path, in the same order. Raises `KcdashError` if any path is of no use.

    `columns` confirms a table of responses or marks. It maps roles to column names, or to None for no column.
    The other roles take the suggested ones. Without it, such a table raises `ColumnsNeeded`. So does one that
    could also hold questions, unless `columns` names its student column or `as_questions` is set.

    `encoding` is that of the text files that are not Unicode: one for all, or one for each file name. Without
    it, a file whose encoding is unclear raises `EncodingNeeded`.
    """
    records = [Contents(path.name) for path in paths]
    with unpack(paths, portion(progress, 0, 0.1)) as unpacked:
        progress(0.1, "Looking at the files")
        files = [_with_encoding(file, encoding) for file in unpacked]
        upload = Upload(files, columns, as_questions)
        readers = _recognise(upload)
        for file, reader in readers.items():
            records[file.given].add_kind(reader.kind)
        needed = _without_overlaps(readers, upload, records)
        # Responses take longest, so any other fault shows before the wait.
        small = {file: reader for file, reader in needed.items() if reader.merit is None}
        large = {file: reader for file, reader in needed.items() if reader.merit is not None}
        halfway = 0.25 if large else 1
        found = _read(small, upload, portion(progress, 0.1, halfway))
        for file in upload.media.used:
            records[file.given].add_kind(QUESTION_CONTENT)
        used = {*readers, *upload.media.used}
        has_questions = any(contents.questions for contents in found.values())
        _check_leftovers([file for file in files if file not in used], upload, records, has_questions)
        found |= _read(large, upload, portion(progress, halfway, 1))
    settle_versions([(readers[file].question_rank, contents) for file, contents in found.items()])
    for file, contents in found.items():
        records[file.given].extend(contents)
    for path, record in zip(paths, records, strict=True):
        _attach_media(record, upload.media.stored)
        if record.columns:
            with path.open("rb") as stream:
                record.digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return records


def _with_encoding(file: InputFile, encoding: str | Mapping[str, str] | None) -> InputFile:
    stated = encoding.get(file.name) if isinstance(encoding, Mapping) else encoding
    return replace(file, stated_encoding=checked_encoding(stated)) if stated else file


def _recognise(upload: Upload) -> dict[InputFile, Reader]:
    found = {}
    for file in upload.files:
        if reader := next((reader for reader in READERS if reader.recognises(file, upload)), None):
            found[file] = reader
    return found


def _without_overlaps(
    readers: Mapping[InputFile, Reader], upload: Upload, records: Sequence[Contents]
) -> dict[InputFile, Reader]:
    """DataShop's exports and samples repeat each other, so only those of the best kind are read."""
    merits = {file: reader.merit(file, upload) for file, reader in readers.items() if reader.merit}
    best = max(merits, key=merits.__getitem__, default=None)
    needed = dict(readers)
    for file, merit in merits.items():
        # A plain table repeats no export, but one in a zip may be an exercise's data.
        if best and merit < merits[best] and (merit > PLAIN_TABLE or file.archive):
            del needed[file]
            records[file.given].notes.append(
                f"{file.name} was not needed, since {best.name} gives the responses."
            )
    return needed


def _read(
    readers: Mapping[InputFile, Reader], upload: Upload, progress: Progress
) -> dict[InputFile, Contents]:
    found = {}
    for number, (file, reader) in enumerate(readers.items()):
        its_progress = portion(progress, number / len(readers), (number + 1) / len(readers))
        its_progress(0, f"Reading {file.name}")
        earlier_notes = len(upload.media.notes)
        found[file] = reader.read(file, upload, its_progress)
        found[file].notes += upload.media.notes[earlier_notes:]
    return found


def _attach_media(record: Contents, stored: Mapping[str, bytes]) -> None:
    parts = [part for question in record.questions for part in question.parts()]
    record.media |= {part.media: stored[part.media] for part in parts if part.media and part.media in stored}
    if missing := {part.source for part in parts if part.missing}:
        record.notes.append(f"Questions show {count(len(missing), 'media file')} that the upload lacks.")


def _check_leftovers(
    unused: Sequence[InputFile], upload: Upload, records: Sequence[Contents], has_questions: bool
) -> None:
    """A file that the user chose must be of use. Spare media and other files in a useful zip need not be."""
    for file in unused:
        if file.archive is None or not records[file.given].kinds:
            check_usable(file)
    for file in sorted(unused, key=lambda file: -file.size):
        beside_useful = file.archive is not None and (bool(records[file.given].kinds) or has_questions)
        if not beside_useful and not (has_questions and _is_media(file)):
            raise _refusal(file, upload)
    if spare := [file for file in unused if not _is_paperwork(file)]:
        names = ", ".join(file.name for file in spare[:NAMES_SHOWN])
        more = f" and {len(spare) - NAMES_SHOWN:,} more" if len(spare) > NAMES_SHOWN else ""
        records[spare[0].given].notes.append(f"Not used: {names}{more}.")


def _is_media(file: InputFile) -> bool:
    return file.is_binary or file.name.lower().endswith(".svg")


def _is_paperwork(file: InputFile) -> bool:
    """What DataShop adds to its zips."""
    return PurePosixPath(file.name).stem.upper() in ("README", "TERMS")


def _refusal(file: InputFile, upload: Upload) -> KcdashError:
    """Why a file that no reader recognised cannot be used."""
    if _is_media(file) and not file.is_workbook:
        return KcdashError(f"{file.name} is not a table, and no question in this upload shows it as media.")
    table = upload.table(file)
    if table is not None and not any(table.header):
        return KcdashError(f"{file.name} is empty.")
    if table is not None and table.head.startswith("KC Model Values"):
        return KcdashError(f"{file.name} holds DataShop's fitted values for a model, not responses or steps.")
    if table is not None and re.search(r'^\s*\{\s*"', table.head, re.MULTILINE):
        return KcdashError(f"{file.name} has other text before its first line of JSON. Remove that text.")
    if table is not None and len(table.header) >= len(REQUIRED) and table.preview:
        return ask_for_columns(table, upload)
    return KcdashError(f"{file.name} holds no results, questions or KCs in a form that kcdash knows.")


def settle_versions(files: Sequence[tuple[int, Contents]]) -> None:
    """Rewrite the files' questions so that no id occurs twice. Each file comes with its reader's rank.

    The highest rank takes an id. Within it, equal questions become one, and different ones are numbered.
    """
    by_id: dict[str, Versions] = {}
    for rank in sorted({rank for rank, _ in files}):
        by_id |= _versions([file for its_rank, file in files if its_rank == rank])
    for _, file in files:
        file.questions = []
    for versions in by_id.values():
        for number, (question, file) in enumerate(versions.values(), 1):
            numbered = question if number == 1 else replace(question, id=f"{question.id} (version {number})")
            file.questions.append(numbered)
    if clashes := [versions for versions in by_id.values() if len(versions) > 1]:
        question, file = next(iter(clashes[0].values()))
        file.notes.append(
            f"Different questions go by one name in {count(len(clashes), 'case')}, such as {question.id}. "
            "Link their items by hand."
        )


def _versions(files: Sequence[Contents]) -> dict[str, Versions]:
    """The differing questions under each id. Repeats, such as a row for each KC, pool their labels."""
    by_id: dict[str, Versions] = defaultdict(dict)
    for file in files:
        for question in file.questions:
            first, first_file = by_id[question.id].setdefault(question.digest, (question, file))
            if first is not question:
                labels = {
                    model: tuple(dict.fromkeys(first.labels.get(model, ()) + question.labels.get(model, ())))
                    for model in {**first.labels, **question.labels}
                }
                by_id[question.id][question.digest] = replace(first, labels=labels), first_file
    return by_id
