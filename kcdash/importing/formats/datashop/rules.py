"""What DataShop's importers insist on. A file is checked as written, byte for byte, before it is offered."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

LONGEST = {
    "Anon Student Id": 55,
    "Session Id": 255,
    "Time": 19,
    "Level": 100,
    "Problem Name": 255,
    "Step Name": 255,
    "Outcome": 30,
    "Model": 50,
}
MOST_KC_FILE_BYTES = 100_000_000
MOST_FITTED_KCS = 300
PLACEHOLDER = "new KC model name"  # heads the empty column of a KC export

_KC_HEADER = re.compile(r"KC\s*\((.+)\)")
_LEVEL_HEADER = re.compile(r"Level \(([\w -]{1,100})\)", re.ASCII)
_MODEL_NAME = re.compile(rf"[\w -]{{1,{LONGEST['Model']}}}", re.ASCII)
_UNSTORABLE = re.compile("~~|[\U00010000-\U0010ffff]")
_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
_NEVER_EMPTY = ("Anon Student Id", "Session Id", "Time", "Problem Name", "Step Name")


def kc_file_faults(path: Path, step_ids: Container[str]) -> Iterator[str]:
    """Whatever the web form or the stricter web service would reject, skip or misread."""
    if path.stat().st_size > MOST_KC_FILE_BYTES:
        yield "it is larger than 100 MB"
    rows = _rows(path)
    header = next(rows, [""])
    if header[0] != "Step ID":
        yield 'its first column is not "Step ID"'
    yield from _model_faults(header)
    kc_columns = [column for column, name in enumerate(header) if _KC_HEADER.fullmatch(name)]
    if not kc_columns:
        yield "it has no KC column"
    for line, row in enumerate(rows, 2):
        if len(row) != len(header):
            yield f"line {line} does not have the header's number of cells"
        elif row[0] not in step_ids:
            yield f"line {line} has a Step ID that the course does not"
        elif any(_UNSTORABLE.search(row[column]) for column in kc_columns):
            yield f"line {line} has ~~ or an emoji in a KC's name"


def transaction_faults(path: Path) -> Iterator[str]:
    rows = _rows(path)
    header = next(rows, [""])
    yield from _model_faults(header)
    roles = ["Level" if _LEVEL_HEADER.fullmatch(name) else name for name in header]
    if missing := [name for name in (*_NEVER_EMPTY, "Level") if name not in roles]:
        yield f'it has no "{missing[0]}" column'
        return
    limits = [
        (column, role in _NEVER_EMPTY, LONGEST[role]) for column, role in enumerate(roles) if role in LONGEST
    ]
    time, line = header.index("Time"), 1
    for line, row in enumerate(rows, 2):
        if len(row) != len(header):
            yield f"line {line} does not have the header's number of cells"
            continue
        for column, shortest, longest in limits:
            if not shortest <= len(row[column]) <= longest:
                yield f'"{header[column]}" is empty or too long in line {line}'
        if not _TIME.fullmatch(row[time]):
            yield f"line {line} has no valid time"
    if line == 1:
        yield "it has no rows"


def _model_faults(header: list[str]) -> Iterator[str]:
    for found in filter(None, map(_KC_HEADER.fullmatch, header)):
        if not _MODEL_NAME.fullmatch(found[1]) or found[1] == PLACEHOLDER:
            yield f'"{found[1]}" is not allowed as the name of a model'


def _rows(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8") as stream:
        yield from ([cell.strip() for cell in line.split("\t")] for line in stream)
