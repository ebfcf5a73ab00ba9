"""Files with a JSON object a line: raw KCs by question id, and KCluster's questions."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from kcdash.content.markup import FindMedia, plain
from kcdash.domain.question import Question, RawKC
from kcdash.domain.raw_kc_record import FIELD, components
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import MAX_QUESTION_FILE_MB, InputFile
from kcdash.importing.formats.reader import QUESTION_CONTENT, Contents, Reader, Upload
from kcdash.progress import Progress

_NEXT_OBJECT = re.compile(r"[^\s,\[\]]")

_RAW_KCS = re.compile(r'[\s\[]*\{.*"knowledge_components"\s*:', re.DOTALL)


def _for_each_object(file: InputFile, take: Callable[[object], None]) -> None:
    """Hand each object to `take`, whose `ValueError` says what is wrong with it, as in "has no id"."""
    text, decoder = file.read_text(MAX_QUESTION_FILE_MB), json.JSONDecoder()
    end = 0
    while opening := _NEXT_OBJECT.search(text, end):
        try:
            record, end = decoder.raw_decode(text, opening.start())
            take(record)
        except (ValueError, RecursionError) as error:
            fault = error if type(error) is ValueError else "is not complete, valid JSON"
            number = len(text[: opening.end()].splitlines())
            raise KcdashError(f"Line {number} of {file.name} {fault}.") from None


def read_raw_kcs(source: InputFile) -> dict[str, list[RawKC]] | None:
    """Each question id's raw KCs, or None if this is another kind of file."""
    if not _RAW_KCS.match(source.beginning()):
        return None
    lines: dict[str, list[RawKC]] = {}

    def take(record: object) -> None:
        question, kcs = _raw_kc_line(record)
        if lines.setdefault(question, kcs) != kcs:
            raise ValueError(f"gives {question} other raw KCs than an earlier line")

    _for_each_object(source, take)
    return lines


def format_line(question: str, kcs: Sequence[RawKC]) -> str:
    listed = [
        {"name": kc.name, "description": kc.description} | ({} if kc.topic is None else {"topic": kc.topic})
        for kc in kcs
    ]
    return json.dumps({"id": question, FIELD: listed}, ensure_ascii=False) + "\n"


def _raw_kc_line(record: Any) -> tuple[str, list[RawKC]]:
    listed = components(record)
    if not isinstance(record.get("id"), str | int):
        raise ValueError("has no id")
    question = str(record["id"]).strip()
    return question, [RawKC(question, *component) for component in listed]


RAW_KC_READER = Reader(
    "raw KCs",
    lambda file, upload: bool(_RAW_KCS.match(file.beginning())),
    lambda file, upload, progress: Contents(raw_kcs=read_raw_kcs(file) or {}),
)


def _is_kcluster(file: InputFile, upload: Upload) -> bool:
    text = file.beginning()
    return text.lstrip("[ \t\r\n").startswith("{") and '"stem"' in text


def _read_kcluster(file: InputFile, upload: Upload, progress: Progress) -> Contents:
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

    _for_each_object(file, take)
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


KCLUSTER_READER = Reader(QUESTION_CONTENT, _is_kcluster, _read_kcluster)
