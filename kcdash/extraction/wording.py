"""A question as one text to embed."""

import re

from kcdash.domain.question import Question, plain_text

LONG_STEM = 600
ENDING = 350
# Far past what any embedding model reads, and within the API's limit for one input.
LONGEST_TEXT = 4000
_BREAK = re.compile(r"(?<=[.?!:])\s|\n")


def question_text(question: Question) -> str:
    """Its own words first: a model reads only so far, and a long scenario must not push them out."""
    stem, scenario = own_words(question)
    choices = [plain_text(option) for option in question.options] or [question.answer]
    text = " ".join(" ".join([question.focus, stem, *choices, scenario]).split())
    return text[:LONGEST_TEXT] or "(no text)"


def own_words(question: Question) -> tuple[str, str]:
    """What is asked, and the scenario before it. A long stem is taken to end with what is asked."""
    stem, shared = plain_text(question.stem), plain_text(question.shared)
    if len(stem) <= LONG_STEM:
        return stem, shared
    boundary = _BREAK.search(stem, len(stem) - ENDING, len(stem) - 30)
    cut = boundary.start() if boundary else len(stem) - ENDING
    return stem[cut:], f"{stem[:cut]}\n{shared}"
