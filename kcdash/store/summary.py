"""A course in a few numbers. Nothing here may import NumPy or pandas: `kcdash info` must be instant."""

from typing import Any

from kcdash.store import kc_models, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count, listed


@cached
def info(store: Store) -> dict[str, Any]:
    """Responses without a known outcome, and questions made from names alone, are not counted."""
    students, answers = terms.sizes(store, terms.logs_of(store))
    [(items, questions, matched)] = store.rows(
        """SELECT (SELECT count(*) FROM items), (SELECT count(*) FROM questions WHERE NOT names_only),
            (SELECT count(*) FROM links JOIN questions ON questions.id = links.question
                WHERE NOT names_only AND item IN (SELECT id FROM items))"""
    )
    counts = students, items, answers, questions, matched
    names = ("students", "items", "responses", "questions", "matched_items")
    models = {model.name: model.kcs for model in kc_models.summaries(store)}
    return {**dict(zip(names, counts, strict=True)), "models": models}


@cached
def size(store: Store) -> str:
    """A sentence that counts the questions and students, and names their term if there are several."""
    [(questions, steps)] = store.rows(
        """SELECT count(DISTINCT coalesce(prompt, question, id::VARCHAR)), count(*)
        FROM items LEFT JOIN links ON item = id"""
    )
    asked = count(questions, "question") + f" in {steps:,} steps" * (steps > questions)
    if not (students := info(store)["students"]):
        return f"{asked}, with no answers yet."
    names = {row.term_name: row.in_use for row in terms.term_logs(store)}
    when = f" in {listed([name for name, in_use in names.items() if in_use])}" * (len(names) > 1)
    return (
        f"{asked}, and {count(info(store)['responses'], 'answer')} from {count(students, 'student')}{when}."
    )


@cached
def simulated(store: Store) -> bool:
    """Whether every student's id says so, as the sample's do."""
    [(all_say_so,)] = store.rows(
        "SELECT bool_and(starts_with(name, 'Simulated')) "
        "FROM students JOIN term_logs USING (log) WHERE in_use"
    )
    return bool(all_say_so)


def has_raw_kcs(store: Store) -> bool:
    return bool(store.rows("SELECT 1 FROM raw_kcs WHERE question IN (SELECT id FROM questions) LIMIT 1"))
