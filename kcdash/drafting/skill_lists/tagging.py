"""What drafting a skill list and tagging against a KC model share: the prompts, and taking a reply."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from kcdash.content.content import Content
from kcdash.content.pictures import Pictures
from kcdash.content.texts import question_texts
from kcdash.digest import digest
from kcdash.domain.question import Question
from kcdash.drafting import numbering
from kcdash.drafting.clustering.space import NO_TEXT
from kcdash.drafting.clustering.sweep import sweep_labels
from kcdash.drafting.extraction.extraction import Extraction
from kcdash.drafting.extraction.language_model import LanguageModel, transcribe_first
from kcdash.drafting.inputs import text_space, text_space_is_ready
from kcdash.drafting.skill_lists import checking, prompts
from kcdash.drafting.skill_lists.prompts import Skill
from kcdash.drafting.skill_lists.reading import read_lines
from kcdash.drafting.skill_lists.shown import Shown, show
from kcdash.drafting.task import Pasted, Task, UnusableReply
from kcdash.embeddings.embeddings import embed
from kcdash.embeddings.vectors import centred
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.language_models import LARGE_ROOM, Prompt, Room, language_model
from kcdash.progress import Progress, portion, silent
from kcdash.store import doubted_keys, questions, raw_kcs, settings
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count, listed

SUSPECTED = "suspected tags"

Tags = Mapping[str, Sequence[Skill]]  # by question id, the main skill first; empty if none fits


class Entry(NamedTuple):
    """One question in a prompt, which stands for all that have the same content."""

    ids: list[str]
    row: int  # of the first, among the course's questions
    shown: Shown


class Status(NamedTuple):
    """Counts of the questions that have an item. Those with the same content count once."""

    answered: int
    waiting: int
    wordless: int  # a model would have to make their skills up, so they are in no prompt

    @property
    def sentence(self) -> str:
        done = f"Tagged so far: {self.answered:,} of {count(self.answered + self.waiting, 'question')}."
        return f"{done} Left out, with no words to show: {self.wordless:,}." if self.wordless else done


class Tagging(Task):
    is_closed = False  # whether the list may not grow

    @abstractmethod
    def skills(self) -> list[Skill]:
        """The list as it stands."""

    @abstractmethod
    def waiting(self) -> set[str]:
        """The ids of the questions that need tags."""

    @abstractmethod
    def _save(self, new_skills: Sequence[Skill], tags: Tags, by: str) -> None: ...

    def ready(self) -> bool:
        """Whether `prepare` has nothing left to do."""
        is_text = not Content(self.store).untranscribed() and not Pictures(self.store).unread()
        return is_text and text_space_is_ready(self.store)

    def prepare(self, progress: Progress = silent) -> None:
        """Turn pictures and recordings into text, and find which questions are alike."""
        text_space(self.store, transcribe_first(self.store, progress))

    def status(self) -> Status:
        return self._count(self.waiting())

    def _count(self, waiting: set[str]) -> Status:
        entries = _entries(self.store).values()
        due = [entry for entry in entries if not waiting.isdisjoint(entry.ids)]
        wordless = sum(not entry.shown.asking for entry in due)
        return Status(len(entries) - len(due), len(due) - wordless, wordless)

    def prompts(self, progress: Progress = silent, *, room: Room = LARGE_ROOM) -> list[Prompt]:
        self.prepare(progress)
        due = self._due()
        numbers = numbering.give(self.store, "questions", due)
        by_number = {numbers[key]: due[key].shown for key in sorted(due, key=numbers.__getitem__)}
        skills = self._numbered_skills()
        setting = prompts.Setting(
            self.subject, skills, numbering.first_free(self.store, "skills"), self.is_closed
        )
        return prompts.prompts(by_number, setting, room)

    def needs(self, by: Endpoint | str | None, progress: Progress = silent) -> str:
        sentence = super().needs(by, progress)
        if not self.skills() and not any(
            prompt.questions for prompt in self.prompts(room=language_model(by).room)
        ):
            sentence += (
                f" That is for the list. Tagging {self.status().waiting:,} questions then sends them all."
            )
        if isinstance(by, Endpoint) and (plan := self._seeing(by).plan()).to_send:
            return f"Figures and audio go first: {plan.sentence()} Then {sentence}"
        return sentence

    def ask(self, by: Endpoint | str | None, progress: Progress = silent) -> None:
        """An endpoint first reads each question that has a figure or audio, as in the paper's extraction."""
        self.prepare(portion(progress, 0, 0.1))
        if isinstance(by, Endpoint):
            self._seeing(by).run_if_able(portion(progress, 0.1, 0.3))
        super().ask(by, portion(progress, 0.3, 1))

    def _seeing(self, endpoint: Endpoint) -> LanguageModel:
        known = questions.load(self.store)
        with_media = frozenset(key for key in self.waiting() if _has_media(known[key]))
        return LanguageModel(self.store, endpoint, Extraction(self.store).prompt, only=with_media)

    def _take(self, reply: str, by: str) -> Pasted:
        self.prepare()
        lines, present, due = read_lines(reply), self._numbered_skills(), self._due()
        if self.is_closed:
            lines = lines._replace(skills={})
        if not lines.tags and not lines.skills:
            raise UnusableReply("That holds no skills or tags. Ask the chatbot to reply as the prompt says.")
        # A skill that is on the list already stays as the list has it.
        by_name = {skill.name.casefold(): skill for skill in present.values()}
        own = {n: one and by_name.setdefault(one.name.casefold(), one) for n, one in lines.skills.items()}
        entries, numbers = _entries(self.store), numbering.given(self.store, "questions")
        mentioned = {line.question for line in lines.tags}
        key_of = {n: key for key, n in numbers.items() if key in due or (key in entries and n in mentioned)}
        # The same reply, pasted twice, is no second opinion.
        source = digest(lines.tags)
        suspected = {int(n): one for n, one in settings.load(self.store, SUSPECTED, {}).items()}
        by_others = {n: name for n, (name, its) in suspected.items() if its != source}
        asked = self._asked({number: entries[key_of[number]] for number in sorted(key_of)})
        found = checking.check(
            lines._replace(skills=own), present, asked, by_others, partial(embed, self.store)
        )
        taken = {number: tags for number, tags in found.tags.items() if key_of[number] in due}
        refused = Counter(why for number, why in found.refused.items() if key_of[number] in due)
        # A first reply brings its whole list. A later one adds only the skills that it uses.
        is_first = not present and (taken or not lines.tags or (checking.UNRELATED not in refused and key_of))
        wanted = own.values() if is_first else (skill for tags in taken.values() for skill in tags)
        new = [skill for skill in dict.fromkeys(wanted) if skill and skill not in present.values()]
        new.sort(key=list(own.values()).index)
        suspected |= {number: (name, source) for number, name in found.suspect.items()}
        with self.store.write():
            settings.save(self.store, SUSPECTED, {n: one for n, one in suspected.items() if n not in taken})
            if taken or new:
                wishes = {skill.name.casefold(): number for number, skill in own.items() if skill}
                numbering.give(self.store, "skills", (skill.name.casefold() for skill in new), wishes)
                ids = {question: number for number in taken for question in entries[key_of[number]].ids}
                waiting = self.waiting()
                self._save(new, {key: taken[number] for key, number in ids.items() if key in waiting}, by)
                doubted_keys.save(self.store, {key: lines.doubts.get(n, "") for key, n in ids.items()})
        faults = "".join(
            f" The answers for {count(n, 'question')} {why}." for why, n in refused.most_common()
        )
        if not taken and not new:
            raise UnusableReply(_nothing_taken(faults, is_repeat=bool(found.tags) or not lines.tags))
        doubts = len(lines.doubts.keys() & taken.keys())
        return Pasted(len(taken), _summary(len(new), len(taken), doubts, faults, self.status().waiting))

    def _due(self) -> dict[str, Entry]:
        """The waiting entries by their content's digest, with like questions together."""
        waiting = self.waiting()
        return {
            key: entry
            for key, entry in _in_order(self.store).items()
            if entry.shown.asking and not waiting.isdisjoint(entry.ids)
        }

    def _numbered_skills(self) -> dict[int, Skill]:
        skills = {skill.name.casefold(): skill for skill in self.skills()}
        return {number: skills[key] for key, number in numbering.give(self.store, "skills", skills).items()}

    def _asked(self, entries: Mapping[int, Entry]) -> checking.Asked:
        rows = np.array([entry.row for entry in entries.values()], int)
        meanings = centred(embed(self.store, [text or NO_TEXT for text in question_texts(self.store)]))
        texts = [f"{entry.shown.scenario} {entry.shown.text}" for entry in entries.values()]
        return checking.Asked(list(entries), texts, meanings[rows], text_space(self.store)[rows])


