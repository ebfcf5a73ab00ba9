"""A course's questions as texts to compare, and the languages that they are in."""

from kcdash.content import sentences
from kcdash.language import language_shares
from kcdash.progress import Progress
from kcdash.store import questions
from kcdash.store.cache import cached, stored
from kcdash.store.database import Store


@cached
def question_texts(store: Store) -> list[str]:
    """In the order of `questions.load`. Empty for a question with nothing to read."""
    return sentences.question_texts(list(questions.load(store).values()))


@cached
def languages(store: Store) -> dict[str, float]:
    """The share of the questions' prose in each language, the largest first."""
    return _language_shares(store, question_texts(store))


@stored
def _language_shares(store: Store, texts: list[str], progress: Progress) -> dict[str, float]:
    """Stored, since loading the identifier would slow every command."""
    return language_shares(texts)
