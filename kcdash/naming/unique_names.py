"""From what a language model wrote to short names that differ from each other, with no numbering."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

MOST_WORDS = 7  # of a name, and again of what tells it from others
MOST_CHARACTERS = 50
_WRAPPING = '"“”`. \n'
_FOCUS = re.compile(r"\s\((.*?)\)?$|（(.*?)）?$|:\s(.*)")
_FILLER = re.compile(r"^(?:understanding (?:and applying |of )?(?:the )?|e\.g\.,? )", re.I)
_JOINT = re.compile(r"[,;]\s|\s(?:and|or|in|of|for|with|using|from|to|on|by|between)\s")


class Proposal(NamedTuple):
    written: str  # a name, perhaps followed by its focus in brackets
    details: Sequence[str]  # other words that could tell it from another of the same name
    current: str


def unique_names(proposals: Mapping[int, Proposal], taken: Iterable[str]) -> dict[int, str]:
    """A name for each id. Those that would share one each get their focus, or else another detail.

    A proposal that nothing tells apart is left out, to keep its current name, which nobody else then gets.
    """
    reserved, left = {name.casefold() for name in taken}, dict(proposals)
    while True:
        wanted = Counter(split_focus(proposal.written)[0].casefold() for proposal in left.values())
        used, names = set(reserved), {}
        for key, proposal in left.items():
            name, focus = split_focus(proposal.written)
            details = [one for one in (focus, *map(tidy, proposal.details)) if _adds_to(name, one)]
            options = [f"{name}: {_lowered(detail)}" for detail in details]
            options.insert(0 if wanted[name.casefold()] == 1 else int(_adds_to(name, focus)), name)
            if name and (free := [option for option in options if option.casefold() not in used]):
                names[key] = free[0]
                used.add(free[0].casefold())
        if len(names) == len(left):
            return names
        reserved |= {proposal.current.casefold() for key, proposal in left.items() if key not in names}
        left = {key: left[key] for key in names}


def split_focus(written: str) -> tuple[str, str]:
    """The name and the focus in "Name (focus)" or "Name: focus"."""
    written = written.strip(_WRAPPING)
    found = _FOCUS.search(written)
    name = tidy(written[: found.start()] if found else written)
    return name[:1].upper() + name[1:], tidy(found[found.lastindex or 0]) if found else ""


def tidy(text: str) -> str:
    """One short line without quotes, filler or ~~, which DataShop reads as a break between two KCs."""
    line = _FILLER.sub("", " ".join(re.sub(r"~+", "~", text.replace("**", "")).split()).strip(_WRAPPING))
    ends = [len(line), *(joint.start() for joint in reversed(list(_JOINT.finditer(line))))]
    spaces = [space.start() for space in reversed(list(re.finditer(" ", line)))]
    for end in [*ends, *spaces]:
        if end <= MOST_CHARACTERS and len(line[:end].split()) <= MOST_WORDS:
            return line[:end].rstrip(",;")
    return line[:MOST_CHARACTERS]


def _adds_to(name: str, detail: str) -> bool:
    """Whether it has a word that the name lacks. A number alone tells nothing."""
    return any(word not in name.casefold() for word in re.findall(r"[^\W\d_]{2,}", detail.casefold()))


def _lowered(detail: str) -> str:
    """In lower case after a colon, unless it begins with an acronym or a possessive such as "Ohm's"."""
    first = detail.split()[0]
    return detail[0].lower() + detail[1:] if first.isalpha() and first[1:].islower() else detail
