"""Linking items to questions, and the human KC models that follow from the links."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from kcdash.content.matching import Matcher
from kcdash.content.merging import from_names, merged, with_earlier_labels
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.domain.question import Question
from kcdash.domain.step import unit_names
from kcdash.store import items, kc_models, questions, settings, sources
from kcdash.store.cache import cached
from kcdash.store.database import Store

NAMES_ONLY = "names_only"
SECOND_NAME = " (question table)"  # for a column that is named like another model


class Matching(NamedTuple):
    """How much of a course has real content. A stand-in made from names is no match."""

    items: int
    responses: int
    questions: int
    unused_questions: int
    unmatched: pd.DataFrame  # by item id, most responses first: problem, step, responses, reason, candidates

    @property
    def matched_items(self) -> int:
        return self.items - len(self.unmatched)

    @property
    def matched_responses(self) -> int:
        return self.responses - int(self.unmatched["responses"].sum())


def relink(store: Store) -> None:
    """Give the course the questions of its sources, and match its items to them. Links made by hand win."""
    with store.write():
        real, upload = _uploaded(store)
        names = ((question.problem or question.id, question.step) for question in real.values())
        items.set_provisional(store, list(dict.fromkeys(names)))
        linked, replaced = _link(store, real, upload)
        in_use = {question.id for question in linked.values()} | set(questions.hand_links(store).values())
        replaced |= {key for key, question in real.items() if question.from_results}
        wanted = {key: question for key, question in real.items() if key in in_use or key not in replaced}
        wanted |= {question.id: question for question in linked.values() if question.names_only}
        if wanted != questions.as_uploaded(store):
            questions.replace_all(store, list(wanted.values()), {})
        prompts = {question.id: _prompt(question) for question in wanted.values()}
        questions.save_links(store, [(item, one.id, prompts[one.id]) for item, one in linked.items()])
        _save_table_models(store, linked)


def drop_table_models(store: Store) -> None:
    """Delete the models of `KC (name)` columns that no source has any more, or that have their name back."""
    columns = {
        column for question in _uploaded(store)[0].values() for column, kcs in question.labels.items() if kcs
    }
    saved = (kc_models.load(store, one.name) for one in kc_models.summaries(store) if one.origin == "human")
    from_tables = {model.name for model in saved if model.from_question_table}
    wanted = {column if column in from_tables else column + SECOND_NAME for column in columns}
    for name in from_tables - wanted:
        kc_models.delete(store, name)


def real_questions(stored: Mapping[str, Question]) -> dict[str, Question]:
    return {key: question for key, question in stored.items() if not question.names_only}


@cached
def matching(store: Store) -> Matching:
    table, real = items.load(store), real_questions(questions.as_uploaded(store))
    unmatched = table.loc[[key not in real for key in table["question"]], ["problem", "step", "responses"]]
    matcher = Matcher(real.values() if len(unmatched) else ())
    problems = {question.problem for question in real.values()}
    candidates, reasons = [], []
    for problem, step in zip(unmatched["problem"], unmatched["step"], strict=True):
        fitting = [question.id for question in matcher.candidates(problem, step)]
        lacking = (
            "Its problem has no question for this step" if problem in problems else "No question uploaded"
        )
        candidates.append(fitting)
        reasons.append(f"{len(fitting)} different questions fit" if fitting else lacking)
    unmatched = unmatched.assign(reason=reasons, candidates=pd.Series(candidates, unmatched.index, object))
    return Matching(
        items=len(table),
        responses=int(table["responses"].sum()),
        questions=len(real),
        unused_questions=len(real.keys() - set(table["question"])),
        unmatched=unmatched.sort_values("responses", ascending=False, kind="stable"),
    )


def _uploaded(store: Store) -> tuple[dict[str, Question], dict[str, int]]:
    """The newest version of each question in the sources, and the number of the upload that brought it."""
    uploads = sources.uploaded_questions(store)
    known = merged([], *(brought for _, brought in uploads))
    upload = {question.id: number for number, brought in uploads for question in brought}
    return {question.id: question for question in known}, upload


def _link(
    store: Store, real: Mapping[str, Question], upload: Mapping[str, int]
) -> tuple[dict[int, Question], set[str]]:
    """Each item's question, and the ids of the questions that have lost an item to a later upload."""
    matcher, by_hand, steps = Matcher(real.values()), questions.hand_links(store), items.steps(store)
    # Without an export each question has an item of its own, which no other can take.
    may_replace = len(set(upload.values())) > 1 and items.from_export(store)
    units = (
        dict(zip(steps, unit_names(steps.values()), strict=True)) if settings.load(store, NAMES_ONLY) else {}
    )
    linked: dict[int, Question] = {}
    stand_ins: dict[str, Question] = {}
    replaced: set[str] = set()
    for item, step in steps.items():
        drafts: list[Question] = []
        if chosen := real.get(by_hand.get(item, "")):
            found = [chosen]
        elif may_replace:
            found, drafts = matcher.newest(step.problem, step.step, upload)
        else:
            found = matcher.candidates(step.problem, step.step)
        if len(found) == 1:
            linked[item] = with_earlier_labels(found[0], drafts)
            replaced.update(draft.id for draft in drafts)
        elif units:
            stand_in = from_names(units[item], step.problem, step.step)
            linked[item] = stand_ins.setdefault(stand_in.id, stand_in)
    return linked, replaced


def _prompt(question: Question) -> str:
    if question.inferred_options:
        return question.digest
    passages = (question.shared, question.stem, *question.options)
    shown = [[(part.text, part.media or part.source) for part in passage] for passage in passages]
    return question.prompt or digest(shown)


def _save_table_models(store: Store, linked: Mapping[int, Question]) -> None:
    """Make a human model of each `KC (name)` column, never over a model from elsewhere."""
    saved = {summary.name for summary in kc_models.summaries(store)}
    for column in dict.fromkeys(name for question in linked.values() for name in question.labels):
        labels = {item: question.labels.get(column, ()) for item, question in linked.items()}
        for name in (column, column + SECOND_NAME):
            model = replace(KCModel.from_labels(name, labels), from_question_table=True)
            earlier = kc_models.load(store, name) if name in saved else None
            if not model.tags or (earlier and earlier.labels() == model.labels()):
                break
            if earlier is None or (earlier.origin == "human" and earlier.from_question_table):
                kc_models.save(store, model)
                break
