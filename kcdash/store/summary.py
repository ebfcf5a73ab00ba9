"""A course in a few numbers. Nothing here may import NumPy or pandas: `kcdash info` must be instant."""

from typing import Any

from kcdash.domain.outcome import Outcome
from kcdash.store import kc_models
from kcdash.store.cache import cached
from kcdash.store.database import Store


@cached
def info(store: Store) -> dict[str, Any]:
    """Responses without a known outcome, and questions made from names alone, are not counted."""
    (counts,) = store.rows(
        f"""SELECT count(DISTINCT student), (SELECT count(*) FROM items), count(*),
            (SELECT count(*) FROM questions WHERE NOT names_only),
            (SELECT count(*) FROM links JOIN questions ON questions.id = links.question
                WHERE NOT names_only AND item IN (SELECT id FROM items))
        FROM responses WHERE log IN (SELECT id FROM logs WHERE in_use) AND outcome <> {Outcome.UNKNOWN}"""
    )
    names = ("students", "items", "responses", "questions", "matched_items")
    models = {model.name: model.kcs for model in kc_models.summaries(store)}
    return {**dict(zip(names, counts, strict=True)), "models": models}


@cached
def simulated(store: Store) -> bool:
    """Whether every student's id says so, as the sample's do."""
    [(all_say_so,)] = store.rows(
        "SELECT bool_and(starts_with(name, 'Simulated')) "
        "FROM students JOIN logs ON logs.id = log WHERE in_use"
    )
    return bool(all_say_so)


def has_raw_kcs(store: Store) -> bool:
    return bool(store.rows("SELECT 1 FROM raw_kcs WHERE question IN (SELECT id FROM questions) LIMIT 1"))
