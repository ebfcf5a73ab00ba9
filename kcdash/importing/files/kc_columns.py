"""Columns headed `KC (model)`, which DataShop's files and question tables have in common."""

import re
from collections.abc import Sequence

from kcdash.importing.files.dialect import header_key

BUILT_IN_MODELS = ("Single-KC", "Unique-step")
# How R, DataShop, Excel, pandas and MySQL write an empty cell. NULL, None and "-" can be real KCs.
_NO_KC = {"", "NA", ".", "N/A", "n/a", "#N/A", "nan", "\\N"}
_KC = r"kc|kc[ ._]model|knowledge[ ._]component"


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
    """The distinct KCs in the cells, each of which may list several with `~~`."""
    names = (name.strip() for cell in cells for name in cell.split("~~"))
    return tuple(dict.fromkeys(name for name in names if name not in _NO_KC))
