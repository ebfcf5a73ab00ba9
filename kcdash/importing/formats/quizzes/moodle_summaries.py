"""A question as Moodle's Responses report sums it up: its text, then its options in this student's order."""

import re

from kcdash.domain.quiz import QuizQuestion
from kcdash.importing.formats.quizzes.layout import Names
from kcdash.importing.formats.quizzes.marks import answer_parts
from kcdash.importing.formats.quizzes.sheet import NOTHING

_MATCHING = re.compile(r"\{([^{}]*)\} -> \{([^{}]*)\}$")
_COLONS_TRIED = 20


def summarised_question(slot: str, cells: Names) -> QuizQuestion | None:
    """From the cells of `Question n` and `Right answer n`, either of which the file may lack."""
    if cells[0] == "-":  # the attempt had nothing in this slot
        return None
    summary, right = ("" if cell in NOTHING else cell for cell in cells)
    if found := _MATCHING.search(summary):
        text, options = summary[: found.start()], _parts(found[1]) + _parts(found[2])
    else:
        text, options = _text_and_options(summary, right)
    return QuizQuestion(slot, text=text.strip(), options=options, answer="; ".join(_parts(right)))


def _text_and_options(summary: str, right: str) -> tuple[str, Names]:
    """Options follow a colon, and so may anything else. The right answer must be among them."""
    colons = [found.start() for found in re.finditer(": ", summary)][::-1][:_COLONS_TRIED]
    # Likeliest after the end of a line or a sentence, and then wherever it leaves the most options.
    colons.sort(
        key=lambda at: (summary[at - 1 : at] == "\n", summary[at - 1 : at] in "?.:", summary.count("; ", at)),
        reverse=True,
    )
    for at in colons:
        tail = summary[at + 2 :]
        if "; " in tail and answer_parts(right) <= answer_parts(tail):
            return summary[:at], _parts(tail)
    return summary, ()


def _parts(text: str) -> Names:
    parts = text.split("\n; " if "\n; " in text else "; ")
    return tuple(sorted(filter(None, map(str.strip, parts))))
