"""From what a language model wrote to short names that differ from each other, with no numbering."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

NAME_WORDS, DETAIL_WORDS = 7, 5  # at most
MOST_CHARACTERS = 50
LONGEST_EXAMPLE = 20  # characters
STEM_LENGTH = 4
TELLING_WORDS = 2  # a focus with this many words of the key phrases that the name lacks is always shown
_WRAPPING = '"“”`. \n'
_FOCUS = re.compile(r"\s\(((?:[^()]|\([^()]*\))*)\)?$|（(.*?)）?$|:\s(.*)")
_FILLER = re.compile(r"^(?:understanding (?:and applying |of )?(?:the )?|e\.g\.,? |particularly |and )", re.I)
_OPEN_BRACKET = re.compile(r" \([^)]*$")
_JOINT = re.compile(r"[,;]\s|\s(?:and|or|in|of|for|with|using|from|to|on|by|between)\s")


class Proposal(NamedTuple):
    written: str  # a name, perhaps followed by its focus in brackets
    details: Sequence[str]  # other words that could tell it from another of the same name
    current: str
    example: str = ""  # its most typical question


def unique_names(proposals: Mapping[int, Proposal], taken: Iterable[str]) -> dict[int, str]:
    """A name for each id. Those that would say the same each get their focus, an example or another detail.

    A proposal that nothing tells apart is left out, to keep its current name, which nobody else then gets.
    """
    reserved, left = set(map(_spelling, taken)), dict(proposals)
    while True:
        wanted = Counter(_stems(split_focus(proposal.written)[0]) for proposal in left.values())
        used, names = set(reserved), {}
        for key, proposal in left.items():
            options = _options(proposal, is_shared=wanted[_stems(split_focus(proposal.written)[0])] > 1)
            if free := [option for option in options if _spelling(option) not in used]:
                names[key] = free[0]
                used.add(_spelling(free[0]))
        if len(names) == len(left):
            return names
        reserved |= {_spelling(proposal.current) for key, proposal in left.items() if key not in names}
        left = {key: left[key] for key in names}


def _options(proposal: Proposal, *, is_shared: bool) -> list[str]:
    """The names that it could have, the best first."""
    name, focus = split_focus(proposal.written)
    if not name:
        return []

    def with_details(details: Iterable[str]) -> list[str]:
        return [f"{name}: {_lowered(detail)}" for detail in details if _adds_to(name, detail)]

    narrower, example = with_details([focus]), proposal.example.rstrip("=? ")
    if 0 < len(example) <= LONGEST_EXAMPLE:
        # So short a question is mostly a formula, which shows its form better than a model's words do.
        narrower.insert(0, f"{name} ({tidy(example, LONGEST_EXAMPLE)})")
    last_resorts = with_details(map(tidy, proposal.details))
    # In "Key concepts (superkeys and candidate keys)" it is the focus that says what the questions ask.
    is_vague = len(_stems(focus) & _stems(" ".join(proposal.details)) - _stems(name)) >= TELLING_WORDS
    return [*narrower, name, *last_resorts] if is_shared or is_vague else [name, *narrower, *last_resorts]


def split_focus(written: str) -> tuple[str, str]:
    """The name and the focus in "Name (focus)" or "Name: focus"."""
    written = written.strip(_WRAPPING)
    found = _FOCUS.search(written)
    name = tidy(written[: found.start()] if found else written, NAME_WORDS)
    return name[:1].upper() + name[1:], tidy(found[found.lastindex or 0]) if found else ""


def tidy(text: str, most_words: int = DETAIL_WORDS) -> str:
    """One short line without quotes, filler or ~~, which DataShop reads as a break between two KCs."""
    line = _FILLER.sub("", " ".join(re.sub(r"~+", "~", text.replace("**", "")).split()).strip(_WRAPPING))
    ends = [len(line), *(joint.start() for joint in reversed(list(_JOINT.finditer(line))))]
    spaces = [space.start() for space in reversed(list(re.finditer(" ", line)))]
    for end in [*ends, *spaces]:
        if end <= MOST_CHARACTERS and len(line[:end].split()) <= most_words:
            return _OPEN_BRACKET.sub("", line[:end]).rstrip(",;")
    return line[:MOST_CHARACTERS]


def _adds_to(name: str, detail: str) -> bool:
    """Whether the detail has a word that is neither in the name nor made of its initials."""
    initials = "".join(word[0] for word in _spelling(name).split())
    acronyms = {
        word.casefold() for word in re.findall(r"\b[A-Z]{2,}\b", detail) if word.casefold() in initials
    }
    return bool(_stems(detail) - _stems(name) - acronyms)


def _spelling(name: str) -> str:
    """Equal for names that differ only by capitals, or by hyphens between words."""
    return re.sub(r"(?<=[a-z]{2})-(?=[a-z]{2})", " ", name.casefold())


def _stems(text: str) -> frozenset[str]:
    """The starts of its words, so that "Reading tides" and "Tide readings" are alike. Numbers say nothing."""
    return frozenset(word[:STEM_LENGTH] for word in re.findall(r"[^\W\d_]{2,}", text.casefold()))


def _lowered(detail: str) -> str:
    """In lower case after a colon, unless it begins with an acronym or a possessive such as "Ohm's"."""
    first = detail.split()[0]
    return detail[0].lower() + detail[1:] if first.isalpha() and first[1:].islower() else detail
