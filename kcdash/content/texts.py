"""A course's questions as texts to compare, and the languages that they are in."""

from kcdash.content import sentences
from kcdash.language import language_shares
from kcdash.store import questions
from kcdash.store.cache import cached
from kcdash.store.database import Store


@cached
def question_texts(store: Store) -> list[str]:
    """In the order of `questions.load`. Empty for a question with nothing to read."""
    return sentences.question_texts(list(questions.load(store).values()))


@cached
def languages(store: Store) -> dict[str, float]:
    """The share of the questions' prose in each language, the largest first."""
    return language_shares(question_texts(store))
