"""Pictures and recordings, under a hash of the uploaded bytes.

They are stored in pieces. DuckDB holds 2,048 rows in memory at a time, so a gigabyte of whole files would
pass its memory limit.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from kcdash.errors import KcdashError
from kcdash.store.database import Connection, Store

PIECE_BYTES = 2**16
PIECES_AT_ONCE = 512


def load(store: Store, key: str) -> bytes:
    with store.read():
        rows = store.rows("SELECT data FROM media WHERE key = ?", key)
        if not rows:
            raise KcdashError("A picture or recording was removed with its source. Try again.")
        if len(rows[0][0]) == PIECE_BYTES:
            rows += store.rows("SELECT data FROM media_pieces WHERE key = ? ORDER BY number", key)
    return b"".join(piece for (piece,) in rows)


def add(store: Store, files: Mapping[str, bytes]) -> None:
    """Store those that the course does not have yet."""
    with store.write() as db:
        new = sorted(files.keys() - _keys(store))
        _insert(db, "media", ((key, files[key][:PIECE_BYTES]) for key in new))
        rest = (
            (key, number, files[key][start : start + PIECE_BYTES])
            for key in new
            for number, start in enumerate(range(PIECE_BYTES, len(files[key]), PIECE_BYTES), 1)
        )
        _insert(db, "media_pieces", rest)


def keep_only(store: Store, keys: Collection[str]) -> None:
    """Delete all other media. Their transcripts stay, in case they are imported again."""
    if spare := [key for key in _keys(store) if key not in keys]:
        with store.write() as db:
            for table in ("media", "media_pieces"):
                db.execute(f"DELETE FROM {table} WHERE key IN (SELECT unnest(?::VARCHAR[]))", [spare])


def _keys(store: Store) -> set[str]:
    return {key for (key,) in store.rows("SELECT key FROM media")}


def _insert(db: Connection, table: str, rows: Iterable[tuple[object, ...]]) -> None:
    remaining = iter(rows)
    while batch := list(islice(remaining, PIECES_AT_ONCE)):
        db.insert(table, batch)
