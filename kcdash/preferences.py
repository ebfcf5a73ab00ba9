"""Choices made on this computer. They are kept out of courses, since a course may come from anyone."""

import json
import uuid
from pathlib import Path
from typing import Any

from kcdash.locations import courses_folder


def load(name: str, default: Any = None) -> Any:
    return _load_all().get(name, default)


def save(name: str, value: Any) -> None:
    draft = _path().with_suffix(f".{uuid.uuid4().hex}")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_text(json.dumps({**_load_all(), name: value}, indent=1), encoding="utf-8")
    draft.replace(_path())


def _load_all() -> dict[str, Any]:
    try:
        return json.loads(_path().read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _path() -> Path:
    return courses_folder() / "preferences.json"
