"""A question as one text to embed and compare."""

from collections.abc import Sequence

from kcdash.content.plain_formulas import plain_formulas
from kcdash.content.sentences import Wording, read_wordings
from kcdash.domain.question import Question, plain_text

# Far past what any embedding model reads, and within the API's limit for one input.
LONGEST_TEXT = 4000


def question_texts(questions: Sequence[Question]) -> list[str]:
    """A text for each question, with a sentence a line. It is empty if the question has nothing to read."""
    return list(map(question_text, questions, read_wordings(questions)))


def question_text(question: Question, wording: Wording) -> str:
    """What it asks comes first: a model reads only so far, and a long scenario must not push that out."""
    stock = wording.stock if wording.sharers.keys() - wording.stock else set()
    choices = [plain_text(option) for option in question.options] or [question.answer]
    # A lone letter only points at an option.
    choices = [plain_formulas(text) for text in choices if len(text) > 1 or not text.isalpha()]
    lines = [*wording.asked, " ".join(" ".join(choices).split()), *wording.scenario]
    text = "\n".join(line for line in lines if line and line not in stock)
    return f"{question.focus}\n{text}".strip()[:LONGEST_TEXT] if text else ""
