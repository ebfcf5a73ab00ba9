"""The columns that say who a student is."""

import re

from kcdash.importing.files.tables import TableFile
from kcdash.importing.formats.column_roles import filled, mostly

# By field of `Person`, in the order in which they are suggested for telling students apart.
_HEADINGS = {
    "address": "Email address, Email, Student email",
    "username": "Username, Login, Login ID, SIS Login ID, NetID",
    "institution_id": "ID number, SID, SIS ID, SIS User ID, Org Defined ID, UIN, Student number",
    "id": "Student ID, User ID, Learner ID, Anon Student Id, Participant ID",
    "name": "Student name, Full name, Name, Your name",
}
_GIVEN_NAME, _FAMILY_NAME = ("First name", "Given name"), ("Last name", "Surname", "Family name")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+")
LEADING_COLUMNS = 10
NOBODY = "anonymous"  # what a form writes for everyone who has not signed in


def person_columns(table: TableFile) -> dict[str, list[int]]:
    """By field of `Person`. An address is also known by its look, if it stands among the first columns."""
    found = {}
    for field, names in _HEADINGS.items():
        named = [at for name in names.split(",") if (at := table.column(name)) is not None]
        usable = [at for at in named if set(_cells(table, at)) != {NOBODY}]
        found[field] = max(usable, key=lambda at: bool(_cells(table, at)), default=None)
    if found["address"] is None:
        leading = range(min(len(table.header), LEADING_COLUMNS))
        found["address"] = next((column for column in leading if holds_addresses(table, column)), None)
    columns = {field: [column] for field, column in found.items() if column is not None}
    return columns | ({"name": both} if (both := name_columns(table)) else {})


def name_columns(table: TableFile) -> list[int]:
    """Those of the given and the family name, if the table has both."""
    given, family = table.column(*_GIVEN_NAME), table.column(*_FAMILY_NAME)
    return [] if given is None or family is None else [given, family]


def holds_addresses(table: TableFile, column: int) -> bool:
    return mostly(_cells(table, column), _ADDRESS.fullmatch)


def _cells(table: TableFile, column: int) -> list[str]:
    return filled([row[column].strip() for row in table.preview if column < len(row)])
