"""Brief, shared access to a course's file.

DuckDB shuts every other process out of a file that one has open, so the file is let go as soon as
it is idle, and a process that finds it taken waits its turn.
"""

import atexit
import threading
import time
import uuid
from collections import OrderedDict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from kcdash.errors import KcdashError
from kcdash.store import opening, tracking

if TYPE_CHECKING:
    import pyarrow as pa

Database = duckdb.DuckDBPyConnection

# One click makes many small reads, and a table of scores many writes. Staying open between them saves
# reopening the file for each, and the rewriting of changed tables that DuckDB does when it closes.
LINGER_SECONDS = 0.6
LONGEST_TURN_SECONDS = 2.0


class Connection:
    """One thread's cursor. It notes the tables that each statement reads or changes."""

    def __init__(self, store: "Store", cursor: Database) -> None:
        self._store = store
        self.untracked = cursor
        # Within a transaction: the new revision of each changed table, and its own cached results.
        self.changed: dict[str, str] = {}
        self.memos: dict[object, OrderedDict[Hashable, Any]] = {}
        self.register, self.unregister = cursor.register, cursor.unregister

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> Database:
        self._note(sql)
        return self.untracked.execute(sql, parameters)

    def table(self, sql: str, parameters: Sequence[object] = ()) -> "pa.Table":
        """A query's rows, without the extra copy that `execute` would make."""
        self._note(sql)
        return self.untracked.sql(sql, params=parameters).to_arrow_table()

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Add rows that have all of the table's columns, in one statement."""
        import pyarrow as pa

        if columns := {f"c{place}": column for place, column in enumerate(zip(*rows, strict=True))}:
            self.register("new_rows", pa.table(columns))
            self.execute(f"INSERT INTO {table} FROM new_rows")
            self.unregister("new_rows")

    def refill(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Give the table exactly these rows."""
        self.execute(f"DELETE FROM {table}")
        self.insert(table, rows)

    def _note(self, sql: str) -> None:
        if changed := tracking.table_changed(sql, self.untracked):
            if not self._store.writing:
                raise RuntimeError(f"This statement needs store.write(): {sql}")
            self.changed[changed] = uuid.uuid4().hex
        elif tracking.is_recording():
            # Before the query, so that a write in between makes its result outdated and never stale.
            revisions = self._store.revisions()
            tracking.note({table: revisions.get(table) for table in tracking.tables_read(sql)})


class Store:
    """A course's file. Use `Store.at`, which gives every thread the same one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = threading.Lock()
        self._writer = threading.RLock()
        self._thread = threading.local()
        self._database: Database | None = None
        self._read_only = False
        self._users = 0
        self._opened_at = 0.0
        self._idle_since = 0.0
        self._closer: threading.Thread | None = None
        self._era = 0  # counts the moments at which the stored revisions may have changed
        self._revisions: tuple[int, dict[str, str]] = (-1, {})
        self._memos: dict[object, OrderedDict[Hashable, Any]] = {}

    @staticmethod
    def at(path: Path, *, create: bool = False) -> "Store":
        store = Store.unopened(path)
        if create:
            store.path.parent.mkdir(parents=True, exist_ok=True)
        store._acquire(create=create)
        store._release()
        return store

    @staticmethod
    def unopened(path: Path) -> "Store":
        path = path.expanduser().resolve()
        return _STORES.setdefault(path, Store(path))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection for this thread. Inside `write` it sees that transaction's changes."""
        if (current := getattr(self._thread, "cursor", None)) is not None:
            yield current
            return
        cursor = self._acquire().cursor()
        self._thread.cursor = Connection(self, cursor)
        try:
            yield self._thread.cursor
        except duckdb.Error as error:
            if not opening.concerns_the_file(error):
                raise
            raise opening.explained(error, self.path) from error
        finally:
            self._thread.cursor = None
            cursor.close()
            self._release()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, which a nested `write` joins."""
        with self._writer, self.read() as db:
            if self._read_only:
                raise opening.not_writable(self.path)
            if self.writing:
                yield db
                return
            db.untracked.begin()
            self._thread.writing = True
            try:
                yield db
                for revision in db.changed.items():
                    db.untracked.execute("INSERT OR REPLACE INTO revisions VALUES (?, ?)", revision)
                db.untracked.commit()
            except BaseException:
                with suppress(duckdb.Error):  # a failed commit has already rolled back
                    db.untracked.rollback()
                raise
            finally:
                self._thread.writing = False
                db.changed.clear()
                db.memos.clear()
                self._era += 1

    @property
    def writing(self) -> bool:
        return getattr(self._thread, "writing", False)

    @property
    def memos(self) -> dict[object, OrderedDict[Hashable, Any]]:
        """The results of `cached` functions. A transaction has its own, which no other thread sees."""
        return self._thread.cursor.memos if self.writing else self._memos

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self.read() as db:
            return db.execute(sql, parameters).fetchall()

    def revisions(self) -> Mapping[str, str]:
        """A token for each table, which changes whenever any process commits a change to it."""
        # No other process can write while the file is open here, so one query serves until it is closed.
        self._acquire()
        try:
            era, tokens = self._revisions
            if era != self._era:
                era = self._era
                with self.read() as db:
                    tokens = dict(db.untracked.execute("SELECT topic, token FROM revisions").fetchall())
                self._revisions = era, tokens
        finally:
            self._release()
        return tokens | self._thread.cursor.changed if self.writing else tokens

    def close(self) -> None:
        """Let go of the file now, unless a thread is using it."""
        with self._state:
            self._close_if_idle()

    def delete(self) -> None:
        with self._released():
            self.path.unlink(missing_ok=True)
            Path(f"{self.path}.wal").unlink(missing_ok=True)

    def move(self, path: Path) -> None:
        """Rename the file. Whoever goes on with the course must open it under the new path."""
        with self._released():
            self.path.rename(path)
            with suppress(FileNotFoundError):
                Path(f"{self.path}.wal").rename(f"{path}.wal")

    @contextmanager
    def _released(self) -> Iterator[None]:
        with self._writer, self._state:
            self._close_if_idle()
            if self._database is not None:
                raise KcdashError(f"{self.path.name} is in use. Try again when its work has finished.")
            yield
            self._memos.clear()

    def _acquire(self, *, create: bool = False) -> Database:
        with self._state:
            if self._database is None:
                self._database, self._read_only = opening.connect(self.path, create=create)
                self._opened_at = time.monotonic()
                self._era += 1
            self._users += 1
            return self._database

    def _release(self) -> None:
        with self._state:
            self._users -= 1
            if self._users:
                return
            self._idle_since = time.monotonic()
            if self._idle_since - self._opened_at > LONGEST_TURN_SECONDS:
                self._close_if_idle()
                time.sleep(2 * opening.RETRY_SECONDS)  # long enough for a waiting process to get in
            elif self._closer is None:
                self._closer = threading.Thread(target=self._close_when_idle, daemon=True)
                self._closer.start()

    def _close_when_idle(self) -> None:
        while True:
            time.sleep(LINGER_SECONDS / 10)
            with self._state:
                if self._users or time.monotonic() - self._idle_since >= LINGER_SECONDS:
                    self._closer = None  # if the file is in use, its release starts the wait again
                    self._close_if_idle()
                    return

    def _close_if_idle(self) -> None:
        if self._database is not None and not self._users:
            database, self._database = self._database, None
            database.close()


_STORES: dict[Path, Store] = {}


@atexit.register
def _close_all() -> None:
    for store in list(_STORES.values()):
        store.close()
