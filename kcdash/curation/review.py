"""Advice on a KC model: what to look at, and which edits to try."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kcdash.content.texts import languages, question_texts
from kcdash.content.titles import item_titles
from kcdash.curation import edits, queue
from kcdash.curation.candidates import (
    Candidate,
    candidates,
    distinction,
    makes_sense,
    merged_name,
    split_name,
)
from kcdash.curation.changes import Changes, Structure, changes_of, compare_structure
from kcdash.curation.content_space import ContentSpace
from kcdash.curation.dismissed import Dismissed
from kcdash.curation.queue import Concern
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.embeddings.embeddings import embed
from kcdash.errors import KcdashError
from kcdash.evaluation import cohorts, shaping
from kcdash.evaluation.curve_detail import CurveDetail
from kcdash.evaluation.curves import Curve, learning_curves
from kcdash.evaluation.scores import Scores
from kcdash.evaluation.transfer.comparison import FEWEST_STUDENTS
from kcdash.evaluation.transfer.results import Cohesion
from kcdash.progress import Progress, portion, silent
from kcdash.store import items, kc_models, left_out, questions, responses
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count

if TYPE_CHECKING:
    from kcdash.curation.search import Trial

# With fewer drafting students to a typical question, what their answers ask for is as often luck.
FEWEST_ANSWERS = 75


@dataclass(frozen=True)
class Suggestion:
    edit: edits.Split | edits.Merge | edits.MoveItems
    trial: Trial


class Review:
    def __init__(self, store: Store, model: str | KCModel) -> None:
        self.store = store
        self.model = shaping.load(store, model) if isinstance(model, str) else model
        self._is_saved = isinstance(model, str)
        self.dismissed = Dismissed(store, self.model.name)

    def queue(self, progress: Progress = silent) -> list[Concern]:
        """Concerns that have not been dismissed."""
        return self.dismissed.split(self.concerns(progress))[0]

    def concerns(self, progress: Progress = silent, *, with_hints: bool = False) -> list[Concern]:
        """The queue with its dismissed entries: what the content shows, and what many students clearly do.

        `with_hints` adds the suggestions for which the evidence is only weak or moderate.
        """
        progress(0, "Reading the questions")
        titles = item_titles(self.store).title.to_dict()
        found = queue.from_content(self._named_space, titles, items.groups(self.store))
        if answers_can_guide(self.store) and self.model.tags:
            for suggestion in self.suggestions(progress):
                concern, trial = self._as_concern(suggestion, titles), suggestion.trial
                # Two entries about one question could each undo the other.
                is_new = all(set(concern.items).isdisjoint(other.items) for other in found if other.fix)
                if is_new and (with_hints or trial.confirmed or trial.change.strength == "strong"):
                    found.append(concern)
        return found

    def kc_table(self) -> pd.DataFrame:
        """Indexed by KC id, by topic and in the order of the course.

        The columns are `topic` (its name, or None), `name`, `description`, `questions`, `error_rate` (over
        all students, without items that are left out; NaN without responses) and `approved`.
        """
        model = self.model
        pairs = np.array([(kc, item) for item, kcs in model.tags.items() for kc in kcs], int).reshape(-1, 2)
        tagged = pd.DataFrame(pairs, columns=["kc", "item"]).join(
            items.load(self.store), on="item", how="inner"
        )
        tagged["responses"] = tagged.responses.mask(tagged["item"].isin(left_out.load(self.store)), 0)
        by_kc = tagged.assign(errors=tagged.error_rate * tagged.responses).groupby("kc")
        topic_of = {
            kc_id: model.topics[kc.topic].name for kc_id, kc in model.kcs.items() if kc.topic is not None
        }
        # Items are numbered as the course first meets them, so this is the order of its syllabus.
        place = by_kc["item"].median().reindex(list(model.kcs), fill_value=np.inf).to_dict()
        topic_place = tagged["item"].groupby(tagged.kc.map(topic_of)).median().to_dict()
        order = sorted(
            model.kcs,
            key=lambda kc: (
                kc not in topic_of,
                topic_place.get(topic_of.get(kc), np.inf),
                topic_of.get(kc, ""),
                place[kc],
                kc,
            ),
        )
        kcs = [model.kcs[kc] for kc in order]
        columns = {
            "topic": pd.Series([topic_of.get(kc) for kc in order], order, object),
            "name": pd.Series([kc.name for kc in kcs], order, str),
            "description": pd.Series([kc.description for kc in kcs], order, str),
            "questions": by_kc.group.nunique().reindex(order, fill_value=0),
            "error_rate": (by_kc.errors.sum() / by_kc.responses.sum()).reindex(order),
            "approved": pd.Series([kc.approved for kc in kcs], order, bool),
        }
        return pd.DataFrame(columns, index=order)

    def suggestions(self, progress: Progress = silent) -> list[Suggestion]:
        """Edits that suit the content and raise the drafting students' transfer, the best evidence first."""
        from kcdash.curation.search import search

        if not len(responses.load(self.store)):
            raise KcdashError("Suggestions are ranked on responses, and this course has none.")
        drafting = cohorts.cohort(self.store, "drafting")
        covered = Tagging.of(self.model, drafting.responses).covered
        if (students := len(np.unique(drafting.responses.student[covered]))) < FEWEST_STUDENTS:
            raise KcdashError(
                "There are too few answers to suggest edits. They are tried on half of the students, and "
                f"need answers to this model's items from {FEWEST_STUDENTS} of those, not {students}."
            )
        progress(0, "Reading the questions")
        saved = (shaping.load(self.store, other.name) for other in kc_models.summaries(self.store))
        # What outcomes have shaped could not be confirmed on those outcomes, and might hold test students'.
        others = [
            other
            for other in saved
            if not (other.tuned or other.shaped) and other.name not in (self.model.name, self.model.parent)
        ]
        space = self._named_space
        unwanted = self.dismissed.unwanted_keys()
        trials = search(
            self.model,
            drafting.base,
            candidates(space, others, drafting.groups),
            wanted=lambda candidate: (
                digest(candidate.parts(self.model)) not in unwanted and makes_sense(candidate, space)
            ),
            progress=portion(progress, 0.1, 1),
        )
        return [Suggestion(self._edit_for(trial.candidate), trial) for trial in trials]

    def cohesion(self) -> dict[int, Cohesion]:
        """By KC id: whether its questions hang together for the drafting students, and which one does not.

        It is empty if no drafting student has a response.
        """
        from kcdash.evaluation.transfer.cohesion import cohesion

        drafting = cohorts.cohort(self.store, "drafting")
        if not len(drafting.responses):
            return {}
        return cohesion(drafting.base, cohorts.tagging(self.store, self.model, "drafting"))

    def responses_on(self, item_ids: tuple[int, ...]) -> int:
        return int(items.load(self.store).responses.reindex(item_ids).sum())

    def nearest_kcs(self, kc: int, most: int = 3) -> list[int]:
        """The other KCs with the most similar questions."""
        return self._space.nearest_kcs(kc, most)

    def propose_split(self, kc: int) -> edits.Split | None:
        """The KC in two by content, if its questions differ at all."""
        leaving = self._space.smaller_half(kc)
        return self._split(kc, leaving) if leaving else None

    def changes(self, progress: Progress = silent) -> Changes | None:
        """How its tags differ from those of the model that it was made from, if they do."""
        return changes_of(self.store, self.model, progress)

    def structure_against(self, other: str) -> Structure:
        """How the other model's KCs became this one's."""
        return compare_structure(kc_models.load(self.store, other), self.model)

    @cached_property
    def _space(self) -> ContentSpace:
        return ContentSpace(self.model, _item_vectors(self.store))

    @cached_property
    def curves(self) -> dict[int, Curve]:
        tagging = responses.tagging(self.store, self.model)
        if not tagging.covered.any():
            return {}
        if self._is_saved:
            return Scores(self.store).curves(self.model.name)
        return learning_curves(responses.load(self.store), tagging)

    def curve_detail(self, kc: int) -> CurveDetail | None:
        """The items behind each point of a KC's curve, or None if nobody practised it."""
        if kc not in self.curves:
            return None
        tagging = responses.tagging(self.store, self.model)
        return CurveDetail.of(self.curves[kc], responses.load(self.store), tagging, kc)

    @cached_property
    def _named_space(self) -> ContentSpace:
        names = [kc.name.replace("_", " ") for kc in self.model.kcs.values()]
        return ContentSpace(
            self.model,
            _item_vectors(self.store),
            embed(self.store, names) if _item_texts(self.store) else None,
        )

    def _as_concern(self, suggestion: Suggestion, titles: Mapping[int, str]) -> Concern:
        change = suggestion.trial.change
        edit = suggestion.edit
        going_by = f"Going by {count(change.students, 'student')} ({change.strength} evidence)"
        if isinstance(edit, edits.Merge):
            evidence = (
                f"{going_by}, those who do well on one do well on the other, and their questions are alike."
            )
            return queue.merge("Suggested merge", self.model, edit, evidence)
        if isinstance(edit, edits.Split):
            evidence = f"{going_by}, answers are foretold better with these questions in a KC of their own."
            return queue.split("Suggested split", self.model, edit, evidence)
        evidence = f"{going_by}, its answers go with those of that KC, whose name suits it better too."
        return queue.move("Suggested move", self.model, edit, titles[edit.items[0]], evidence)

    def _edit_for(self, candidate: Candidate) -> edits.Split | edits.Merge | edits.MoveItems:
        if candidate.target is None:
            return self._split(candidate.source, candidate.items, candidate.label)
        if candidate.kind == "merge":
            return edits.Merge(
                (candidate.target, candidate.source),
                merged_name(self.model, candidate.target, candidate.source),
            )
        return edits.MoveItems(candidate.items, candidate.target, candidate.source)

    def _split(self, kc: int, leaving: tuple[int, ...], label: str = "") -> edits.Split:
        """Name the part that leaves after the other model's label, or else after what marks it off."""
        texts, spoken = _item_texts(self.store), next(iter(languages(self.store)))
        return edits.Split(
            kc,
            leaving,
            split_name(self.model, kc, label or distinction(self.model, kc, leaving, texts, spoken)),
        )


@cached
def answers_can_guide(store: Store) -> bool:
    """Whether the drafting half of the students has answered enough to show how a KC model should change."""
    answers = cohorts.cohort(store, "drafting").responses
    if not len(answers) or not np.ptp(answers.correct):
        return False
    pairs = np.unique(answers.item.astype(np.int64) * answers.n_students + answers.student)
    students = np.bincount(pairs // answers.n_students)
    return bool(np.median(students[students > 0]) >= FEWEST_ANSWERS)


@cached
def _item_texts(store: Store) -> dict[int, str]:
    """Those of the items whose question has something to read."""
    texts = dict(zip(questions.load(store), question_texts(store), strict=True))
    return {
        item: text for item, key in items.load(store).question.dropna().items() if (text := texts.get(key))
    }


@cached
def _item_vectors(store: Store) -> np.ndarray:
    """A row for each item id, of zeros for an item without content."""
    texts = _item_texts(store)
    known = embed(store, list(texts.values())) if texts else np.zeros((0, 1))
    vectors = np.zeros((responses.load(store).n_items, known.shape[1]), np.float32)
    vectors[list(texts)] = known
    return vectors
