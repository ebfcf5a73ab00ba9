"""Checking proposed tags. Each answer is an edit, and changes the proposals for the other questions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from kcdash.curation import edits
from kcdash.curation.studio import Studio, with_edits
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.clustering.objectives import group_misfits
from kcdash.drafting.clusters import Clusters
from kcdash.drafting.extraction.extraction import Extraction
from kcdash.drafting.objectives import proposing
from kcdash.drafting.objectives.proposing import Proposing
from kcdash.drafting.skill_lists.model_tagging import ModelTagging
from kcdash.errors import KcdashError
from kcdash.llm.endpoint import Endpoint
from kcdash.progress import Progress, portion, silent
from kcdash.store import questions
from kcdash.store.database import Store
from kcdash.words import count, listed, shorten

CHOICES_SHOWN = 3
ENOUGH_QUESTIONS = 3  # for a KC to show a learning curve


class Proposal(NamedTuple):
    question: str  # its id
    title: str
    choices: tuple[int, ...]  # KC ids, the likeliest first
    fits_none: bool  # whether it may belong to none of the KCs


class DraftKC(NamedTuple):
    name: str
    description: str
    questions: dict[str, str]  # titles, by id


class Choosing(NamedTuple):
    """A model's tagging with the endpoint that is to do it."""

    tagging: ModelTagging
    endpoint: Endpoint

    def sentence(self) -> str:
        """What will be sent, to whom, and at what cost."""
        return self.tagging.needs(self.endpoint)

    def run(self, progress: Progress = silent) -> KCModel:
        self.tagging.ask(self.endpoint, progress)
        return self.tagging.model


