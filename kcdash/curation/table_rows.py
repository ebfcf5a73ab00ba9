"""The rows of an edited `table` export, each matched to its item."""

from collections import defaultdict
from collections.abc import Mapping

from kcdash.curation.table_changes import TableRow, as_resaved
from kcdash.domain.kc_model import KCModel
from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.kc_columns import kc_names
from kcdash.importing.files.tables import TableFile, read_small_table
from kcdash.importing.formats.kc_table import COLUMNS
from kcdash.words import count

Key = tuple[str, ...]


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