def _summary(skills: int, tagged: int, doubts: int, faults: str, waiting: int) -> str:
    taken = [count(skills, "skill")] * bool(skills) + [f"tags for {count(tagged, 'question')}"] * bool(tagged)
    doubted = f" It doubts {count(doubts, 'answer key')}: see Insights." if doubts else ""
    left = f" Still to tag: {count(waiting, 'question')}." if waiting else ""
    return f"Took {listed(taken)} from the reply.{doubted}{faults}{left}"


def _nothing_taken(faults: str, *, is_repeat: bool) -> str:
    if faults:
        return f"Nothing was taken from that reply.{faults} Give the chatbot the prompt again."
    if is_repeat:
        return "That reply has been used already, or answers an older prompt: it adds nothing."
    return "No number in that reply is a question of this course as it now stands. Copy the prompt again."


def _has_media(question: Question) -> bool:
    return any(part.media for part in question.parts())


@cached
def _entries(store: Store) -> dict[str, Entry]:
    """The questions that have an item, by their content's digest."""
    known, matched = questions.load(store), set(questions.links(store).values())
    figure_kcs = {
        entry.question: [raw.name for raw in entry.raw_kcs]
        for entry in raw_kcs.entries(store)
        if entry.source == "openai" and not entry.outdated and _has_media(known[entry.question])
    }
    entries: dict[str, Entry] = {}
    every = list(known.values())
    for row, (question, shown) in enumerate(zip(every, show(every, figure_kcs), strict=True)):
        if question.id in matched:
            entries.setdefault(question.digest, Entry([], row, shown)).ids.append(question.id)
    return entries


@cached
def _in_order(store: Store) -> dict[str, Entry]:
    """Like questions together, which keeps a model consistent, and those of one scenario in a row."""
    entries = _entries(store)
    if not entries:
        return {}
    places = text_space(store)[[entry.row for entry in entries.values()]]
    groups = sweep_labels(places, prompts.list_size(len(entries)))[-1]
    groups = pd.factorize(groups)[0].tolist()  # in the order in which the course first meets them
    first_groups: dict[str, int] = {}
    ranks = {}
    for (key, entry), group in zip(entries.items(), groups, strict=True):
        scenario = entry.shown.scenario
        ranks[key] = (first_groups.setdefault(scenario, group) if scenario else group, scenario, group)
    return {key: entries[key] for key in sorted(entries, key=ranks.__getitem__)}
