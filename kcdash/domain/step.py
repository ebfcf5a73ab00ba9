"""A problem's place in the course, which each of DataShop's exports spells in its own way."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Levels = Sequence[tuple[str, str]]  # (title, name), outermost first

_BRACKETED_TITLE = re.compile(r"(?:^|, )\(([^()]+)\)\s")
# In `unit A, module B` a comma may also be part of a name, so only usual titles start a level.
_TITLES = "sequence|course|unit|module|section|chapter|lesson|topic|container|page|level"
_USUAL_TITLE = re.compile(rf"(?:^(\S+)|, ((?:sub)?(?:{_TITLES})\d*)) ", re.IGNORECASE)
# What an upload to DataShop says for a step that has no hierarchy or no name.
_NO_LEVEL, _NO_STEP = ("Unit", "All"), "answer"
ENOUGH_UNITS = 4


class Step(NamedTuple):
    hierarchy: str  # unit A, module B
    problem: str
    step: str
    levels: str | None = None  # (unit) A, (module) B, where the file marks the levels

    @classmethod
    def from_levels(cls, levels: Levels, problem: str, step: str) -> "Step":
        used = [(title, level) for title, level in levels if level]
        return cls(", ".join(map(" ".join, used)), problem, step, bracketed(used))

    @classmethod
    def from_text(cls, hierarchy: str, problem: str, step: str) -> "Step":
        if _BRACKETED_TITLE.match(hierarchy):
            return cls.from_levels(_split(_BRACKETED_TITLE, hierarchy), problem, step)
        return cls(hierarchy, problem, step)

    @property
    def key(self) -> tuple[str, str, str]:
        """Equal for one step in all three exports."""
        place = re.sub(r"[()]", "", self.hierarchy or " ".join(_NO_LEVEL)).casefold()
        return _plain(place), _plain(self.problem), _plain(self.step or _NO_STEP)

    def uploadable(self) -> "Step":
        """With the level and the step name that DataShop demands of every step."""
        return Step.from_levels(self.split() or [_NO_LEVEL], self.problem, self.step or _NO_STEP)

    def split(self) -> Levels:
        if self.levels is not None:
            return _split(_BRACKETED_TITLE, self.levels)
        if self.hierarchy and " " not in self.hierarchy:
            return [("Unit", self.hierarchy)]
        return _split(_USUAL_TITLE, self.hierarchy)


def bracketed(levels: Levels) -> str:
    return ", ".join(f"({title}) {name}" for title, name in levels)


def unit_names(steps: Iterable[Step]) -> list[str]:
    """Each step's name at the outermost level that divides the course into several parts."""
    places = [step._replace(problem="", step="") for step in steps]
    paths = {place: [_readable(*level) for level in place.split()] for place in set(places)}
    depths = range(1, max(map(len, paths.values()), default=0) + 1)
    depth = max(
        depths, key=lambda d: min(len({tuple(path[:d]) for path in paths.values()}), ENOUGH_UNITS), default=0
    )
    return ["".join(paths[place][:depth][-1:]) for place in places]


def _plain(name: str) -> str:
    """Without the differences that nobody can see, which editors bring in."""
    return name if name.isascii() else unicodedata.normalize("NFC", name).replace("\xa0", " ")


def _readable(title: str, name: str) -> str:
    return name if re.search(r"[^\W\d_]{3}", name) else f"{title.capitalize()} {name}"


def _split(titles: re.Pattern[str], text: str) -> Levels:
    marks = list(titles.finditer(text))
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    return [
        (mark[mark.lastindex or 0], text[mark.end() : end]) for mark, end in zip(marks, ends, strict=False)
    ]
