"""A hash of the code behind a stored result, so that no version number is raised by hand."""

import re
from functools import cache
from pathlib import Path

from kcdash.digest import digest

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from (kcdash[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def code_version(module: str) -> str:
    """Covers the module and all of kcdash that it imports, at any depth, except the store."""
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
