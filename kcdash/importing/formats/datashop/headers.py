"""DataShop's column names, in their old spellings and as R and pandas mangle them."""

from collections.abc import Sequence
from typing import Literal

from kcdash.errors import KcdashError
from kcdash.importing.files.kc_columns import kc_columns
from kcdash.importing.files.tables import TableFile

Kind = Literal["transaction export", "student-step export", "KC model"]

STUDENT = ("Anon Student Id", "Student Id", "Student")
FIRST_ATTEMPT = ("First Attempt", "Correct First Attempt")
PLACEHOLDER = "new KC model name"


def kind_of(table: TableFile) -> Kind | None:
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


def required(table: TableFile, names: Sequence[str], use: str) -> int:
    column = table.column(*names)
    if column is None:
        raise KcdashError(f'{table.name} has no "{names[0]}" column, so {use}.')
    return column
