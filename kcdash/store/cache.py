"""Results that are kept for exactly as long as their inputs stay the same.

The store notes every read, and no input is ever listed by hand:

- `cached` keeps a result in memory until something that it read has changed;
- `stored` keeps a slow result in the course under a hash of its arguments and its code, and refuses
  a function that reads anything else;
- `Watch` tells a background job the same about its own result.

Each caller gets a table of its own. Other results are shared, so callers must not change them.
"""

import re
from collections import OrderedDict
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from kcdash.digest import digest, fingerprint
from kcdash.progress import Progress, silent
from kcdash.store import encoding, tracking
from kcdash.store.database import Store
from kcdash.store.tracking import Reads

P = ParamSpec("P")
T = TypeVar("T")

MEMO_ENTRIES = 16  # for each cached function

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from (kcdash[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cached(function: Callable[Concatenate[Store, P], T]) -> Callable[Concatenate[Store, P], T]:
    """Remember a function of a store and hashable arguments. What it returns must not read the store."""

    @wraps(function)
    def remembered(store: Store, /, *args: P.args, **kwargs: P.kwargs) -> T:
        memo = store.memos.setdefault(function, OrderedDict())
        key = args, tuple(kwargs.items())
        reads, value = memo.get(key, (None, None))
        try:
            if reads is None or _changed(store, reads):
                with tracking.recording() as reads:
                    value = function(store, *args, **kwargs)
                memo[key] = reads, value
                if len(memo) > MEMO_ENTRIES:
                    memo.popitem(last=False)
        except (LookupError, ValueError):
            if not _changed(store, reads or {}):
                raise
            # Another thread wrote between two of its reads, which then did not fit together.
            reads = {}
            return remembered(store, *args, **kwargs)
        finally:
            tracking.note(reads or {})
        # pandas copies a table's data only if its holder changes it.
        return value.copy(deep=False) if hasattr(value, "iloc") else value

    return remembered


def by_value(function: Callable[Concatenate[Store, P], T]) -> Callable[Concatenate[Store, P], T]:
    """For a quick look-up, such as one setting: callers depend on its value, and not on its whole table."""

    @wraps(function)
    def looked_up(store: Store, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with tracking.recording():
            value = function(store, *args, **kwargs)
        tracking.note({(function, args, tuple(kwargs.items())): value})
        return value

    return looked_up


class stored(Generic[T]):
    """Keep `function(store, *inputs, progress)` in the course.

    The function gets the store only to use other stored results. `encoding` says what it may return.
    """

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._name = f"{function.__module__}.{function.__name__}"

    def __call__(self, store: Store, *inputs: object, progress: Progress = silent) -> T:
        key = self._key(inputs)
        if (data := _load(store, key)) is not None:
            return encoding.decode(data)

        def report(done: float, activity: str) -> None:
            with tracking.recording():  # whoever listens may read what they like
                progress(done, activity)

        with tracking.recording() as reads:
            value = self._function(store, *inputs, report)
        if reads:
            raise RuntimeError(f"{self._name} read the course. Pass what it needs as an argument.")
        with store.write() as db:
            db.execute(
                "DELETE FROM results WHERE starts_with(key, ?) AND NOT starts_with(key, ?)",
                [f"{self._name} ", self._prefix],
            )
            db.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", [key, encoding.encode(value)])
        return value

    def is_ready(self, store: Store, *inputs: object) -> bool:
        return _has(store, self._key(inputs))

    def if_ready(self, store: Store, *inputs: object) -> T | None:
        """The result, or None if it has not been computed."""
        return self(store, *inputs) if self.is_ready(store, *inputs) else None

    @property
    def _prefix(self) -> str:
        return f"{self._name} {code_version(self._function.__module__)} "

    def _key(self, inputs: tuple[object, ...]) -> str:
        return self._prefix + fingerprint(inputs)


class Watch:
    """Runs some work, and can tell later whether anything that it read has changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reads: Reads = {}

    def run(self, work: Callable[..., T], *arguments: object) -> T:
        with tracking.recording(self._reads):
            return work(*arguments)

    def outdated(self) -> bool:
        return _changed(self._store, dict(self._reads))


def _changed(store: Store, reads: Reads) -> bool:
    revisions = store.revisions()

    def now(source: Any) -> object:
        if isinstance(source, str):
            return revisions.get(source)
        function, args, kwargs = source
        return function(store, *args, **dict(kwargs))

    with tracking.recording():
        return any(now(source) != seen for source, seen in reads.items())


def _load(store: Store, key: str) -> bytes | None:
    with tracking.recording():  # a key's value never changes, so nothing depends on this read
        rows = store.rows("SELECT value FROM results WHERE key = ?", key)
    return rows[0][0] if rows else None


@by_value
def _has(store: Store, key: str) -> bool:
    return key in _keys(store)


@cached
def _keys(store: Store) -> set[str]:
    return {key for (key,) in store.rows("SELECT key FROM results")}


@cache
def code_version(module: str) -> str:
    """A hash of the module and all of kcdash that it imports, at any depth, except the store.

    With it in a stored result's key, no version number is raised by hand.
    """
    sources: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources and not name.startswith("kcdash.store"):
            sources[name] = _source(name)
            for package, names in _IMPORT.findall(sources[name]):
                waiting += [package, *(f"{package}.{member}" for member in re.findall(r"\w+", names))]
    return digest(sources)[:12]


@cache
def _source(name: str) -> str:
    """Empty for a package, and for a name inside a module."""
    path = _ROOT.joinpath(*name.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""
