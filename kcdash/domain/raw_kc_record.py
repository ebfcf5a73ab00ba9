"""Raw KCs as JSON, the same in a file's line and in a language model's reply."""

import re
from typing import Any

FIELD = "knowledge_components"
_UNPRINTABLE = re.compile("[\x00-\x20\ud800-\udfff]+")


def components(record: Any) -> list[tuple[str, ...]]:
    """Each raw KC's name and description, and then its topic if it has one."""
    listed = record.get(FIELD) if isinstance(record, dict) else None
    if not isinstance(listed, list):
        raise ValueError(f"has no list called {FIELD}")
    return [_component(entry) for entry in listed]


def _component(entry: Any) -> tuple[str, ...]:
    name = one_line(entry.get("name")) if isinstance(entry, dict) else ""
    if not name:
        raise ValueError("has a knowledge component without a name")
    topic = [one_line(entry["topic"])] if isinstance(entry.get("topic"), str) else []
    return name, one_line(entry.get("description")) or name, *topic


def one_line(value: Any) -> str:
    """A model's text without line breaks or unprintable characters. Empty for anything but text."""
    # Small models copy the dots of the format that they are shown.
    return _UNPRINTABLE.sub(" ", value).strip() if isinstance(value, str) and value != "..." else ""
