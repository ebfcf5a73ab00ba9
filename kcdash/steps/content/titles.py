"""A line for each item, by which an instructor will know it."""

import re

import pandas as pd

from kcdash.domain.question import Question, plain_text
from kcdash.extraction.wording import own_words
from kcdash.store import items, questions
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import shorten

LONGEST = 220
TOO_SHORT = 60  # such as "Which of these is true?", where the options say what it is about
_LATEX_LAYOUT = re.compile(r"\$\$|\\(?:left|right|displaystyle)(?![a-z])")


@cached
def item_titles(store: Store) -> pd.DataFrame:
    """`title` is the start of the item's question, or else its problem and step names."""
    table, known = items.load(store), questions.load(store)
    titles = [
        (question_title(known[question]) if question else "") or f"{problem} {step}".strip()
        for question, problem, step in zip(table.question, table.problem, table.step, strict=True)
    ]
    return table[["error_rate", "responses"]].assign(title=titles)


def question_title(question: Question) -> str:
    asked, _ = own_words(question)
    options = "; ".join(map(plain_text, question.options)) if len(asked) < TOO_SHORT else ""
    return shorten(_LATEX_LAYOUT.sub("", f"{asked} {options}"), LONGEST)
