"""The one type for human, generated, edited and baseline KC models."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from kcdash.digest import digest

Origin = Literal["human", "generated", "edited", "baseline"]


@dataclass(frozen=True)
class KC:
    name: str
    description: str = ""
    raw_kcs: frozenset[int] = frozenset()  # RawKC ids; empty for a person's label
    approved: bool = False
    edited: bool = False

    @property
    def kept(self) -> bool:
        """Whether the instructor's work on it must survive a new clustering."""
        return self.approved or self.edited


@dataclass(frozen=True)
class KCModel:
    name: str
    origin: Origin
    kcs: Mapping[int, KC]  # by stable id; names are unique
    tags: Mapping[int, tuple[int, ...]]  # item id to KC ids, the main one first; never an empty tuple
    parent: str | None = None
    tuned: bool = False  # edited while watching the score
    recipe: Mapping[str, Any] = field(default_factory=dict)  # how it was made, for people to read
    topics: frozenset[int] = frozenset()  # the ids of broad KCs over the finer ones, deleted or not
    seen_items: frozenset[int] = frozenset()  # those that it was made for, with a KC or without
    candidates: str | None = None  # if k was chosen on responses: the key of the models it was chosen from
    from_question_table: bool = False  # so it follows the questions' links

    @classmethod
    def from_labels(
        cls, name: str, labels: Mapping[int, Iterable[str]], origin: Origin = "human"
    ) -> "KCModel":
        """Build a model from each item's KC names."""
        ids: dict[str, int] = {}
        tags = {
            item: tuple(ids.setdefault(label, len(ids)) for label in dict.fromkeys(names))
            for item, names in sorted(labels.items())
        }
        kcs = {kc_id: KC(label) for label, kc_id in ids.items()}
        return cls(name, origin, kcs, {item: kc_ids for item, kc_ids in tags.items() if kc_ids})

    def labels(self) -> dict[int, tuple[str, ...]]:
        return {item: tuple(self.kcs[kc].name for kc in kcs) for item, kcs in self.tags.items()}

    @cached_property
    def items_of(self) -> Mapping[int, tuple[int, ...]]:
        """Each KC's items. A KC may have none."""
        members: dict[int, list[int]] = {kc: [] for kc in self.kcs}
        for item, kcs in sorted(self.tags.items()):
            for kc in kcs:
                members[kc].append(item)
        return {kc: tuple(items) for kc, items in members.items()}

    @cached_property
    def digest(self) -> str:
        """Equal for models that group items alike, so a renamed model keeps its scores."""
        return digest(sorted(items for items in self.items_of.values() if items))
