"""Content hashes, under which slow or paid results are stored."""

import hashlib
import json
from dataclasses import fields, is_dataclass
from typing import Any
from weakref import WeakKeyDictionary

_known: WeakKeyDictionary[object, str] = WeakKeyDictionary()


def digest(*parts: object) -> str:
    """Hash any mix of bytes and JSON values, alike in every process and every version of kcdash."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else json.dumps(part, sort_keys=True).encode()
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()[:32]


def fingerprint(value: object) -> str:
    """Hash all there is to a value made of JSON values, sets, NumPy arrays, dataclasses and functions."""
    return digest(json.dumps(value, default=_as_json).encode())


def _as_json(value: Any) -> object:
    if is_dataclass(value):
        if type(value).__eq__ is not object.__eq__:
            return _fields_of(value)
        # Those that compare by identity are the large, frozen ones, such as a course's responses.
        if value not in _known:
            _known[value] = fingerprint(_fields_of(value))
        return _known[value]
    if hasattr(value, "tobytes") and not value.dtype.hasobject:
        return value.item() if not value.shape else [value.dtype.str, value.shape, digest(value.tobytes())]
    if isinstance(value, set | frozenset):
        return sorted(value)
    if hasattr(value, "__code__") and not value.__closure__ and not hasattr(value, "__self__"):
        return [value.__module__, value.__qualname__, value.__code__.co_firstlineno]
    raise TypeError(f"{value!r} may hold inputs that a hash cannot see. Pass those as plain values.")


def _fields_of(record: Any) -> list[object]:
    return [type(record).__name__, *(getattr(record, field.name) for field in fields(record))]
