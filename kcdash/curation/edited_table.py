"""A model's `table` export, taken back into that model after it was edited in a spreadsheet."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kcdash.content.titles import item_titles
from kcdash.curation import edits
from kcdash.curation.studio import Studio, with_edits
from kcdash.curation.table_rows import TableModel, read_rows, read_table_rows
from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.importing.files.uploads import single_file
from kcdash.store import items
from kcdash.store.database import Store
from kcdash.words import count, listed

# Each kind of change, with what it counts and how a summary says it.
KINDS = {
    "Renamed": ("KC", "renamed"),
    "Described": ("description", "changed"),
    "New KC": ("KC", "created"),
    "Deleted KC": ("KC", "deleted"),
    "Added to": ("tag", "added"),
    "Removed from": ("tag", "removed"),
    "Now main KC of": ("main KC", "changed"),
}


class Change(NamedTuple):
    kind: str  # a key of KINDS
    kc: str  # its name after the change
    detail: str  # the old name, the description, or the item
    kc_id: int
    item: int | None = None


class EditedTable:
    """`changes` lists what the file would change, and `model` is the result. Only `apply` saves it."""

    def __init__(self, store: Store, studio: Studio, path: Path, encoding: str | None = None) -> None:
        self._studio, self._file = studio, path.name
        before, steps = self._studio.model, items.steps(store)
        rows, self.notes = read_table_rows(single_file(path, encoding), before, steps)
        self.model = _edited(store, before, read_rows(before, rows, steps))
        titles = {
            item: title if title.startswith(steps[item].problem) else f"{steps[item].problem}: {title}"
            for item, title in item_titles(store).title.items()
        }
        order = list(KINDS)
        self.changes = sorted(
            _changes(before, self.model, titles), key=lambda change: order.index(change.kind)
        )

    @property
    def summary(self) -> str:
        """Such as "2 KCs renamed and 1 tag added"."""
        return _summary(self.changes)

    def apply(self, *, leave_out: Collection[Change] = ()) -> KCModel:
        """Save the changes as one step of the history. Refused if the model has changed meanwhile."""
        before, made = self._studio.model, [change for change in self.changes if change not in leave_out]
        if not made:
            return before
        model = _without(before, self.model, leave_out)
        return self._studio.save_edited(model, f"{self._file}: {_summary(made)}")


def _summary(changes: Sequence[Change]) -> str:
    counts = Counter(change.kind for change in changes)
    parts = [f"{count(number, KINDS[kind][0])} {KINDS[kind][1]}" for kind, number in counts.items()]
    return listed(parts) if parts else "no change"


def _without(before: KCModel, after: KCModel, changes: Collection[Change]) -> KCModel:
    """The edited model with some of its changes taken back."""
    kcs, tags = dict(after.kcs), {item: list(held) for item, held in after.tags.items()}
    for kind, _, _, kc, item in changes:
        if kind in ("Deleted KC", "Removed from"):
            kcs.setdefault(kc, before.kcs[kc])
        if kind == "Renamed":
            kcs[kc] = replace(kcs[kc], name=before.kcs[kc].name)
        elif kind == "Described":
            kcs[kc] = replace(kcs[kc], description=before.kcs[kc].description)
        elif kind == "New KC":
            del kcs[kc]
        elif item is not None and kind == "Added to":
            tags[item].remove(kc)
        elif item is not None and kind == "Removed from":
            tags.setdefault(item, []).insert(before.tags[item].index(kc), kc)
        elif item is not None:
            tags[item].sort(key=lambda held: held != before.tags[item][0])
    if twice := [name for name, uses in Counter(kc.name for kc in kcs.values()).items() if uses > 1]:
        raise KcdashError(
            f"Without those changes, two KCs would be named “{twice[0]}”. Leave out both or neither."
        )
    kept = {item: tuple(kc for kc in held if kc in kcs) for item, held in sorted(tags.items())}
    return replace(
        after, kcs=dict(sorted(kcs.items())), tags={item: held for item, held in kept.items() if held}
    )


def _edited(store: Store, before: KCModel, table: TableModel) -> KCModel:
    """Made with the usual edits, which check names and hand raw KCs on with their items."""
    renamed = {kc: name for name, kc in table.ids.items() if before.kcs[kc].name != name}
    exported = {kc for item in table.labels for kc in before.tags.get(item, ())}
    deleted = exported - set(table.ids.values())
    # Their old names are set free first, since another KC may take one.
    unnamed = {kc: replace(before.kcs[kc], name=f"\0{kc}") for kc in (*renamed, *deleted)}
    naming: list[edits.Edit] = [edits.Rename(kc, name) for kc, name in renamed.items()]
    for name, description in table.descriptions.items():
        if name not in table.ids:
            naming.append(edits.Create(name, description))
        elif description != before.kcs[table.ids[name]].description:
            naming.append(edits.Describe(table.ids[name], description))
    model, _ = with_edits(store, replace(before, kcs={**before.kcs, **unnamed}), naming)

    ids = {kc.name: kc_id for kc_id, kc in model.kcs.items()}
    wanted = {item: tuple(ids[name] for name in names) for item, names in table.labels.items()}
    model, _ = with_edits(store, model, _retagging(before, wanted))
    model, _ = with_edits(store, model, [edits.Delete(kc) for kc in deleted if kc in model.kcs])
    tags = {item: kcs for item, kcs in sorted({**model.tags, **wanted}.items()) if kcs}
    return replace(model, tags=tags, unchecked_items=before.unchecked_items).checked_since(before)


def _retagging(before: KCModel, wanted: Mapping[int, tuple[int, ...]]) -> list[edits.Edit]:
    """Tags are added first, so that no KC is empty, and therefore dropped, on the way."""
    added, moved, removed = defaultdict(list), defaultdict(list), defaultdict(list)
    for item, kcs in wanted.items():
        had = before.tags.get(item, ())
        gained = [kc for kc in kcs if kc not in had]
        for kc in gained:
            added[kc].append(item)
        for kc in (kc for kc in had if kc not in kcs):
            if gained:
                moved[kc, gained[0]].append(item)
            else:
                removed[kc].append(item)
    return [
        *(edits.Tag(tuple(its), kc) for kc, its in added.items()),
        *(edits.Untag(tuple(its), kc) for kc, its in removed.items()),
        *(edits.MoveItems(tuple(its), target, source) for (source, target), its in moved.items()),
    ]


def _changes(before: KCModel, after: KCModel, titles: Mapping[int, str]) -> Iterator[Change]:
    for kc_id, kc in after.kcs.items():
        if (old := before.kcs.get(kc_id)) is None:
            yield Change("New KC", kc.name, kc.description, kc_id)
            continue
        if old.name != kc.name:
            yield Change("Renamed", kc.name, f"was {old.name}", kc_id)
        if old.description != kc.description:
            yield Change("Described", kc.name, kc.description or "(no description)", kc_id)
    yield from (
        Change("Deleted KC", kc.name, "", kc_id) for kc_id, kc in before.kcs.items() if kc_id not in after.kcs
    )
    kcs = {**before.kcs, **after.kcs}
    for item, title in titles.items():
        had, has = before.tags.get(item, ()), after.tags.get(item, ())
        yield from (Change("Added to", kcs[kc].name, title, kc, item) for kc in has if kc not in had)
        yield from (Change("Removed from", kcs[kc].name, title, kc, item) for kc in had if kc not in has)
        if has and has[0] in had[1:] and had[0] in has:
            yield Change("Now main KC of", kcs[has[0]].name, title, has[0], item)
