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
    stem, scenario = plain_text(question.stem), ""
    if len(stem) > LONG_STEM:
        boundary = _BREAK.search(stem, len(stem) - ENDING, len(stem) - 30)
        cut = boundary.start() if boundary else len(stem) - ENDING
        stem, scenario = stem[cut:], stem[:cut]
    choices = [plain_text(option) for option in question.options] or [question.answer]
    pieces = [question.focus, stem, *choices, scenario, plain_text(question.shared)]
    return " ".join(" ".join(pieces).split())[:LONGEST_TEXT] or question.problem or question.id