class Checking:
    """One model as it stood when this was made, or as this last changed it. A stale change is refused."""

    def __init__(self, store: Store, studio: Studio) -> None:
        self.store, self.studio = store, studio
        self._last: Proposing | None = None

    @property
    def model(self) -> KCModel:
        return self.studio.model

    @property
    def wordings(self) -> proposing.Wordings:
        return proposing.wordings(self.model)

    @property
    def is_started(self) -> bool:
        """Whether the model was made from objectives, or has proposed tags to check."""
        return self.model.from_objectives or bool(self.model.unchecked_items)

    def counts(self) -> dict[str, int]:
        """Numbers of questions: `unchecked`, `checked`, and `new` ones that have no proposal yet."""
        now = self._now
        new = {now.corpus.question_of[item] for item in proposing.new_items(self.store, self.model)}
        return {"unchecked": len(now.rows), "checked": len(now.known.keys() - now.unchecked), "new": len(new)}

    def propose(self, progress: Progress = silent) -> KCModel:
        """Give a KC to each question that the model has never seen, and renew the other proposals."""
        proposing.prepare(self.store, self.wordings, progress)
        model = proposing.with_new_items(self.store, self.model)
        return self._save(model, f"Proposed KCs for {count(len(model.unchecked_items), 'item')}")

    def queue(self) -> list[Proposal]:
        """The questions whose tags are unchecked, the least certain first."""
        now = self._now
        if not len(now.rows) or not now.kcs:
            return []
        choices, fits_none = now.proposals.choices(CHOICES_SHOWN).tolist(), now.proposals.fits_none.tolist()
        return [
            Proposal(
                self._ids[now.rows[place]],
                now.corpus.titles[now.rows[place]],
                tuple(now.kcs[column] for column in choices[place]),
                fits_none[place],
            )
            for place in now.tagger.order(now.proposals, now.rows).tolist()
        ]

    def answer(self, question: str, kcs: Sequence[int]) -> KCModel:
        """Give a question these KCs, the main one first, or none. The unchecked tags follow."""
        items = self._items_of([question])
        if not set(kcs) <= self.model.kcs.keys():
            raise KcdashError("That KC is no longer in this model.")
        names = listed([f"“{self.model.kcs[kc].name}”" for kc in kcs]) if kcs else "no KC"
        title = shorten(self._now.corpus.titles[self._ids.index(question)] or question, 50)
        return self._save(_checked(self.model, items, tuple(dict.fromkeys(kcs))), f"Gave “{title}” {names}")

    def accept_rest(self) -> KCModel:
        """Take the first choice for every unchecked question, so that no later answer changes it."""
        summary = f"Accepted the proposed KCs of {count(len(self._now.rows), 'question')}"
        return self._save(replace(self._now.tagged(), unchecked_items=frozenset()), summary)

    def coverage(self) -> pd.DataFrame:
        """By KC id, the fewest first: `kc`, `questions`, `checked`, and `gap` ("none", "too few" or "")."""
        question_of, rows = self._now.corpus.question_of, {}
        for kc, items in self.model.items_of.items():
            # An item without a question counts as one, under a key that no question row has.
            asked = {item: question_of.get(item, -1 - item) for item in items}
            checked = {row for item, row in asked.items() if item not in self.model.unchecked_items}
            total = len(set(asked.values()))
            gap = "" if total >= ENOUGH_QUESTIONS else "too few" if total else "none"
            rows[kc] = self.model.kcs[kc].name, total, len(checked), gap
        table = pd.DataFrame(rows.values(), list(rows), ["kc", "questions", "checked", "gap"])
        return table.sort_values("questions", kind="stable")

    def misfits(self) -> list[str]:
        """The ids of the questions that were given no KC, and of the unchecked ones that seem to fit none."""
        return [self._ids[row] for row in self._misfit_rows()]

    def drafts(self, progress: Progress = silent) -> list[DraftKC]:
        """KCs for the questions that fit none, the largest first. Nothing is saved."""
        if not (rows := self._misfit_rows()):
            return []
        Extraction(self.store).ensure(portion(progress, 0, 0.7))
        proposing.prepare(self.store, self.wordings, portion(progress, 0.7, 0.9))
        groups = defaultdict(list)
        for row, group in zip(rows, group_misfits(proposing.space(self.store).places[rows]), strict=True):
            groups[group].append(row)
        raw_kcs, taken = Extraction(self.store).raw_kcs(), [kc.name for kc in self.model.kcs.values()]
        drafts = []
        for members in sorted(groups.values(), key=len, reverse=True):
            titles = {self._ids[row]: self._now.corpus.titles[row] for row in members}
            raw = [one for question in titles for one in raw_kcs.get(question, ())]
            name, description = Clusters(self.store).name_group(raw, taken)
            taken.append(name)
            drafts.append(DraftKC(name, description, titles))
        return drafts

    def add(self, *drafts: DraftKC) -> KCModel:
        """Make KCs of drafts, in place of their questions' proposed KCs."""
        model = self.model
        for draft in drafts:
            grown, _ = with_edits(self.store, model, [edits.Create(draft.name, draft.description)])
            model = _checked(
                grown, self._items_of(draft.questions), tuple(grown.kcs.keys() - model.kcs.keys())
            )
        names = f"“{drafts[0].name}”" if len(drafts) == 1 else count(len(drafts), "KC")
        return self._save(model, f"Added {names} for questions that fit no other")

    def choosing(self, endpoint: Endpoint) -> Choosing:
        """Have a language model tag the unchecked questions."""
        return Choosing(ModelTagging(self.store, self.model.name), endpoint)

    @property
    def _now(self) -> Proposing:
        if self._last is None or self._last.model is not self.model:
            self._last = Proposing(self.store, self.model)
        return self._last

    @cached_property
    def _ids(self) -> list[str]:
        return list(questions.load(self.store))

    def _items_of(self, asked: Iterable[str]) -> list[int]:
        """The questions' items. Where one has items both checked and not, those that are not."""
        by_question, found = defaultdict(list), []
        for item, row in self._now.corpus.question_of.items():
            by_question[self._ids[row]].append(item)
        for question in asked:
            if question not in by_question:
                raise KcdashError(f"No item of this course has the question {question}.")
            items = by_question[question]
            found += [item for item in items if item in self.model.unchecked_items] or items
        return found

    def _misfit_rows(self) -> list[int]:
        now = self._now
        guessed = now.rows[now.proposals.fits_none].tolist() if len(now.rows) and now.kcs else []
        return sorted({*guessed, *(row for row, columns in now.known.items() if not columns)})

    def _save(self, model: KCModel, summary: str) -> KCModel:
        tagged = Proposing(self.store, model).tagged()
        return self.model if tagged == self.model else self.studio.adopt(tagged, summary)


def _checked(model: KCModel, items: list[int], kcs: tuple[int, ...]) -> KCModel:
    tags = {item: held for item, held in {**model.tags, **dict.fromkeys(items, kcs)}.items() if held}
    return replace(
        model,
        tags=tags,
        seen_items=model.seen_items.union(items),
        unchecked_items=model.unchecked_items.difference(items),
    )
