"""A line of plain text by which an instructor will know a question."""

from collections import Counter
from collections.abc import Sequence

from kcdash.content.plain_formulas import plain_formulas
from kcdash.content.sentences import Wording, read_wordings
from kcdash.domain.question import Question, plain_text
from kcdash.words import shorten

LONGEST = 220
TOO_SHORT = 60  # such as "Which of these is true?", where the rest says what it is about
CONTEXT = 60  # characters of a scenario


def find_titles(questions: Sequence[Question]) -> list[str]:
    """What each question asks. One that says too little, or the same as another, gets some context.

    A title begins with the question that is put, or else where the text begins.
    """
    wordings = read_wordings(questions)
    titles = [_title(question, wording) for question, wording in zip(questions, wordings, strict=True)]
    uses = Counter(titles)
    return [
        shorten(f"{title} {_context(question, wording)}", LONGEST)
        if uses[title] > 1 or len(title) < TOO_SHORT
        else title
        for question, wording, title in zip(questions, wordings, titles, strict=True)
    ]


def _title(question: Question, wording: Wording) -> str:
    focus = f" [{shorten(plain_formulas(question.focus), CONTEXT)}]" if question.focus else ""
    room = LONGEST - len(focus)
    if wording.opens_well:
        return shorten(" ".join(wording.asked), room) + focus
    sentences = [*wording.scenario, *wording.asked]
    # With no question mark to go by, the task is taken to stand last.
    start = len(wording.scenario)
    while start < len(sentences) - 1 and len(" ".join(sentences[start:])) > room - CONTEXT:
        start += 1
    ending = " ".join(sentences[start:])
    longest_opening = CONTEXT if wording.scenario else max(room - len(ending) - 1, CONTEXT)
    return shorten(f"{shorten(' '.join(sentences[:start]), longest_opening)} {ending}", room) + focus


def _context(question: Question, wording: Wording) -> str:
    """The opening of its scenario if the title lacks it, or else its options."""
    if wording.scenario and wording.opens_well:
        return f"({shorten(' '.join(wording.scenario), CONTEXT)})"
    options = "; ".join(filter(None, (plain_formulas(plain_text(option)) for option in question.options)))
    return f"({shorten(options, LONGEST // 2)})" if options else ""
