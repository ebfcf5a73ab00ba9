"""What a table of items and KC names changes in the KC model that it was exported from.

The table has no ids, so a KC is known again by its name, its items or its description.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.words import shorten

RENAMED_OVERLAP = 0.5  # the share of their joint items from which a lost name and a new one are one KC


class TableRow(NamedTuple):
    item: int
    kc: str  # empty if the item has none
    description: str | None  # None if the table has no such column


class TableModel(NamedTuple):
    """The table as a model, by KC name."""

    labels: dict[int, tuple[str, ...]]  # for every item of the course, the main KC first
    ids: dict[str, int]  # of the KCs that the model has already, under this name or another
    descriptions: dict[str, str]


def as_resaved(text: str) -> str:
    """Equal for texts that differ only as a spreadsheet would make them: 007 and 7, true and TRUE."""
    plain = _plain(text)
    if re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", plain):
        return f"{float(plain.replace(',', '.')):.15g}"
    return plain.upper() if plain.upper() in ("TRUE", "FALSE") else plain


def read_rows(model: KCModel, rows: Sequence[TableRow], items: Collection[int]) -> TableModel:
    """`items` are the course's, in the export's order. One that has no row has no KC."""
    rows = _in_own_spelling(model, _with_lost_characters(model, [row for row in rows if row.kc]))
    members: dict[str, set[int]] = defaultdict(set)
    names_of: dict[int, list[str]] = {item: [] for item in items}
    for item, name, _ in rows:
        if item not in members[name]:
            members[name].add(item)
            names_of[item].append(name)
    ids = _known_kcs(model, members, rows, items)
    place = {item: number for number, item in enumerate(items)}
    places = [place[row.item] for row in rows]
    if places != sorted(places):  # the rows were sorted, so their order no longer says which KC is main
        names_of = {
            item: _in_old_order(names, model.tags.get(item, ()), ids) for item, names in names_of.items()
        }
    return TableModel(
        {item: tuple(names) for item, names in names_of.items()}, ids, _described(model, rows, ids)
    )


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _with_lost_characters(model: KCModel, rows: list[TableRow]) -> list[TableRow]:
    """Saved as ANSI, a table has "?" for each character such as "Σ". This puts them back."""

    def restored(text: str, originals: Sequence[str]) -> str:
        if "?" not in text or text in originals:
            return text
        same = re.compile(r"[^\x00-\x3e\x40-\x7f]".join(map(re.escape, text.split("?"))))
        return next(filter(same.fullmatch, originals), text)

    def mended(row: TableRow) -> TableRow:
        # The item's own KCs come first, since two names may have lost all that told them apart.
        kcs = [*(model.kcs[kc] for kc in model.tags.get(row.item, ())), *model.kcs.values()]
        description = row.description and restored(row.description, [kc.description for kc in kcs])
        return row._replace(kc=restored(row.kc, [kc.name for kc in kcs]), description=description)

    return [mended(row) if "?" in f"{row.kc}{row.description}" else row for row in rows]


def _in_own_spelling(model: KCModel, rows: list[TableRow]) -> list[TableRow]:
    """Of two KCs that a spreadsheet spells alike, such as 1.1 and 1.10, a row means the one its item had."""
    alike = defaultdict(list)
    for kc_id, kc in model.kcs.items():
        alike[as_resaved(kc.name)].append(kc_id)
    spellings = Counter(map(as_resaved, {row.kc for row in rows}))
    spelled, taken = [], set()
    for row in rows:
        options = alike.get(as_resaved(row.kc), [])
        if spellings[as_resaved(row.kc)] > 1:  # the table tells them apart, so it was not respelled
            options = [kc for kc in options if _plain(model.kcs[kc].name) == _plain(row.kc)]
        if row.kc != as_resaved(row.kc):
            options = [kc for kc in options if model.kcs[kc].name == row.kc] or options
        had = [kc for kc in model.tags.get(row.item, ()) if kc in options and (row.item, kc) not in taken]
        had.sort(key=lambda kc: as_resaved(model.kcs[kc].description) != as_resaved(row.description or ""))
        exact = [kc for kc in options if model.kcs[kc].name == row.kc]
        if found := had or exact or options:
            taken.add((row.item, found[0]))
        spelled.append(row._replace(kc=model.kcs[found[0]].name if found else " ".join(row.kc.split())))
    return spelled


def _known_kcs(
    model: KCModel, members: dict[str, set[int]], rows: list[TableRow], items: Collection[int]
) -> dict[str, int]:
    """Pair names with KCs, the surest first. The same items outrank the same name, which allows swaps."""
    held = {kc: {item for item in its if item in items} for kc, its in model.items_of.items()}
    by_name = {kc.name: kc_id for kc_id, kc in model.kcs.items()}
    described = {(row.kc, as_resaved(row.description)) for row in rows if row.description}
    pairs = []
    for name, its in members.items():
        shared = Counter(kc for item in its for kc in model.tags.get(item, ()))
        for kc in {*shared, *([by_name[name]] if name in by_name else [])}:
            overlap = shared[kc] / len(its | held[kc])
            same_name = model.kcs[kc].name == name
            same_description = (name, as_resaved(model.kcs[kc].description)) in described
            if same_name or overlap >= RENAMED_OVERLAP or same_description:
                # A KC without items was never in the table, so no other KC can have taken its name.
                is_certain = overlap == 1 or not held[kc]
                pairs.append(((is_certain, same_name, overlap, same_description, -kc), name, kc))
    ids: dict[str, int] = {}
    paired = set()
    for _, name, kc in sorted(pairs, reverse=True):
        if name not in ids and kc not in paired:
            ids[name] = kc
            paired.add(kc)
    return ids


def _in_old_order(names: list[str], before: tuple[int, ...], ids: dict[str, int]) -> list[str]:
    """KCs that stay keep their places, and new ones take those of the KCs that left."""
    staying = {ids[name]: name for name in names if ids.get(name) in before}
    arriving = iter(sorted(set(names) - set(staying.values())))
    placed = [staying.get(kc) or next(arriving, "") for kc in before]
    return [name for name in (*placed, *arriving) if name]


def _described(model: KCModel, rows: list[TableRow], ids: dict[str, int]) -> dict[str, str]:
    """A description that is changed in any one of a KC's rows is changed for the KC."""

    tags = {(row.item, ids.get(row.kc)) for row in rows}
    old_texts = {kc_id: as_resaved(kc.description) for kc_id, kc in model.kcs.items()}

    def is_retagged(row: TableRow) -> bool:
        return ids.get(row.kc) not in model.tags.get(row.item, ())

    staying = (as_resaved(row.description or "") for row in rows if not is_retagged(row))
    in_use = {"", *old_texts.values(), *staying}

    def is_left_over(row: TableRow, text: str) -> bool:
        """A row that is given another KC usually still carries the description of its old one."""
        if is_retagged(row):
            return text in in_use
        lost = (kc for kc in model.tags[row.item] if (row.item, kc) not in tags)
        return bool(text) and any(text == old_texts[kc] for kc in lost)

    given: dict[str, dict[str, str]] = {row.kc: {} for row in rows}
    for row in rows:
        if row.description is not None and not is_left_over(row, text := as_resaved(row.description)):
            given[row.kc].setdefault(text, row.description.strip())
    descriptions = {}
    for name, texts in given.items():
        old = model.kcs[ids[name]].description if name in ids else ""
        new = [text for key, text in texts.items() if text and key != as_resaved(old)]
        if len(new) > 1:
            raise KcdashError(
                f"The table gives “{name}” different new descriptions: “{shorten(new[0], 60)}” and "
                f"“{shorten(new[1], 60)}”. Keep one of them."
            )
        is_cleared = list(texts) == [""]
        descriptions[name] = new[0] if new else "" if is_cleared else old
    return descriptions
