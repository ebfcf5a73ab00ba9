"""Questions as Moodle's Responses report sums them up: the text, with the options in each student's order."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

from kcdash.domain.quiz import QuizQuestion
from kcdash.domain.source import Names
from kcdash.importing.formats.quizzes.marks import answer_parts
from kcdash.importing.formats.quizzes.sheet import NOTHING

_MATCHING = re.compile(r"\{(.*)\} -> \{(.*)\}$", re.DOTALL)
_GAP = re.compile(r"(?<=\{)[^{}]*; [^{}]*(?=\})")  # of a cloze question
# A download has three spaces where the summary had a line break, which a spreadsheet may have cut to one.
_BREAKS = (r"(?:\s\s+|\n)", r"\s", "")
_COLONS_TRIED = 20


def slot_questions(slot: str, cells: Iterable[Names]) -> dict[Names, QuizQuestion]:
    """The question of each pair of `Question n` and `Right answer n` in a slot. The file may lack either.

    Summaries that differ only in the order of their parts are one question, however each would be parsed.
    """
    shuffles: dict[Hashable, list[Names]] = defaultdict(list)
    for summary, right in cells:
        if summary != "-":  # or the attempt had nothing in this slot
            opening, *_ = re.split(r": |\{", summary, maxsplit=1)
            rest = "".join(sorted(summary.replace(" ", ""))) if "; " in summary else summary
            shuffles[opening, rest, answer_parts(right)].append((summary, right))
    found: dict[Names, QuizQuestion] = {}
    for alike in shuffles.values():
        found |= dict.fromkeys(
            alike, _parsed(slot, *("" if cell in NOTHING else cell for cell in min(alike)))
        )
    return found | _mended(found)


def _parsed(slot: str, summary: str, right: str) -> QuizQuestion:
    if (found := _MATCHING.search(summary)) and "; " in summary:
        text, options = summary[: found.start()], _parts(found[1]) + _parts(found[2])
    else:
        text, options = _text_and_options(summary, right)
    text = _GAP.sub(lambda gap: "; ".join(_parts(gap[0])), text) if not options else text
    return QuizQuestion(slot, text=text.strip(), options=options, answer="; ".join(_parts(right)))


def _text_and_options(summary: str, right: str) -> tuple[str, Names]:
    """Options follow a colon, and so may anything else. The right answer must be among them."""
    if after_break := re.search(_BREAKS[0] + ": ", summary):
        return summary[: after_break.start()], _parts(summary[after_break.end() :])
    colons = [found.start() for found in re.finditer(": ", summary)][::-1][:_COLONS_TRIED]
    # Likeliest after a space or a sentence, and then wherever it leaves the most options.
    colons.sort(key=lambda at: (summary[at - 1 : at] in " ?.:", summary.count("; ", at)), reverse=True)
    for at in colons:
        tail = summary[at + 2 :]
        if "; " in _GAP.sub("", tail) and answer_parts(right) <= answer_parts(tail):
            return summary[:at], _parts(tail)
    return summary, ()


def _parts(text: str) -> Names:
    """Split at the most marked kind of separator that the text has, since code has semicolons too."""
    parts = next((parts for space in _BREAKS if len(parts := re.split(f"{space}; ", text)) > 1), [text])
    return tuple(sorted(filter(None, map(str.strip, parts))))


def _mended(found: dict[Names, QuizQuestion]) -> dict[Names, QuizQuestion]:
    """One question for the summaries that Moodle has cut in different places.

    It takes `x<3` for the start of a tag, and drops all up to the next `>`, which depends on the order. Such
    summaries have one right answer, and one stem with lists of several lengths or else a list with no start.
    """
    by_stem: dict[Hashable, list[Names]] = defaultdict(list)
    by_start: dict[Hashable, list[Names]] = defaultdict(list)
    for cells, question in found.items():
        if question.options:
            by_stem[question.text, question.answer].append(cells)
        else:
            by_start[question.answer].append(cells)
    cut = [alike for alike in by_stem.values() if len({len(found[one].options) for one in alike}) > 1]
    cut += [
        alike
        for alike in by_start.values()
        if any(re.search(_BREAKS[0] + "; ", _GAP.sub("", one)) for one, _ in alike)
    ]
    mended: dict[Names, QuizQuestion] = {}
    for alike in cut:
        if text := os.path.commonprefix([found[one].text for one in alike]).strip():  # noqa: RUF071
            mended |= dict.fromkeys(alike, replace(found[alike[0]], text=text, options=()))
    return mended
