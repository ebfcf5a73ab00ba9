"""A file of responses, read: what transaction exports, student-step exports and plain tables all become."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kcdash.domain.outcome import Outcome
from kcdash.domain.source import Names
from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.importing.files.kc_columns import kc_names
from kcdash.importing.files.scan import Coded, Oddity, Scan, Wanted, scan
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import TIMESTAMP, cut_time, read_times
from kcdash.progress import Progress, portion
from kcdash.words import count

ALL_DATA = "All Data"
STEP_TIMES = {
    "start_time": "Step Start Time",
    "first_time": "First Transaction Time",
    "correct_time": "Correct Transaction Time",
    "end_time": "Step End Time",
}
# Past this share, rows without a student are a fault of the file, and not a total or a footnote.
MOST_UNANCHORED = 0.05
OUTCOME_ADVICE = "which should be correct or incorrect, yes or no, or a score from 0 to 1"


@dataclass
class Log:
    students: list[str]
    steps: list[Step]
    conditions: list[str]
    models: dict[str, list[Names]]  # for each model, the KC names of each value of the `tags` column
    rows: pa.Table  # the columns of the table `responses`, with `item` indexing `steps`
    notes: list[str]
    from_datashop: bool = False  # if so, the student ids are DataShop's pseudonyms

    def combinations(self) -> list[tuple[int, int]]:
        """Each (item, tags) that occurs."""
        pairs = self.rows.group_by(["item", "tags"], use_threads=False).aggregate([])
        return list(zip(pairs["item"].to_pylist(), pairs["tags"].to_pylist(), strict=True))


@dataclass(frozen=True)
class Layout:
    """Where one kind of file keeps things, and how its cells are read."""

    student: int
    step: Sequence[int | None]
    as_step: Callable[[Names], Step | None]  # None for a row that is no step
    outcome: int
    as_outcome: Callable[[str], Outcome | None]  # None for a cell that makes no sense
    models: Mapping[str, Sequence[int]]
    times: Mapping[str, Sequence[int]]  # as in `Wanted`
    numbers: Mapping[str, int | None]
    roll_up: Callable[[pa.Table, Progress], pa.Table]
    sample: int | None = None
    full_name: Sequence[int] = ()  # the columns that name a student together, if `student` is one of them
    conditions: Sequence[int | None] = ()
    as_condition: Callable[[Names], str] = "".join
    from_datashop: bool = False
    one_row_each: bool = True  # whether a row is a response, and not one of its attempts


def read_log(file: TableFile, layout: Layout, progress: Progress) -> Log:
    """One response for each student, step and problem view, with notes on all that was left out."""
    text = {
        "student": layout.full_name or [layout.student],
        "step": layout.step,
        "outcome": [layout.outcome],
        "tags": [column for columns in layout.models.values() for column in columns],
        "sample": [layout.sample],
        "condition": layout.conditions,
    }
    found = scan(file, Wanted(layout.student, text, layout.times, layout.numbers), portion(progress, 0, 0.65))
    notes = _irregularities(file.name, found)
    notes += _drop_cut_times(file.name, found)
    times = read_times(found.times, found.lines, file.name)
    steps = found.text["step"].map(layout.as_step)
    kept = _kept_rows(file.name, found, steps, notes)

    names = found.text["student"].map(lambda cells: " ".join(filter(None, cells)))
    students = sorted(compress(names.values, np.bincount(names.codes[kept])))
    student_numbers = {name: number for number, name in enumerate(students)}
    conditions = found.text["condition"].map(layout.as_condition)
    log = pa.table(
        {
            "student": names.per_row(lambda name: student_numbers.get(name, -1)),  # -1 is never kept
            "item": steps.codes,
            "problem": steps.map(lambda step: step and step[:2]).codes,
            "outcome": _outcomes(file.name, found, layout, kept),
            "tags": found.text["tags"].codes,
            "condition": conditions.codes,
            "line": found.lines,
            **times.columns,
            **found.numbers,
        }
    )
    tags, real_times = found.text["tags"].values, times.real
    notes += times.notes
    del found, times  # so that filtering frees the unfiltered columns
    log = log if kept.all() else log.filter(kept)
    rows = layout.roll_up(log, portion(progress, 0.65, 1))
    if layout.one_row_each and (repeats := len(log) - len(rows)):
        notes.append(
            f"{file.name}: merged {count(repeats, 'row')} that copied a response or added a KC to it."
        )
    if unknown := pc.sum(pc.equal(rows["outcome"], Outcome.UNKNOWN.value)).as_py():
        notes.append(f"{file.name}: scores leave out {count(unknown, 'response')} of unknown outcome.")
    if not real_times:
        rows = without_times(rows)

    rows, models = _with_united_tags(rows, tags, layout.models)
    used = np.bincount(rows["item"].to_numpy()) > 0
    rows = _replace(rows, "item", pa.array(np.cumsum(used, dtype=np.int32) - 1).take(rows["item"]))
    items = [step for step in compress(steps.values, used) if step]
    if layout.step[-1] is not None and (nameless := sum(not step.step for step in items)):
        notes.append(f"{file.name}: kept {count(nameless, 'item')} with a problem but no step name.")
    notes += near_twins(file.name, "students", students)
    notes += near_twins(file.name, "items", [" / ".join(filter(None, step[:3])) for step in items])
    for model, sets in models.items():
        notes += near_twins(file.name, f"KCs of {model}", (kc for kcs in sets for kc in kcs))
    return Log(students, items, conditions.values, models, rows, notes, layout.from_datashop)


def without_times(rows: pa.Table) -> pa.Table:
    """For responses whose times were only numbers that gave their order."""
    for name in STEP_TIMES:
        rows = _replace(rows, name, pa.nulls(len(rows), TIMESTAMP))
    return rows


def _drop_cut_times(file: str, found: Scan) -> list[str]:
    """Empty the columns whose times Excel has cut, and say so. `Row` must then give the order."""
    cut = {name: example for name, column in found.times.items() if (example := cut_time(column))}
    if not cut:
        return []
    cause = f'Excel has cut times in {file} down to minutes and seconds, such as "{next(iter(cut.values()))}"'
    if found.numbers["row"].null_count:
        raise KcdashError(f"{cause}, so their order is lost. Use the file as it was downloaded.")
    for name in cut:
        found.times[name] = [pa.nulls(len(block), TIMESTAMP) for block in found.times[name]]
    return [f"{cause}. They were left out, and Row gives the order."]


def _irregularities(file: str, found: Scan) -> list[str]:
    unanchored = found.odd_lines[Oddity.UNANCHORED]
    if len(unanchored) > max(3, MOST_UNANCHORED * len(found.lines)):
        raise KcdashError(f"{file} names no student in {_lines(unanchored)}.")
    if not len(found.lines):
        raise KcdashError(f"{file} has a header, but no rows with a student.")
    return [f"{file}: {kind.value.format(_lines(lines))}" for kind, lines in found.odd_lines.items() if lines]


def _kept_rows(file: str, found: Scan, steps: Coded[Step | None], notes: list[str]) -> np.ndarray:
    """Which rows name a step and belong to the sample that counts. Adds a note for the others."""
    kept = steps.per_row(bool, bool)
    if not kept.any():
        raise KcdashError(f"No row of {file} names a problem and a step.")
    if stepless := int((~kept).sum()):
        notes.append(f"{file}: left out {count(stepless, 'row')} without a step name, such as page views.")
    # Samples overlap, and All Data holds them all.
    samples = found.text["sample"]
    others = samples.per_row(lambda cells: cells[0] not in (ALL_DATA, ""), bool) & kept
    if (ALL_DATA,) in samples.values and 0 < others.sum() < kept.sum():
        notes.append(f"{file}: left out {count(others.sum(), 'row')} of other samples than {ALL_DATA}.")
        kept &= ~others
    return kept


def _outcomes(file: str, found: Scan, layout: Layout, kept: np.ndarray) -> np.ndarray:
    cells = found.text["outcome"]
    outcomes = cells.per_row(
        lambda cell: -1 if (read := layout.as_outcome(cell[0])) is None else read, np.int8
    )
    faulty = kept if (outcomes[kept] == Outcome.UNKNOWN).all() else kept & (outcomes < 0)
    if faulty.any():
        row = faulty.argmax()
        (text,) = cells.values[cells.codes[row]]
        raise KcdashError(
            f'Line {found.lines[row]:,} of {file} has "{text[:40]}" as its outcome, {OUTCOME_ADVICE}.'
        )
    return outcomes


def _with_united_tags(
    rows: pa.Table, combinations: list[Names], columns: Mapping[str, Sequence[int]]
) -> tuple[pa.Table, dict[str, list[Names]]]:
    """Number each mix of KC combinations in `tags`, and give each model's KC names for every number."""
    mixed = (
        pc.binary_join(rows["mixed"].cast(pa.list_(pa.string())), " ").combine_chunks().dictionary_encode()
    )
    mixes = [[number] for number in range(len(combinations))]
    mixes += [list(map(int, mix.split())) for mix in mixed.dictionary.to_pylist()]
    tags = pc.coalesce(pc.add(mixed.indices, len(combinations)).cast(pa.int32()), rows["tags"])
    spans = pairwise([0, *accumulate(map(len, columns.values()))])
    models = {
        model: [
            kc_names([cell for number in mix for cell in combinations[number][start:end]]) for mix in mixes
        ]
        for model, (start, end) in zip(columns, spans, strict=True)
    }
    return _replace(rows.drop_columns("mixed"), "tags", tags), models


def _replace(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)


def _lines(numbers: Sequence[int]) -> str:
    return (
        f"line {numbers[0]:,}"
        if len(numbers) == 1
        else f"{len(numbers):,} rows (the first is line {numbers[0]:,})"
    )


def near_twins(file: str, kind: str, names: Iterable[str]) -> list[str]:
    """A note if two names differ only in case, width or a final dot. They stay apart, as in DataShop."""
    seen: dict[str, str] = {}
    for name in dict.fromkeys(names):
        key = unicodedata.normalize("NFKC", name).casefold().replace(". /", " /").rstrip(".")
        twin = seen.setdefault(key, name)
        if twin != name:
            return [
                f'{file}: kept apart {kind} whose names differ very little, such as "{twin}" and "{name}".'
            ]
    return []
