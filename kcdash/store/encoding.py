"""Stored results as bytes. Nothing is pickled, so opening a colleague's course runs none of their code.

A result is made of JSON values, tuples, NumPy arrays, and the dataclasses and named tuples of the maths.
"""

import io
import json
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any

from kcdash.errors import KcdashError

_RECORD_PACKAGES = ("kcdash.domain.", "kcdash.drafting.", "kcdash.evaluation.")


def encode(result: object) -> bytes:
    import numpy as np

    arrays: dict[str, Any] = {}

    def tree(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        if names := _field_names(type(value)):
            kind = type(value)
            return {
                "record": [kind.__module__, kind.__name__, {one: tree(getattr(value, one)) for one in names}]
            }
        if isinstance(value, dict):
            return {"dict": [[tree(key), tree(entry)] for key, entry in value.items()]}
        if isinstance(value, tuple | list):
            return {"tuple" if isinstance(value, tuple) else "list": [tree(entry) for entry in value]}
        return value.item() if isinstance(value, np.generic) else value

    buffer = io.BytesIO()
    buffer.write(json.dumps(tree(result)).encode() + b"\n")
    if arrays:
        np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def decode(data: bytes) -> Any:
    import numpy as np

    head, _, body = data.partition(b"\n")
    arrays = np.load(io.BytesIO(body)) if body else {}

    def value(tree: Any) -> Any:
        match tree:
            case {"array": name}:
                return arrays[name]
            case {"record": [module, name, members]}:
                return _record_type(module, name)(**{one: value(member) for one, member in members.items()})
            case {"dict": pairs}:
                return {value(key): value(entry) for key, entry in pairs}
            case {"tuple": entries}:
                return tuple(map(value, entries))
            case {"list": entries}:
                return list(map(value, entries))
        return tree

    return value(json.loads(head))


def _field_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)] if is_dataclass(kind) else getattr(kind, "_fields", [])


def _record_type(module: str, name: str) -> Any:
    kind = getattr(import_module(module), name) if module.startswith(_RECORD_PACKAGES) else None
    if not _field_names(kind) or kind is None or kind.__module__ != module:
        raise KcdashError("This course holds a result that kcdash did not write, so it may be damaged.")
    return kind
