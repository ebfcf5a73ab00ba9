"""Tagging the questions that are new to a KC model, with its KCs as the list. No other tag changes."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mode

from kcdash.curation.studio import Studio
from kcdash.domain.kc_model import KC, KCModel, Topic
from kcdash.drafting.inputs import listed_raw_kcs
from kcdash.drafting.skill_lists.prompts import Skill
from kcdash.drafting.skill_lists.skill_list import save_tags, skill_of, without_a_skill
from kcdash.drafting.skill_lists.tagging import Tagging, Tags
from kcdash.errors import KcdashError
from kcdash.store import kc_models, questions
from kcdash.store.database import Store
from kcdash.words import count


class ModelTagging(Tagging):
    """`name` is the model's. It changes to the copy's if the model is one that is never changed in place.

    A model of objectives gains no KC, and its proposed tags are asked about too.
    """

    def __init__(self, store: Store, name: str, studio: type[Studio] = Studio) -> None:
        super().__init__(store)
        self._studio = studio
        self.name, self.is_closed = name, kc_models.load(store, name).from_objectives

    @property
    def model(self) -> KCModel:
        return kc_models.load(self.store, self.name)

    def skills(self) -> list[Skill]:
        if not (model := self.model).kcs:
            raise KcdashError(f"“{model.name}” has no KC to tag questions with.")
        return [_as_skill(model, kc) for kc in model.kcs.values()]

    def waiting(self) -> set[str]:
        return set(self._waiting_items().values())

    def new_questions(self) -> int:
        """The number of waiting questions that have words, and not even a proposed KC."""
        unchecked = self.model.unchecked_items
        new = {question for item, question in self._waiting_items().items() if item not in unchecked}
        return self._count(new).waiting if new else 0

    def _waiting_items(self) -> dict[int, str]:
        model = self.model
        settled = (model.tags.keys() | model.seen_items) - model.unchecked_items
        skipped = without_a_skill(self.store) if model.recipe.get("from_list") else set()
        links = questions.links(self.store)
        return {item: key for item, key in links.items() if item not in settled and key not in skipped}

    def _save(self, new_skills: Sequence[Skill], tags: Tags, by: str) -> None:
        studio, items = self._studio(self.store, self.name), self._waiting_items()
        model = _with_skills(studio.model, new_skills)
        kc_of = {kc.name.casefold(): kc_id for kc_id, kc in model.kcs.items()}
        chosen = {
            key: tuple(kc_of[skill.name.casefold()] for skill in skills) for key, skills in tags.items()
        }
        given = {item: chosen[question] for item, question in items.items() if question in chosen}
        model = replace(
            self._with_raw_kcs(model, chosen, by),
            tags={item: kcs for item, kcs in sorted({**model.tags, **given}.items()) if kcs},
            seen_items=model.seen_items.union(given),
            unchecked_items=model.unchecked_items.difference(given),
            chosen_by=by,
        )
        summary = f"Tagged {count(len(chosen), 'question')} with {by}"
        self.name = self.saved_in = studio.adopt(model, summary).name

    def _with_raw_kcs(self, model: KCModel, chosen: dict[str, tuple[int, ...]], by: str) -> KCModel:
        """If the model comes from the course's skill list, the list learns these tags, for other sizes."""
        listed = {raw.id: skill_of(raw) for found in listed_raw_kcs(self.store).values() for raw in found}
        held = {
            kc_id: sorted(listed[raw] for raw in kc.raw_kcs & listed.keys())
            for kc_id, kc in model.kcs.items()
        }
        if not any(held.values()):
            return model
        skill = {kc_id: mode(held[kc_id] or [_as_skill(model, kc)]) for kc_id, kc in model.kcs.items()}
        save_tags(self.store, {key: [skill[kc] for kc in kcs] for key, kcs in chosen.items()}, by)
        kcs, saved = dict(model.kcs), listed_raw_kcs(self.store)
        for question, its in chosen.items():
            ids = {raw.name: raw.id for raw in saved.get(question, ())}
            for kc in its:
                kcs[kc] = replace(kcs[kc], raw_kcs=kcs[kc].raw_kcs | {ids[skill[kc].name]})
        return replace(model, kcs=kcs)


def _as_skill(model: KCModel, kc: KC) -> Skill:
    topic = "" if kc.topic is None else model.topics[kc.topic].name
    return Skill(kc.name, "" if kc.description == kc.name else kc.description, topic)


def _with_skills(model: KCModel, skills: Sequence[Skill]) -> KCModel:
    kcs, topics = dict(model.kcs), dict(model.topics)
    for name, description, topic in skills:
        known = {one.name.casefold(): topic_id for topic_id, one in topics.items()}
        topic_id = known.get(topic.casefold(), max(topics, default=-1) + 1) if topic and topics else None
        if topic_id is not None:
            topics.setdefault(topic_id, Topic(topic))
        kcs[max(kcs) + 1] = KC(name, description, topic=topic_id)
    return replace(model, kcs=kcs, topics=topics)
