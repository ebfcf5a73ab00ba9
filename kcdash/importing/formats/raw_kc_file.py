"""The raw-KC file: one JSON object a line, with a question's id and its knowledge components."""

import json
import re
from collections.abc import Sequence
from typing import Any

from kcdash.domain.question import RawKC
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.json_lines import for_each_object
from kcdash.importing.formats.reader import Reader

FIELD = "knowledge_components"
_OPENING = re.compile(r'[\s\[]*\{.*"knowledge_components"\s*:', re.DOTALL)
_UNPRINTABLE = re.compile("[\x00-\x20\ud800-\udfff]+")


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


def components(record: Any) -> list[tuple[str, str]]:
    """The names and descriptions in a line or in a language model's reply."""
    listed = record.get(FIELD) if isinstance(record, dict) else None
    if not isinstance(listed, list):
        raise ValueError(f"has no list called {FIELD}")
    return [name_and_description(entry) for entry in listed]


def name_and_description(entry: Any) -> tuple[str, str]:
    name = _one_line(entry.get("name")) if isinstance(entry, dict) else ""
    if not name:
        raise ValueError("has a knowledge component without a name")
    return name, _one_line(entry.get("description")) or name


def format_line(question: str, kcs: Sequence[RawKC]) -> str:
    listed = [{"name": kc.name, "description": kc.description} for kc in kcs]
    return json.dumps({"id": question, FIELD: listed}, ensure_ascii=False) + "\n"


def _line(record: Any) -> tuple[str, list[RawKC]]:
    listed = components(record)
    if not isinstance(record.get("id"), str | int):
        raise ValueError("has no id")
    question = str(record["id"]).strip()
    return question, [RawKC(question, *component) for component in listed]


def _one_line(value: Any) -> str:
    # Small models copy the dots of the format that they are shown.
    return _UNPRINTABLE.sub(" ", value).strip() if isinstance(value, str) and value != "..." else ""


READER = Reader(
    "raw KCs",
    lambda file, upload: bool(_OPENING.match(file.beginning())),
    lambda file, upload, progress: Contents(raw_kcs=read_raw_kcs(file) or {}),
)
