"""The raw-KC file: one JSON object a line, with a question's id and its knowledge components."""

import json
import re
from collections.abc import Sequence
from typing import Any

from kcdash.domain.question import RawKC
from kcdash.domain.raw_kc_record import FIELD, components
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.json_lines import for_each_object
from kcdash.importing.formats.reader import Reader

_OPENING = re.compile(r'[\s\[]*\{.*"knowledge_components"\s*:', re.DOTALL)


def read_raw_kcs(source: InputFile) -> dict[str, list[RawKC]] | None:
    """Each question id's raw KCs, or None if this is another kind of file."""
    if not _OPENING.match(source.beginning()):
        return None
    lines: dict[str, list[RawKC]] = {}

    def take(record: object) -> None:
        question, kcs = _line(record)
        if lines.setdefault(question, kcs) != kcs:
            raise ValueError(f"gives {question} other raw KCs than an earlier line")

    for_each_object(source, take)
    return lines


def format_line(question: str, kcs: Sequence[RawKC]) -> str:
    listed = [
        {"name": kc.name, "description": kc.description} | ({} if kc.topic is None else {"topic": kc.topic})
        for kc in kcs
    ]
    return json.dumps({"id": question, FIELD: listed}, ensure_ascii=False) + "\n"


def _line(record: Any) -> tuple[str, list[RawKC]]:
    listed = components(record)
    if not isinstance(record.get("id"), str | int):
        raise ValueError("has no id")
    question = str(record["id"]).strip()
    return question, [RawKC(question, *component) for component in listed]


READER = Reader(
    "raw KCs",
    lambda file, upload: bool(_OPENING.match(file.beginning())),
    lambda file, upload, progress: Contents(raw_kcs=read_raw_kcs(file) or {}),
)
