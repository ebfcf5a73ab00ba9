"""KCluster's question files: one JSON object a line."""

from typing import Any

from kcdash.content.cells import plain
from kcdash.content.markup import FindMedia
from kcdash.domain.question import Question
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.json_lines import for_each_object
from kcdash.importing.formats.reader import QUESTION_CONTENT, Reader, Upload
from kcdash.progress import Progress


def _recognises(file: InputFile, upload: Upload) -> bool:
    text = file.beginning()
    return text.lstrip("[ \t\r\n").startswith("{") and '"stem"' in text


def _read(file: InputFile, upload: Upload, progress: Progress) -> Contents:
    """`skillref` and `skill` are people's labels, so they are never read."""
    contents, find_media = Contents(), upload.media_beside(file)

    def take(record: Any) -> None:
        try:
            contents.questions.append(_question(record, find_media))
        except (KeyError, TypeError, AttributeError):
            raise ValueError(
                'is not a question: it needs an "id" and a "question" that has a "stem", with a "label" and '
                'a "text" in each choice'
            ) from None

    for_each_object(file, take)
    return contents


def _question(record: dict[str, Any], find_media: FindMedia) -> Question:
    choices = [
        (str(choice["label"]), "" if choice["text"] is None else str(choice["text"]))
        for choice in record["question"].get("choices") or ()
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
