"""DataShop's column names, in their old spellings and as R and pandas mangle them."""

import re
from collections.abc import Sequence
from typing import Literal

from kcdash.errors import KcdashError
from kcdash.files.dialect import header_key
from kcdash.files.tables import Columns

Kind = Literal["transaction export", "student-step export", "KC model"]

STUDENT = ("Anon Student Id", "Student Id", "Student")
FIRST_ATTEMPT = ("First Attempt", "Correct First Attempt")
PLACEHOLDER = "new KC model name"
BUILT_IN_MODELS = ("Single-KC", "Unique-step")

_KC = r"kc|kc[ ._]model|knowledge[ ._]component"


def kind_of(table: Columns) -> Kind | None:
    def has(*names: str) -> bool:
        return table.column(*names) is not None

    names_steps = has("Problem Name") and has("Step Name")
    if names_steps and has(*FIRST_ATTEMPT):
        return "student-step export"
    if names_steps and has("Time") and has("Outcome", "Anon Student Id"):
        return "transaction export"
    if has(*STUDENT, "Question", "Question Text"):
        return None
    lists_steps = has("Step ID") and (names_steps or bool(kc_columns(table.header)))
    return "KC model" if lists_steps else None


def required(table: Columns, file: str, names: Sequence[str], use: str) -> int:
    column = table.column(*names)
    if column is None:
        raise KcdashError(f'{file} has no "{names[0]}" column, so {use}.')
    return column


def kc_columns(header: Sequence[str]) -> dict[str, list[int]]:
    """Each model's columns."""
    built_in = {header_key(name): name for name in BUILT_IN_MODELS}
    models: dict[str, list[int]] = {}
    for column, name in titled_columns(header, _KC):
        models.setdefault(built_in.get(header_key(name), name), []).append(column)
    return models


def titled_columns(header: Sequence[str], word: str) -> list[tuple[int, str]]:
    """The columns named `word (title)`, with their titles."""
    bracketed = re.compile(rf"(?:{word})[\s_]*[(（](.+)[)）](?:[._]+\d+)?", re.IGNORECASE)
    dotted = re.compile(rf"(?:{word})\.\.(.+?)\.(?:\.\d+)?", re.IGNORECASE)
    titles = []
    for column, name in enumerate(header):
        if found := bracketed.fullmatch(name):
            titles.append((column, found[1].strip()))
        elif found := dotted.fullmatch(name):
            titles.append((column, found[1].replace(".", " ").strip()))
    return [(column, title) for column, title in titles if title]


def kc_names(cells: Sequence[str]) -> tuple[str, ...]:
    names = (name.strip() for cell in cells for name in cell.split("~~"))
    return tuple(dict.fromkeys(name for name in names if name))
