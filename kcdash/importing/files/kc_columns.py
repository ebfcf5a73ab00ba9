"""Columns of KCs: their headers, such as `KC (model)`, and cells that list several, such as `1;2`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from kcdash.domain.source import Names
from kcdash.importing.files.tables import header_key

BUILT_IN_MODELS = ("Single-KC", "Unique-step")
# How R, DataShop, Excel, pandas and MySQL write an empty cell. NULL, None and "-" can be real KCs.
_NO_KC = {"", "NA", ".", "N/A", "n/a", "#N/A", "nan", "\\N"}
_KC = r"kc|kc[ ._]model|knowledge[ ._]component"

_BRACKETED_LIST = re.compile(r"""\[\s*((['"]).*\2|\d+(\s*,\s*\d+)*|)\s*\]""")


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


def split_lists(tags: Sequence[Names]) -> tuple[list[Names], str]:
    """Each row's KC names with lists taken apart, and a note if there were any.

    A separator may also be part of a name, so the column as a whole must show that it separates.
    """
    names = sorted({name for row in tags for name in row})
    lists = _bracketed(names)
    for separator in ";|,_":
        lists = lists or _lists(names, separator)
    if not lists:
        return list(tags), ""
    split = [kc_names([part for name in row for part in lists.get(name, [name])]) for row in tags]
    example = max(lists, key=lambda name: len(lists[name]) > 1)
    return split, f'cells such as "{example}" were read as lists of KCs.'


def _bracketed(names: Sequence[str]) -> dict[str, list[str]]:
    """Lists as Python and JSON write them, if every cell is one."""
    if not all(map(_BRACKETED_LIST.fullmatch, names)):
        return {}
    entry = re.compile(r"""'([^']*)'|"([^"]*)"|(\d+)""")
    return {name: ["".join(groups) for groups in entry.findall(name)] for name in names}


def _lists(names: Sequence[str], separator: str) -> dict[str, list[str]]:
    """The parts of the names that this separator makes lists of."""
    parts = {name: [part.strip() for part in name.split(separator)] for name in names}
    lists = {name: its_parts for name, its_parts in parts.items() if len(its_parts) > 1}
    numeric = all(part.isdecimal() for its_parts in parts.values() for part in its_parts)
    if separator in ";|":
        uses = Counter(part for its_parts in parts.values() for part in set(its_parts))
        shares_a_part = any(uses[part] > 1 for its_parts in lists.values() for part in its_parts)
        return lists if numeric or shares_a_part else {}
    if numeric:
        return {} if _are_section_numbers(list(parts.values())) else lists
    if separator == "_":  # in words it stands for a space
        return {}
    alone = parts.keys() - lists.keys()
    return lists if all(alone.issuperset(its_parts) for its_parts in lists.values()) else {}


def _are_section_numbers(numbers: Sequence[Sequence[str]]) -> bool:
    """`1_1`, `1_2` and `2_1` are chapters and sections: all are equally long, and not all rise."""
    rising = all(float(first) < float(second) for parts in numbers for first, second in pairwise(parts))
    return len({len(parts) for parts in numbers}) == 1 and not rising
