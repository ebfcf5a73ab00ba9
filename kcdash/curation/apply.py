"""Applying one edit to a KC model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import assert_never

from kcdash.curation import edits
from kcdash.domain.kc_model import KC, KCModel
from kcdash.errors import KcdashError
from kcdash.words import count

LONGEST_NAME = 200


def apply(model: KCModel, edit: edits.Edit, raw_kcs_of: Mapping[int, frozenset[int]]) -> tuple[KCModel, str]:
    """Give the edited copy of the model, and a sentence that describes the edit for the history.

    `raw_kcs_of` maps every item id of the course to the ids of its question's raw KCs.
    Raises KcdashError if the edit does not fit the model.
    """
    copy = _WorkingCopy(model, raw_kcs_of)
    summary = _apply_to(copy, edit)
    return replace(model, kcs=copy.kcs, tags=copy.tags).checked_since(model), summary


def _apply_to(copy: "_WorkingCopy", edit: edits.Edit) -> str:
    match edit:
        case edits.Rename(kc, name):
            before = copy.quoted(kc)
            copy.update(kc, name=copy.checked_name(name, own=kc))
            return f"Renamed {before} to {copy.quoted(kc)}"
        case edits.Describe(kc, description):
            copy.update(kc, description=description.strip())
            return f"Described {copy.quoted(kc)}"
        case edits.SetTopic(kc, topic):
            if topic is not None and topic not in copy.topics:
                raise KcdashError("That topic is not in this model.")
            copy.update(kc, topic=topic)
            folder = "no topic" if topic is None else f"“{copy.topics[topic].name}”"
            return f"Filed {copy.quoted(kc)} under {folder}"
        case edits.Approve(kc, approved):
            copy.kcs[kc] = replace(copy.kc(kc), approved=approved)
            return f"{'Approved' if approved else 'Withdrew approval of'} {copy.quoted(kc)}"
        case edits.Merge(kcs, name):
            if len(set(kcs)) < 2:
                raise KcdashError("Choose at least two KCs to merge.")
            target, *others = dict.fromkeys(kcs)
            merged = " and ".join(map(copy.quoted, others))
            for source in others:
                copy.move_items(copy.items_of(source), target, [source])
            if name:
                copy.update(target, name=copy.checked_name(name, own=target))
            return f"Merged {merged} into {copy.quoted(target)}"
        case edits.Split(kc, items, name):
            if not items or not set(items) < set(copy.items_of(kc)):
                raise KcdashError(f"To split {copy.quoted(kc)}, choose some of its items but not all.")
            target = copy.create(name)
            copy.update(target, topic=copy.kc(kc).topic)
            copy.move_items(items, target, [kc])
            return f"Split {count(len(items), 'item')} off {copy.quoted(kc)} as {copy.quoted(target)}"
        case edits.Delete(kc):
            summary = f"Deleted {copy.quoted(kc)}"
            copy.untag(copy.items_of(kc), kc)
            del copy.kcs[kc]
            return summary
        case edits.Create(name, description, items):
            kc = copy.create(name, description)
            copy.tag(items, kc)
            return f"Created {copy.quoted(kc)}" + (f" on {count(len(items), 'item')}" if items else "")
        case edits.Tag(items, kc):
            copy.tag(items, kc)
            return f"Added {copy.quoted(kc)} to {count(len(items), 'item')}"
        case edits.Untag(items, kc):
            copy.untag(items, kc)
            return f"Removed {copy.quoted(kc)} from {count(len(items), 'item')}"
        case edits.MoveItems(items, destination, origin):
            target = copy.existing_or_new(destination)
            held = {kc for item in items for kc in copy.tags.get(item, ())}
            copy.move_items(items, target, held if origin is None else [origin])
            return f"Moved {count(len(items), 'item')} to {copy.quoted(target)}"
        case edits.SetMainKC(items, destination):
            target = copy.existing_or_new(destination)
            copy.set_main_kc(items, target)
            return f"Moved {count(len(items), 'item')} to {copy.quoted(target)}"
        case edits.MoveRawKCs(raw_kcs, destination):
            target = copy.existing_or_new(destination)
            copy.move_raw_kcs(frozenset(raw_kcs), target)
            return f"Moved {count(len(raw_kcs), 'raw KC')} to {copy.quoted(target)}"
        case _:
            assert_never(edit)


class _WorkingCopy:
    """A model's KCs and tags while one edit changes them."""

    def __init__(self, model: KCModel, raw_kcs_of: Mapping[int, frozenset[int]]) -> None:
        self.kcs = dict(model.kcs)
        self.tags = dict(model.tags)
        self.topics = model.topics
        self.raw_kcs_of = raw_kcs_of

    def kc(self, kc: int) -> KC:
        if kc not in self.kcs:
            raise KcdashError("That KC is no longer in this model.")
        return self.kcs[kc]

    def quoted(self, kc: int) -> str:
        return f"“{self.kc(kc).name}”"

    def items_of(self, kc: int) -> list[int]:
        return [item for item, kcs in self.tags.items() if kc in kcs]

    def checked_name(self, wanted: str, *, own: int | None = None) -> str:
        """The name with its spaces tidied, if it is valid and no KC but `own` has it."""
        name = " ".join(wanted.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise KcdashError(f"A KC's name needs 1 to {LONGEST_NAME} characters, not {len(name)}.")
        if "~~" in name:
            raise KcdashError("A KC's name cannot hold ~~, which DataShop reads as a break between two KCs.")
        if any(kc.name == name for kc_id, kc in self.kcs.items() if kc_id != own):
            raise KcdashError(f"There is already a KC named “{name}”. Choose another name, or merge the two.")
        return name

    def update(self, kc: int, **fields: str | frozenset[int] | int | None) -> None:
        """Set fields of a KC, and mark it as edited."""
        self.kcs[kc] = KC(**{**vars(self.kc(kc)), **fields, "edited": True})

    def create(self, name: str, description: str = "") -> int:
        kc = max(self.kcs, default=-1) + 1
        self.kcs[kc] = KC(self.checked_name(name), description.strip(), edited=True)
        return kc

    def existing_or_new(self, target: int | str) -> int:
        return self.create(target) if isinstance(target, str) else target

    def tag(self, items: Collection[int], kc: int, *, replacing: Collection[int] = ()) -> None:
        """Add a KC to items. It takes the place of any that it replaces, so a main KC stays first."""
        self.update(kc)
        if self.topics and self.kc(kc).topic is None and not self.items_of(kc):
            self.update(kc, topic=self._commonest_topic(items))
        for item in items:
            if item not in self.raw_kcs_of and item not in self.tags:
                raise KcdashError(f"This course has no item {item}.")
            swapped = [kc if held in replacing else held for held in self.tags.get(item, ())]
            self.tags[item] = tuple(dict.fromkeys([*swapped, kc]))

    def untag(self, items: Collection[int], kc: int) -> None:
        for item in items:
            if rest := tuple(held for held in self.tags.pop(item, ()) if held != kc):
                self.tags[item] = rest
        self._release_raw_kcs(kc, items)

    def move_items(self, items: Collection[int], target: int, sources: Collection[int]) -> None:
        sources = [source for source in sources if source != target]
        self.tag(items, target, replacing=sources)
        for source in sources:
            self._gain_raw_kcs(target, self._release_raw_kcs(source, items))
            self._drop_if_empty(source, successor=target)

    def set_main_kc(self, items: Collection[int], target: int) -> None:
        by_main_kc = defaultdict(list)
        for item in items:
            by_main_kc[self.tags.get(item, ())[:1]].append(item)
        for main, group in by_main_kc.items():
            self.move_items(group, target, main)

    def move_raw_kcs(self, moved: frozenset[int], target: int) -> None:
        sources = {kc_id: kc for kc_id, kc in self.kcs.items() if kc_id != target and kc.raw_kcs & moved}
        items = [item for item, raw_kcs in self.raw_kcs_of.items() if raw_kcs & moved]
        if not items:
            raise KcdashError("None of those raw KCs belongs to an item of this course.")
        for item in items:
            # An item stays in a KC for as long as one of its other raw KCs does.
            own = self.raw_kcs_of[item]
            left = [kc_id for kc_id, kc in sources.items() if (held := kc.raw_kcs & own) and held <= moved]
            self.tag([item], target, replacing=left)
        self._gain_raw_kcs(target, moved)
        for kc_id, kc in sources.items():
            self.update(kc_id, raw_kcs=kc.raw_kcs - moved)
            self._drop_if_empty(kc_id, successor=target)

    def _commonest_topic(self, items: Collection[int]) -> int | None:
        topics = Counter(self.kcs[self.tags[item][0]].topic for item in items if item in self.tags)
        return next((topic for topic, _ in topics.most_common() if topic is not None), None)

    def _release_raw_kcs(self, kc: int, gone: Collection[int]) -> frozenset[int]:
        """Take out of a KC the raw KCs that it held only through items that have left it."""
        held = self.kc(kc).raw_kcs
        released = (held & self._raw_kcs_on(gone)) - self._raw_kcs_on(self.items_of(kc))
        self.update(kc, raw_kcs=held - released)
        return released

    def _raw_kcs_on(self, items: Collection[int]) -> frozenset[int]:
        return frozenset().union(*(self.raw_kcs_of.get(item, ()) for item in items))

    def _gain_raw_kcs(self, kc: int, raw_kcs: frozenset[int]) -> None:
        self.update(kc, raw_kcs=self.kc(kc).raw_kcs | raw_kcs)

    def _drop_if_empty(self, kc: int, *, successor: int) -> None:
        if not self.items_of(kc):
            self._gain_raw_kcs(successor, self.kcs.pop(kc).raw_kcs)
