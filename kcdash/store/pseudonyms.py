"""The ids under which students leave a course.

A pseudonym is a keyed hash of the student's id. The key is random and stays in the course, so a class list
is not enough to undo one.
"""

import hmac
import re
import secrets
from collections.abc import Sequence

from kcdash.store import settings
from kcdash.store.database import Store

_KEY = "pseudonym_key"
# DataShop's own ids, the sample's, and short running numbers. Its layout alone proves nothing.
_ANONYMOUS = re.compile(r"(Stu|Simulated)_[0-9a-f]{10,40}|(?i:s|stu|student|simulated)[_ -]?\d{1,4}")
_PSEUDONYM = re.compile(r"Stu_[0-9a-f]{32}")


def ensure_key(store: Store) -> None:
    if settings.load(store, _KEY) is None:
        settings.save(store, _KEY, secrets.token_hex(32))


def for_export(store: Store) -> dict[str, str]:
    """The id to export for each student of the responses in use, in the order of their numbers."""
    key = settings.load(store, _KEY)
    rows = store.rows(
        """SELECT name, bool_and(from_datashop) FROM students JOIN term_logs USING (log)
        JOIN logs ON logs.id = log WHERE in_use GROUP BY name ORDER BY name"""
    )
    return {
        name: name if from_datashop and _ANONYMOUS.fullmatch(name) else _pseudonym(key, name)
        for name, from_datashop in rows
    }


def undone(store: Store, names: Sequence[str]) -> list[str]:
    """A file's student ids, with this course's own pseudonyms turned back into the ids behind them."""
    if not any(_PSEUDONYM.fullmatch(name) for name in names):
        return list(names)
    key, known = settings.load(store, _KEY), store.rows("SELECT DISTINCT name FROM students")
    originals = {_pseudonym(key, name): name for name in {name for (name,) in known} - set(names)}
    return [originals.get(name, name) for name in names]


def _pseudonym(key: str, name: str) -> str:
    return f"Stu_{hmac.new(key.encode(), name.encode(), 'sha256').hexdigest()[:32]}"
