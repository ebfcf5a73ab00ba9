"""KCluster's question files: one JSON object a line."""

import io
import json
from typing import Any

from kcdash.content.cells import plain
from kcdash.content.markup import FindMedia
from kcdash.domain.question import Question
from kcdash.errors import KcdashError
from kcdash.files.input_file import MAX_QUESTION_FILE_MB, InputFile
from kcdash.formats.contents import Contents
from kcdash.formats.reader import QUESTION_CONTENT, Reader, Upload
from kcdash.progress import Progress


def _recognises(file: InputFile, upload: Upload) -> bool:
    line = file.beginning().lstrip().partition("\n")[0]
    return line.startswith("{") and '"stem"' in line


def _read(file: InputFile, upload: Upload, progress: Progress) -> Contents:
    """`skillref` and `skill` are people's labels, so they are never read."""
    text, find_media = file.read_text(MAX_QUESTION_FILE_MB), upload.media_beside(file)
    questions = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                questions.append(_question(json.loads(line), find_media))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise KcdashError(
                f'Line {number} of {file.name} is not a question: it must be JSON with an "id" and a '
                '"question" that has a "stem".'
            ) from None
    return Contents(questions=questions)


def _question(record: dict[str, Any], find_media: FindMedia) -> Question:
    choices = [
        (str(choice["label"]), str(choice["text"])) for choice in record["question"].get("choices") or ()
    ]
    pictures = tuple(part for link in _listed(record, "images") for part in find_media("image", link, ""))
    key = str(record.get("answerKey") or "")
    return Question(
        str(record["id"]),
        plain(record["question"]["stem"]) + pictures,
        options=tuple(plain(text) for _, text in choices),
        answer=dict(choices).get(key, key),
        step_names=tuple(_listed(record, "ds-step-name") or _listed(record, "step-name")),
    )


def _listed(record: dict[str, Any], key: str) -> list[str]:
    value = record.get(key) or []
    return [value] if isinstance(value, str) else [entry.strip() for entry in value]


READER = Reader(QUESTION_CONTENT, _recognises, _read)
