"""DataShop's three layouts, written as it writes them: UTF-8, tabs, LF and no quoting."""

import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kcdash.domain.outcome import Outcome
from kcdash.domain.responses import Responses
from kcdash.domain.source import Names
from kcdash.domain.step import Levels, Step
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.importing.formats.datashop.rules import LONGEST
from kcdash.importing.formats.datashop.safe_names import cell, fitted, kc_list, model_name, uploaded
from kcdash.importing.formats.log import ALL_DATA, STEP_TIMES
from kcdash.importing.formats.rollup import whole_students
from kcdash.progress import Progress

Columns = list[tuple[str, pa.Array]]  # a header may repeat

# A response keeps its counts and three of its times, so attempts in between take the time of the first.
_ATTEMPTS = f"""
    WITH counted AS (
        SELECT *,
            greatest(view, row_number() OVER (PARTITION BY student, item ORDER BY position)) AS own_view,
            [outcome]
                || repeat([{Outcome.INCORRECT}], later(incorrects, outcome = {Outcome.INCORRECT}))
                || repeat([{Outcome.HINT}], later(hints, outcome = {Outcome.HINT}))
                || repeat([{Outcome.CORRECT}], later(corrects, outcome = {Outcome.CORRECT})) AS known,
            if(len(known) = 1 AND end_time > first_time, known || [{Outcome.UNKNOWN}], known) AS outcomes
        FROM responses)
    SELECT student, item, own_view AS view, tags, outcomes[attempt] AS outcome,
        CASE WHEN attempt = 1 THEN first_time
            WHEN attempt = list_position(outcomes, {Outcome.CORRECT}) THEN greatest(first_time, correct_time)
            WHEN attempt = len(outcomes) THEN greatest(first_time, end_time)
            WHEN outcomes[attempt] = {Outcome.CORRECT} THEN greatest(first_time, correct_time)
            ELSE first_time END AS time
    FROM (SELECT *, generate_subscripts(outcomes, 1) AS attempt FROM counted)
    ORDER BY student, time, position, attempt"""
_LATER = "CREATE MACRO later(total, first) AS least(greatest(coalesce(total, 0) - first::INTEGER, 0), 10000)"

MEGABYTE = 2**20  # as DataShop counts
MOST_BYTES = 400 * MEGABYTE


@dataclass
class Roster:
    """The course's responses, and the names behind their numbers."""

    rows: pa.Table
    students: Sequence[str]
    conditions: Sequence[str]
    steps: Sequence[Step]  # by item id


@dataclass
class ModelColumn:
    name: str
    by: str  # the column of the responses that indexes `sets`
    sets: Sequence[Names]


def write_kc_model(path: Path, name: str, steps: Sequence[tuple[str, Step, Names]]) -> None:
    """The importer reads only the Step ID and the KCs. The names are for people, and for kcdash."""
    width = max(len(kcs) for _, _, kcs in steps)
    lines = [["Step ID", "Problem Hierarchy", "Problem Name", "Step Name", *[f"KC ({name})"] * width]]
    for step_id, step, kcs in steps:
        lines.append([step_id, step.levels or step.hierarchy, step.problem, step.step, *_padded(kcs, width)])
    path.write_bytes("".join("\t".join(map(cell, line)) + "\n" for line in lines).encode())


def write_student_steps(
    path: Path, roster: Roster, models: Sequence[ModelColumn], error_rates: np.ndarray, progress: Progress
) -> None:
    """`error_rates` are the first model's, by position."""
    students, conditions = _cells(roster.students), _cells(name or "." for name in roster.conditions)
    hierarchies, problems, steps = map(_cells, zip(*(step[:3] for step in roster.steps), strict=True))
    outcomes = pa.array([outcome.name.lower() for outcome in Outcome])
    kcs = [pa.array(map(kc_list, model.sets), pa.string()) for model in models]
    taggings = [_tagging(model.sets) for model in models]
    with path.open("wb") as stream:
        for rows in whole_students(roster.rows):
            positions, item = rows["position"].to_numpy(), rows["item"]
            progress(positions[0] / len(roster.rows), "Writing responses")
            right = pc.equal(rows["outcome"], Outcome.CORRECT.value)
            columns = [
                ("Row", pa.array(positions + 1)),
                ("Sample", pa.repeat(ALL_DATA, len(rows))),
                ("Anon Student Id", students.take(rows["student"])),
                ("Problem Hierarchy", hierarchies.take(item)),
                ("Problem Name", problems.take(item)),
                ("Problem View", rows["view"]),
                ("Step Name", steps.take(item)),
                *((title, _seconds(rows[name])) for name, title in STEP_TIMES.items()),
                ("Step Duration (sec)", _duration(rows["duration"])),
                ("Correct Step Duration (sec)", _duration(pc.if_else(right, rows["duration"], None))),
                ("Error Step Duration (sec)", _duration(pc.if_else(right, None, rows["duration"]))),
                ("First Attempt", outcomes.take(rows["outcome"])),
                *((name.capitalize(), rows[name]) for name in ("incorrects", "hints", "corrects")),
                ("Condition", conditions.take(rows["condition"])),
            ]
            predicted = pa.array(error_rates[positions], from_pandas=True).cast(
                pa.decimal128(5, 4), safe=False
            )
            for model, names, tagging in zip(models, kcs, taggings, strict=True):
                columns += [
                    (f"KC ({model.name})", names.take(rows[model.by])),
                    (f"Opportunity ({model.name})", _opportunities(rows, model.by, tagging)),
                    (
                        f"Predicted Error Rate ({model.name})",
                        predicted if model is models[0] else pa.nulls(len(rows)),
                    ),
                ]
            _write(stream, columns)


