"""The course format's versions. Version N is reached by running the scripts in `schema/vN`."""

from pathlib import Path

import duckdb

from kcdash.errors import KcdashError

SCHEMA_FOLDER = Path(__file__).parent / "schema"
FORMAT_VERSION = 3


def migrate(db: duckdb.DuckDBPyConnection, name: str) -> None:
    """Bring a new or older course to the current format, all or nothing."""
    version = _stored_version(db, name)
    if version == FORMAT_VERSION:
        return
    if version > FORMAT_VERSION:
        raise KcdashError(
            f"{name} was saved by a newer kcdash (format {version}). Upgrade kcdash to open it."
        )
    db.begin()
    for step in range(version + 1, FORMAT_VERSION + 1):
        for script in sorted((SCHEMA_FOLDER / f"v{step}").glob("*.sql")):
            db.execute(script.read_text(encoding="utf-8"))
    db.execute(f"CREATE OR REPLACE TABLE kcdash_format AS SELECT {FORMAT_VERSION} AS version")
    db.commit()


def is_current(db: duckdb.DuckDBPyConnection) -> bool:
    try:
        return db.execute("SELECT version FROM kcdash_format").fetchall() == [(FORMAT_VERSION,)]
    except duckdb.CatalogException:
        return False


def _stored_version(db: duckdb.DuckDBPyConnection, name: str) -> int:
    try:
        return db.execute("SELECT version FROM kcdash_format").fetchall()[0][0]
    except duckdb.CatalogException:
        if db.execute("SHOW TABLES").fetchall():
            raise KcdashError(f"{name} is a DuckDB file, but not a kcdash course.") from None
        return 0
