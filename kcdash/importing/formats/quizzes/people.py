"""The columns that say who a student is."""

import re

from kcdash.importing.files.tables import TableFile
from kcdash.importing.formats.column_roles import mostly

# By field of `Person`, in the order in which they are suggested for telling students apart.
_HEADINGS = {
    "address": ("Email address", "Email", "Student email"),
    "username": ("Username", "Login", "Login ID", "SIS Login ID", "NetID"),
    "institution_id": (
        "ID number",
        "SID",
        "SIS ID",
        "SIS User ID",
        "Org Defined ID",
        "UIN",
        "Student number",
    ),
    "id": ("Student ID", "User ID", "Learner ID", "Anon Student Id", "Participant ID"),
    "name": ("Student name", "Full name", "Name"),
}
_GIVEN_NAME, _FAMILY_NAME = ("First name", "Given name"), ("Last name", "Surname", "Family name")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+")
LEADING_COLUMNS = 10


def person_columns(table: TableFile) -> dict[str, list[int]]:
    """By field of `Person`. An address is also known by its look, if it stands among the first columns."""
    found = {field: table.column(*names) for field, names in _HEADINGS.items()}
    if found["address"] is None:
        leading = range(min(len(table.header), LEADING_COLUMNS))
        found["address"] = next((column for column in leading if holds_addresses(table, column)), None)
    columns = {field: [column] for field, column in found.items() if column is not None}
    given, family = table.column(*_GIVEN_NAME), table.column(*_FAMILY_NAME)
    if given is not None and family is not None:
        columns["name"] = [given, family]
    return columns


def holds_addresses(table: TableFile, column: int) -> bool:
    return mostly([row[column].strip() for row in table.preview if column < len(row)], _ADDRESS.fullmatch)
