"""A line for each item, by which an instructor will know it."""

import pandas as pd

from kcdash.domain.question import plain_text
from kcdash.store import items, questions
from kcdash.store.database import Store, derived
from kcdash.words import shorten

LONGEST = 220


@derived("items", "responses", "links", "questions")
def item_titles(store: Store) -> pd.DataFrame:
    """`title` is the start of the item's question, or else its problem and step names."""
    table, known = items.load(store), questions.load(store)
    titles = [
        shorten(plain_text(known[question].stem) if question else "", LONGEST) or f"{problem} {step}".strip()
        for question, problem, step in zip(table.question, table.problem, table.step, strict=True)
    ]
    return table[["error_rate", "responses"]].assign(title=titles)
