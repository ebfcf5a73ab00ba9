"""The difference between two versions of a KC model, which is what undo and redo store."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from kcdash.domain.kc_model import KC, KCModel, Topic

T = TypeVar("T")

# The fields that say how a model was made, and that are stored as they are.
PLAIN_FIELDS = (
    "tuned",
    "shaped",
    "from_question_table",
    "from_objectives",
    "named_by",
    "chosen_by",
    "recipe",
)
_WHOLE = (*PLAIN_FIELDS, "topics", "seen_items", "unchecked_items")


@dataclass(frozen=True)
class Patch:
    """The entries to set in a model. None removes one."""

    kcs: Mapping[int, KC | None]
    tags: Mapping[int, tuple[int, ...] | None]
    tuned: bool
    recipe: Mapping[str, Any]
    shaped: bool
    topics: Mapping[int, Topic]
    seen_items: frozenset[int]
    from_question_table: bool
    unchecked_items: frozenset[int]
    from_objectives: bool
    named_by: str
    chosen_by: str

    @classmethod
    def between(cls, start: KCModel, end: KCModel) -> "Patch":
        return cls(
            _differences(start.kcs, end.kcs),
            _differences(start.tags, end.tags),
            **{name: getattr(end, name) for name in _WHOLE},
        )

    def applied_to(self, model: KCModel) -> KCModel:
        kcs, tags = _updated(model.kcs, self.kcs), _updated(model.tags, self.tags)
        return replace(model, kcs=kcs, tags=tags, **{name: getattr(self, name) for name in _WHOLE})


def _differences(start: Mapping[int, T], end: Mapping[int, T]) -> dict[int, T | None]:
    return {key: end.get(key) for key in start.keys() | end.keys() if start.get(key) != end.get(key)}


def _updated(entries: Mapping[int, T], changes: Mapping[int, T | None]) -> dict[int, T]:
    merged = {**entries, **changes}
    return {key: value for key in sorted(merged) if (value := merged[key]) is not None}
