"""A line for each question and item, by which an instructor will know it."""

import pandas as pd

from kcdash.content.sentences import find_titles
from kcdash.store import items, questions
from kcdash.store.cache import cached
from kcdash.store.database import Store


@cached
def question_titles(store: Store) -> dict[str, str]:
    """By question id: what it asks, in plain text. Empty for a question with no text."""
    known = questions.load(store)
    return dict(zip(known, find_titles(list(known.values())), strict=True))


@cached
def item_titles(store: Store) -> pd.DataFrame:
    """`title` is what the item's question asks, or else its problem and step names."""
    table, asked = items.load(store), question_titles(store)
    titles = [
        asked.get(question) or f"{problem} {step}".strip()
        for question, problem, step in zip(table.question, table.problem, table.step, strict=True)
    ]
    return table[["error_rate", "responses"]].assign(title=titles)
