"""The one type for human, generated, edited and baseline KC models."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from typing import Any, Literal

from kcdash.digest import digest

Origin = Literal["human", "generated", "edited", "baseline"]


@dataclass(frozen=True)
class Topic:
    """A folder of related KCs. It tags no item and earns no score."""

    name: str
    description: str = ""


@dataclass(frozen=True)
class KC:
    name: str
    description: str = ""
    raw_kcs: frozenset[int] = frozenset()  # RawKC ids; empty for a person's label
    approved: bool = False
    edited: bool = False
    topic: int | None = None  # a key of `KCModel.topics`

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
    tuned: bool = False  # every student's outcomes shaped it, as format 1 allowed
    recipe: Mapping[str, Any] = field(default_factory=dict)  # how it was made, for people to read
    shaped: bool = False  # the drafting students' outcomes shaped it, so only the test students judge it
    topics: Mapping[int, Topic] = field(default_factory=dict)  # by id; one may hold no KC after edits
    seen_items: frozenset[int] = frozenset()  # those that it was made for, with a KC or without
    from_question_table: bool = False  # so it follows the questions' links
    unchecked_items: frozenset[int] = frozenset()  # their KC is only proposed, so an answer may change it
    from_objectives: bool = False  # its KCs began as the instructor's list
    named_by: str = ""  # the language model that has named its KCs
    chosen_by: str = ""  # the language model that has tagged questions with its KCs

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
        """Each item's KC names, the main one first."""
        return {item: tuple(self.kcs[kc].name for kc in kcs) for item, kcs in self.tags.items()}

    def checked_since(self, before: "KCModel") -> "KCModel":
        """After a person's edit: an item counts as checked once they have retagged it or approved its KC."""
        approved = {
            kc for kc, now in self.kcs.items() if now.approved and not before.kcs.get(kc, now).approved
        }

        def is_checked(item: int) -> bool:
            now, then = self.tags.get(item, ()), before.tags.get(item, ())
            only_lost_its_kc = not now and self.kcs.keys().isdisjoint(then)
            return (now != then and not only_lost_its_kc) or not approved.isdisjoint(now)

        return replace(self, unchecked_items=frozenset(filterfalse(is_checked, self.unchecked_items)))

    def topic_of_item(self, item: int) -> int | None:
        """The topic of the first of the item's KCs that has one."""
        topics = (self.kcs[kc].topic for kc in self.tags.get(item, ()))
        return next((topic for topic in topics if topic is not None), None)

    def topics_as_model(self) -> "KCModel":
        """A KC model of its own, in which each item has its topic as its one KC."""
        tags = {item: (topic,) for item in self.tags if (topic := self.topic_of_item(item)) is not None}
        used = sorted({topic for (topic,) in tags.values()})
        kcs = {topic: KC(self.topics[topic].name, self.topics[topic].description) for topic in used}
        return KCModel(
            f"{self.name} topics", "generated", kcs, tags, self.name, self.tuned, shaped=self.shaped
        )

    @cached_property
    def items_of(self) -> Mapping[int, tuple[int, ...]]:
        """Each KC's items. A KC may have none."""
        members: dict[int, list[int]] = {kc: [] for kc in self.kcs}
        for item, kcs in sorted(self.tags.items()):
            for kc in kcs:
                members[kc].append(item)
        return {kc: tuple(items) for kc, items in members.items()}

    @cached_property
    def trivial(self) -> bool:
        """Like the two models that DataShop adds to every course: one KC in all, or one for each item."""
        sizes = [len(items) for items in self.items_of.values() if items]
        return len(sizes) <= 1 or max(sizes) == 1

    @cached_property
    def digest(self) -> str:
        """Equal for models that group items alike, whatever their names."""
        return digest(sorted(items for items in self.items_of.values() if items))
