"""Whether a file is of this course. It takes a good share of its students, or of its questions."""

from collections.abc import Collection, Hashable, Iterable, Sequence, Set
from dataclasses import dataclass

from kcdash.content.matching import Matcher
from kcdash.domain.question import plain_text
from kcdash.domain.quiz import QuizQuestion
from kcdash.domain.step import Step
from kcdash.importing.holdings import Holdings
from kcdash.importing.identity import MOST, RUNNING_NUMBER
from kcdash.importing.quiz_identity import clues, text_key
from kcdash.store import items, kc_models, questions, terms
from kcdash.store.database import Store
from kcdash.words import count


@dataclass(eq=False)
class Evidence:
    """What could tie one log, quiz or KC export to a course."""

    file: str
    students: Set[str]
    questions: list[Collection[Hashable]]  # for each, the clues by which another file could know it
    real_ids: bool = False  # a platform's ids are no running numbers, however short they are
    fits_content: bool = False
    steps: Sequence[Step] = ()

    @classmethod
    def of_steps(cls, file: str, students: Iterable[str], steps: Sequence[Step]) -> "Evidence":
        return cls(file, set(students), list(map(_step_clues, steps)), steps=steps)

    @classmethod
    def of_quiz(
        cls, file: str, students: Iterable[str], platform: str, title: str, asked: Iterable[QuizQuestion]
    ) -> "Evidence":
        """Any quiz has a Q. 1, and any course a Quiz 1: a bare slot counts only under a title in words."""
        named = not RUNNING_NUMBER.fullmatch(title) or bool(platform)
        found = [clues(one) or [(text_key(title), one.slot)] * named for one in asked]
        return cls(file, set(students), list(found), bool(platform))


def strangers(store: Store, holdings: Holdings | None, new: Sequence[Evidence]) -> list[Evidence]:
    """Those that no chain of evidence ties to the course or, without `holdings`, to the first of them."""
    known = _course(store, holdings) if holdings else list(new[:1])
    left = [one for one in new if one not in known]
    while left:
        students = set[str]().union(*(one.students for one in known))
        asked = {frozenset(question) for one in known for question in one.questions}
        known_clues = set[Hashable]().union(*asked, (step.key for one in known for step in one.steps))
        joining = [
            one
            for one in left
            if (holdings and one.fits_content)
            or _good_share(
                sum(not known_clues.isdisjoint(its) for its in one.questions), one.questions, asked
            )
            or _shares_students(one, students, known)
        ]
        if not joining:
            break
        known += joining
        left = [one for one in left if one not in joining]
    return left


def fits_content(store: Store, steps: Sequence[Step], *, by_step: bool) -> bool:
    """Whether a step has one of the course's questions: `by_step`, only by the ids in its step name."""
    known, linked = questions.as_uploaded(store), set(questions.links(store).values())
    used = [known[key] for key in linked if not known[key].names_only]
    matcher = Matcher(one for one in used if not by_step or one.oli or one.step_names)
    return bool(used) and any(matcher.candidates(step.problem, step.step) for step in steps)


def losses(store: Store, holdings: Holdings) -> list[str]:
    """What a file from another course would push aside. Items made from questions alone are no loss."""
    phrases, current = [], items.steps(store).keys()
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


def _course(store: Store, holdings: Holdings) -> list[Evidence]:
    found = [Evidence.of_steps("", (), list(items.steps(store).values()))]
    for log in holdings.logs.values():
        platform, title, asked = (
            (log.quiz.platform, log.quiz.title, log.quiz.questions) if log.quiz else ("", "", {})
        )
        found.append(Evidence.of_quiz("", log.students, platform, title, asked.values()))
    known = questions.as_uploaded(store)
    for question in (known[key] for key in set(questions.links(store).values())):
        if not question.from_results:
            text = text_key(plain_text(question.stem))
            found[0].questions.append([("text", text), ("place", question.place)])
    return found


def _step_clues(step: Step) -> list[Hashable]:
    """A running number counts only in a unit of the same name."""
    if RUNNING_NUMBER.fullmatch(step.problem):
        return [step.key] if step.hierarchy else []
    return [("name", step.key[1])]


def _good_share(shared: int, ours: Collection[object], theirs: Collection[object]) -> bool:
    """Half of the shorter list, and more than one unless the file has no more."""
    return 2 * shared >= min(len(ours), len(theirs)) and (shared > 1 or shared == len(ours) == 1)


def _shares_students(file: Evidence, students: Set[str], known: Sequence[Evidence]) -> bool:
    shared = file.students & students
    if file.real_ids or not all(map(RUNNING_NUMBER.fullmatch, shared)):
        return _good_share(len(shared), file.students, students)
    return bool(shared) and any(
        len(shared & one.students) >= MOST * max(len(file.students), len(one.students)) for one in known
    )
