"""Choices made on this computer. They are kept out of courses, since a course may come from anyone."""

import json
from pathlib import Path
from typing import Any

from kcdash.locations import courses_folder
from kcdash.output import replacing


def load(name: str, default: Any = None) -> Any:
    return _load_all().get(name, default)


def save(name: str, value: Any) -> None:
    with replacing(_path()) as draft:
        draft.write_text(json.dumps({**_load_all(), name: value}, indent=1), encoding="utf-8")


def _load_all() -> dict[str, Any]:
    try:
        return json.loads(_path().read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _path() -> Path:
    return courses_folder() / "preferences.json"
