"""Reading a reply's lines, however a chatbot or its window has dressed them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kcdash.domain.raw_kc_record import one_line
from kcdash.drafting.skill_lists.prompts import Skill
from kcdash.words import shorten

LONGEST_LINE = 20_000  # characters; room for a line that holds every tag
LONGEST_NAME, LONGEST_TOPIC, LONGEST_SENTENCE = 120, 60, 300
_DRESS = re.compile(r"\*\*|__(?=\w)|(?<=\w)__|`|\\(?=[|_*.\[\]-])|[\u200b-\u200f\ufeff]")
_BULLET = re.compile(r"^(?:[-*•>#|]+\s*)+")
_JOINT = r"\s*(?:[|:.)=→–—]|-+>?)\s*"
_QUESTION = r"(?:Q(?:uestion)?\s*|#)?(\d{1,6})"
_KEY = re.compile(rf"KEY\W*{_QUESTION}{_JOINT}(.+)", re.IGNORECASE)
_TAG = re.compile(rf"{_QUESTION}(?:\s*[-–]\s*(\d{{1,6}}))?(?:{_JOINT}|\s+(?=S\d))(.+)", re.IGNORECASE)
_SHORT_TAG = re.compile(rf"(?<!\w){_QUESTION}\s*[:=]\s*(S\d+(?:\s*[,+/]\s*S\d+)*|none)\b", re.IGNORECASE)
_SKILL_NUMBER = re.compile(r"\bS\s?(\d{1,6})\b", re.IGNORECASE)
_NUMBERS_AT_END = re.compile(r"(?:\bS\d+\b[\s,;+/&.]*(?:and )?)+(?:\([^()]*\))?$", re.IGNORECASE)


class TagLine(NamedTuple):
    question: int
    quote: str  # the words that it copied from the question, if any
    skills: tuple[int | str, ...]  # numbers or names, the main one first; empty for "none"


class Lines(NamedTuple):
    skills: dict[int, Skill | None]  # None for a number that the reply gives to two skills
    tags: list[TagLine]
    doubts: dict[int, str]  # why a question's key seems wrong
    ends_in_tag: bool  # the last tag stands at the very end, so it may have been cut short


def read_lines(reply: str, letter: str = "S") -> Lines:
    """All that the reply says. `letter` stands before the number of each skill that it defines."""
    defined: dict[int, dict[str, Skill]] = defaultdict(dict)
    tags, doubts, ends_in_tag = list[TagLine](), {}, False
    skill_line = re.compile(rf"(?:\d+[.)]\s*)?{letter}\s?(\d{{1,6}}){_JOINT}(.+)", re.IGNORECASE)
    for raw in reply.splitlines(keepends=True):
        line = _BULLET.sub("", one_line(_DRESS.sub("", raw[:LONGEST_LINE].replace("\t", "|"))))
        line, is_open = line.replace("｜", "|").rstrip("| "), raw[-1] not in "\r\n|`"
        if found := _KEY.match(line):
            doubts[int(found[1])] = shorten(found[2], LONGEST_SENTENCE)
        elif found := skill_line.match(line):
            if skill := _skill(found[2], is_open=is_open):
                defined[int(found[1])].setdefault(skill.name.casefold(), skill)
        elif on_line := list(_tags(line)):
            tags += on_line
            ends_in_tag = is_open
    skills = {
        number: None if len(all_) > 1 else next(iter(all_.values())) for number, all_ in defined.items()
    }
    return Lines(skills, tags, doubts, ends_in_tag)


def may_be_cut(line: TagLine, numbers: Collection[int]) -> bool:
    """Whether its last skill could be the start of another's number, as S1 is of S12."""
    last = str(line.skills[-1]) if line.skills else "none"
    return any(other != last and other.startswith(last) for other in map(str, numbers))


def _skill(text: str, *, is_open: bool) -> Skill | None:
    """From "topic | name | sentence". Without bars it is "name: sentence", or a name alone."""
    cells = [cell.strip(' "“”*') for cell in text.split("|")]
    if len(cells) == 1:
        cells = ["", *re.split(r":\s| [-–—] ", cells[0], maxsplit=1)]
    elif len(cells) == 2 and cells[1].endswith((".", "。")):
        cells.insert(0, "")
    topic, name, *sentence = cells
    # The form's own words and its example are no skill, and neither is a name that was cut off.
    if name.casefold() in ("", "name", "balance redox equations") and topic.casefold() in ("", "topic"):
        return None
    if not name or (is_open and not sentence):
        return None
    name = shorten(re.sub("~+", "~", name.rstrip(".")), LONGEST_NAME)  # DataShop splits KCs at ~~
    return Skill(name, shorten("|".join(sentence), LONGEST_SENTENCE), shorten(topic, LONGEST_TOPIC))


def _tags(line: str) -> Iterator[TagLine]:
    if len(short := _SHORT_TAG.findall(line)) > 1:
        yield from (TagLine(int(number), "", _skills(skills)) for number, skills in short)
    elif found := _TAG.match(line):
        first, last, rest = int(found[1]), int(found[2] or found[1]), found[3]
        cells = [cell.strip() for cell in rest.split("|")]
        if len(cells) == 1 and (numbers := _NUMBERS_AT_END.search(rest)):
            cells = [rest[: numbers.start()], numbers[0]]
        # A table may give the main skill and the others a column each, and fill an empty one with a dash.
        start = len(cells) - 1
        while start and _NUMBERS_AT_END.match(cells[start - 1]) and start > (len(cells) > 2):
            start -= 1
        quote, skills = "|".join(cells[:start]).strip(' "“”:-–—…'), ", ".join(cells[start:])
        if last - first < LONGEST_LINE:
            yield from (TagLine(number, quote, _skills(skills)) for number in range(first, last + 1))


def _skills(cell: str) -> tuple[int | str, ...]:
    if numbers := _SKILL_NUMBER.findall(cell):
        return tuple(dict.fromkeys(map(int, numbers)))
    if cell.casefold().strip(". ") == "none":
        return ()
    return tuple(name.strip(' ."') for name in cell.split(";"))
