"""A file that may be of another course: what still ties it to this one, and what it would push aside."""

from collections.abc import Sequence, Set

from kcdash.content.matching import Matcher
from kcdash.domain.step import Step
from kcdash.importing.holdings import Holdings
from kcdash.store import kc_models, questions, terms
from kcdash.store.database import Store
from kcdash.words import count


def fit_questions(store: Store, steps: Sequence[Step], *, by_step: bool) -> bool:
    """Whether a step has one of the course's questions: `by_step`, only by the ids in its step name."""
    known, linked = questions.as_uploaded(store), set(questions.links(store).values())
    used = [known[key] for key in linked if not known[key].names_only]
    matcher = Matcher(one for one in used if not by_step or one.oli or one.step_names)
    return any(matcher.candidates(step.problem, step.step) for step in steps)


def losses(store: Store, holdings: Holdings, current: Set[int]) -> list[str]:
    """What a file from another course would push aside. Items made from questions alone are no loss."""
    phrases = []
    if holdings.logs:
        students, answers = terms.sizes(store, holdings.logs)
        phrases.append(f"{count(answers, 'response')} of {count(students, 'student')}")
    if holdings.items:
        phrases.append(count(len(current), "item"))
    models = (kc_models.load(store, summary.name) for summary in kc_models.summaries(store))
    tagging = [
        model.name
        for model in models
        if not current.isdisjoint(model.tags) and (holdings.items or not model.from_question_table)
    ]
    if tagging:
        phrases.append(f"the tags of the KC model{'s' if len(tagging) > 1 else ''} {', '.join(tagging)}")
    return phrases
