"""Noting what a piece of work reads from a course, so that nobody has to list its inputs by hand."""

import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

import duckdb

# What was read, with what it gave: a table's name with its revision, or a watched call with its value.
Reads = dict[Hashable, object]

VIEWS = {"items": ("all_items",)}  # each with the tables under it

_NAME = re.compile(r"\b[a-z][a-z_0-9]*\b")
_TARGET = re.compile(
    r"\b(?:INTO|UPDATE(?!\s+SET\b)|DELETE\s+FROM|TRUNCATE)\s+(\w+)(?=[\s(]|$)", re.IGNORECASE
)
_current: ContextVar[Reads | None] = ContextVar("reads", default=None)


@contextmanager
def recording(reads: Reads | None = None) -> Iterator[Reads]:
    """Collect the block's reads, and hide them from any recording around it."""
    reads = {} if reads is None else reads
    token = _current.set(reads)
    try:
        yield reads
    finally:
        _current.reset(token)


def is_recording() -> bool:
    return _current.get() is not None


def note(reads: Mapping[Hashable, object]) -> None:
    """Add to the current recording. The first value seen counts, so a change in mid-work shows as one."""
    if (current := _current.get()) is not None:
        for source, value in reads.items():
            current.setdefault(source, value)


@lru_cache(maxsize=1000)
def tables_read(sql: str) -> frozenset[str]:
    """Every lower-case word of a query. Those that name no table never change, so they do no harm."""
    names = frozenset(_NAME.findall(sql))
    return names.union(*(VIEWS.get(name, ()) for name in names))


def table_changed(sql: str, cursor: duckdb.DuckDBPyConnection) -> str | None:
    """The table that a statement writes to, or None for a query. DuckDB says which of the two it is.

    Any other statement is refused, since a write that went unnoticed would leave stale results in use.
    """
    kinds = [statement.type.name for statement in cursor.extract_statements(sql)]
    if kinds == ["SELECT"]:
        return None
    targets = _TARGET.findall(sql)
    if kinds not in (["INSERT"], ["UPDATE"], ["DELETE"]) or len(targets) != 1:
        raise RuntimeError(f"The store cannot tell what this statement changes: {sql}")
    return targets[0].lower()
