"""KCluster's question files: one JSON object a line."""

import io
import json
from typing import Any

from kcdash.content.cells import plain
from kcdash.content.markup import FindMedia
from kcdash.domain.question import Question
from kcdash.errors import KcdashError


def is_question_file(head: bytes) -> bool:
    # Without its zero bytes, the start of a UTF-16 file reads the same.
    line = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").partition(b"\n")[0]
    return line.startswith(b"{") and b'"stem"' in line and b'"knowledge_components"' not in line


def read_questions(text: str, name: str, find_media: FindMedia) -> list[Question]:
    """`skillref` and `skill` are people's labels, so they are never read."""
    questions = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                questions.append(_question(json.loads(line), find_media))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise KcdashError(
                f'Line {number} of {name} is not a question: it must be JSON with an "id" and a '
                '"question" that has a "stem".'
            ) from None
    return questions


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