def write_transactions(path: Path, roster: Roster, model: ModelColumn, progress: Progress) -> None:
    students = _cells(fitted(name, LONGEST["Anon Student Id"]) for name in roster.students)
    levels, problems, steps = zip(*map(uploaded, roster.steps), strict=True)
    per_item = [*_level_columns(levels), ("Problem Name", _cells(problems)), ("Step Name", _cells(steps))]
    width = max(map(len, model.sets))
    kcs = [_cells(names) for names in zip(*(_padded(names, width) for names in model.sets), strict=True)]
    outcomes = pa.array(["" if outcome == Outcome.UNKNOWN else outcome.name for outcome in Outcome])
    with path.open("wb") as stream, duckdb.connect() as db:
        db.execute(_LATER)
        for responses in whole_students(roster.rows):
            progress(responses["position"][0].as_py() / len(roster.rows), "Writing transactions")
            db.register("responses", responses)
            rows = db.sql(_ATTEMPTS).to_arrow_table()
            day = rows["time"].cast(pa.date32(), safe=False).cast(pa.string())
            columns = [
                ("Anon Student Id", students.take(rows["student"])),
                ("Session Id", pc.binary_join_element_wise(rows["student"].cast(pa.string()), day, "_")),
                ("Time", _seconds(rows["time"])),
                *((title, names.take(rows["item"])) for title, names in per_item),
                ("Problem View", rows["view"]),
                ("Outcome", outcomes.take(rows["outcome"])),
                *((f"KC ({model_name(model.name)})", names.take(rows[model.by])) for names in kcs),
            ]
            _write(stream, columns)


def _level_columns(hierarchies: Sequence[Levels]) -> Columns:
    """One column for each title at each depth. A step leaves the columns that it does not use empty."""
    places = [{(depth, title): name for depth, (title, name) in enumerate(levels)} for levels in hierarchies]
    return [
        (f"Level ({level[1]})", _cells(place.get(level, "") for place in places))
        for level in sorted({level for place in places for level in place})
    ]


def _tagging(sets: Sequence[Names]) -> Tagging:
    ids: dict[str, int] = {}
    return Tagging.from_sets(
        np.empty(0, np.int32), [[ids.setdefault(kc, len(ids)) for kc in kcs] for kcs in sets]
    )


def _opportunities(rows: pa.Table, by: str, sets: Tagging) -> pa.Array:
    """Counted over all rows, since DataShop counts those of unknown outcome too."""
    from kcdash.evaluation.learners.opportunities import opportunities

    student, row_set = (np.array(rows[name], np.int32) for name in ("student", by))
    responses = Responses(
        student, row_set, np.zeros(len(rows), np.int8), int(student[-1]) + 1, len(sets.starts)
    )
    counted = opportunities(responses, Tagging(row_set, sets.starts, sets.columns, sets.kc_ids))
    starts = np.searchsorted(counted.row, np.arange(len(rows) + 1)).astype(np.int32)
    return pc.binary_join(
        pa.ListArray.from_arrays(starts, pa.array(counted.earlier + 1).cast(pa.string())), "~~"
    )


def _write(stream: BinaryIO, columns: Columns) -> None:
    if not stream.tell():
        stream.write("\t".join(cell(title) for title, _ in columns).encode() + b"\n")
    table = pa.table([values for _, values in columns], [title for title, _ in columns])
    for batch in table.to_batches(20_000):
        cells = (values.cast(pa.string()).fill_null("") for values in batch.columns)
        lines = pc.binary_join_element_wise(*cells, "\t").to_pylist()
        stream.write("\n".join([*lines, ""]).encode())


def _cells(texts: Iterable[str]) -> pa.Array:
    return pa.array(map(cell, texts), pa.string())


def _padded(names: Names, width: int) -> Names:
    return names + ("",) * (width - len(names))


def _seconds(times: pa.ChunkedArray) -> pa.ChunkedArray:
    return times.cast(pa.timestamp("s"), safe=False)


def _duration(seconds: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.round(seconds, 3).cast(pa.string()).fill_null(".")


def pack(draft: Path, name: str) -> None:
    """Zip the text in `draft` in place if `name` ends in .zip. Refuse a result that is too large."""
    is_zip = name.lower().endswith(".zip")
    if is_zip:
        with tempfile.TemporaryDirectory(dir=draft.parent) as folder:
            text = draft.replace(Path(folder, "transactions.txt"))
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.write(text, text.name)
    if (size := draft.stat().st_size) > MOST_BYTES:
        remedy = (
            "Use fewer terms."
            if is_zip
            else "DataShop also takes a zip: run kcdash export with a file name that ends in .zip."
        )
        raise KcdashError(
            f"No file was written, because it would have {size / MEGABYTE:,.0f} MB, and DataShop takes up to "
            f"{MOST_BYTES / MEGABYTE:,.0f} MB. {remedy}"
        )
