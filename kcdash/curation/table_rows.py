"""Reading an edited `table` export as the KC model that it stands for.

The table has no ids, so an item is known again by its step's names, and a KC by its name, its items or its
description.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from kcdash.domain.kc_model import KCModel
from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.kc_columns import kc_names
from kcdash.importing.files.tables import TableFile, read_small_table
from kcdash.importing.formats.kc_table import COLUMNS
from kcdash.words import count, shorten

RENAMED_OVERLAP = 0.5  # the share of their joint items from which a lost name and a new one are one KC
Key = tuple[str, ...]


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


def read_table_rows(
    source: InputFile, model: KCModel, steps: Mapping[int, Step]
) -> tuple[list[TableRow], list[str]]:
    """The rows, and notes on those left out. A row that may be a damaged one of the model's is refused."""
    file = TableFile(source)
    columns = [file.column(name) for name in COLUMNS]
    if missing := [name for name in ("Problem Name", "KC") if file.column(name) is None]:
        raise KcdashError(
            f"{source.name} has no column headed {missing[0]}. Start from the model's own table."
        )
    finder, own_names = _ItemFinder(steps), {kc.name for kc in model.kcs.values()}
    rows, unknown, written = [], [], []
    for cells in read_small_table(file).rows:
        hierarchy, problem, step, kc, description = (
            "" if at is None else cells[at].strip() for at in columns
        )
        item = finder.find(Step.from_text(hierarchy, problem, step))
        if item is None:
            unknown += [_title(Step(hierarchy, problem, step)) or kc] if kc else []
            continue
        written += [problem, step]
        names = (kc,) if kc in own_names else kc_names([kc])
        is_described = columns[-1] is not None and len(names) == 1
        rows += [TableRow(item, name, description if is_described else None) for name in names or [""]]
    if not rows:
        raise KcdashError(f"No row of {source.name} names a step of this course.")
    listed = {row.item for row in rows}
    absent = [steps[item] for item in model.tags if item in steps and item not in listed]
    if unknown and absent:
        raise KcdashError(
            f"{source.name} has {count(len(unknown), 'row')} for no step of this course, such as "
            f"“{unknown[0]}”, and no row for “{_title(absent[0])}”. A spreadsheet can turn a name into a "
            "date: correct those rows, or delete them."
        )
    if all(text == as_resaved(text) for text in written):
        _refuse_rounded_names(source.name, absent, {_resaved_key(steps[item]) for item in listed})
    return rows, [f"Left out: {count(len(unknown), 'row')} for no step of this course."] if unknown else []


class _ItemFinder:
    """Finds the one item with a step's names: as written, as respelled, or without the hierarchy."""

    def __init__(self, steps: Mapping[int, Step]) -> None:
        self._items: dict[tuple[int, Key], list[int]] = defaultdict(list)
        for item, step in steps.items():
            for key in enumerate(self._keys(step)):
                self._items[key].append(item)

    def find(self, step: Step) -> int | None:
        found = (self._items.get(key, []) for key in enumerate(self._keys(step)))
        return next((items[0] for items in found if len(items) == 1), None)

    @staticmethod
    def _keys(step: Step) -> tuple[Key, ...]:
        resaved = _resaved_key(step)
        return step[:3], step.key, resaved, resaved[1:]


def _title(step: Step) -> str:
    return f"{step.problem} {step.step}".strip()


def _resaved_key(step: Step) -> Key:
    return tuple(map(as_resaved, step.key))


def _refuse_rounded_names(file: str, absent: list[Step], listed: set[Key]) -> None:
    """Where problem 1.10 has become 1.1, its rows would pass for those of the real 1.1."""
    for step in absent:
        if _resaved_key(step) in listed and _resaved_key(step) != step.key:
            raise KcdashError(
                f"{file} cannot tell “{_title(step)}” from another step, because the spreadsheet "
                "read their names as numbers. Open the table with those columns as text, and edit it again."
            )
