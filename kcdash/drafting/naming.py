"""Names from a language model for KCs that have only key words, or are merged or split skills."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from kcdash.content.titles import question_titles
from kcdash.curation.studio import Studio
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel, Topic
from kcdash.drafting import numbering
from kcdash.drafting.clustering.headings import distinctions
from kcdash.drafting.clustering.naming import Names
from kcdash.drafting.inputs import listed_raw_kcs
from kcdash.drafting.skill_lists import prompts
from kcdash.drafting.skill_lists.prompts import Skill
from kcdash.drafting.skill_lists.reading import read_lines
from kcdash.drafting.task import CHATBOT, Pasted, Task, UnusableReply
from kcdash.errors import KcdashError
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.language_models import LARGE_ROOM, LanguageModel, Prompt, Room, language_model
from kcdash.llm.requests import Reply, object_schema
from kcdash.progress import Progress, silent
from kcdash.store import history, kc_models, questions, raw_kcs, replies
from kcdash.store.database import Store
from kcdash.words import count, listed, shorten

# A small model's time goes into reading, so a few questions stand for the rest.
CHARACTERS_OF_QUESTIONS, MOST_QUESTIONS, MOST_CANDIDATES, MOST_PHRASES = 480, 8, 80, 4
QUESTIONS_A_GROUP = 4  # what a group takes of a prompt's room
TASK = """\
Below are groups of questions from a course. Name the one skill that each group tests, so that no two groups \
have the same name. Ignore the people, objects and numbers in their stories."""
# Invented, and from two subjects, so that a model copies their form and not their words.
EXAMPLES = (
    """\
You are shown a group of questions from a course that all test the same thing. Name that one skill \
precisely, in the subject's own terms. Ignore the people, objects and numbers in their stories. Reply with \
one line: group | topic | name | sentence

G101
- Two pea plants are both Tt. What share of their offspring will be short?
- A black guinea pig (Bb) is bred with a white one (bb). How many of 8 pups are white?
Key words: Pea plants; Offspring; Pups""",
    "G101 | Heredity | Predict offspring ratios of monohybrid crosses | Can work out a cross's offspring.\n",
    """\
G102
- A bakery buys an oven for $9,000 that will last 5 years. What is the yearly expense?
- What is a van worth in its owner's accounts after 3 years?
Key words: Oven; Yearly expense; Van""",
    "G102 | Fixed assets | Apply straight-line depreciation to find book value | Can spread a cost.\n",
)


class Brief(NamedTuple):
    """What a language model is shown of a KC. It never holds student data or the current name."""

    questions: tuple[str, ...]
    phrases: tuple[str, ...]  # the commonest names of its raw KCs


class NamingPlan(NamedTuple):
    kcs: int  # that would be named
    to_ask: int  # those of them with no stored name
    needs: str  # the download, memory and time, or the cost

    @property
    def sentence(self) -> str:
        return self.needs if self.to_ask else "Every name is stored already, so this is free and instant."


class NewName(NamedTuple):
    before: str
    name: str
    description: str


class Naming(Task):
    """`by` is an endpoint, a local model's name or folder, or "chatbot". Default: the best local model."""

    in_turn = False

    def __init__(
        self, store: Store, model: str, by: Endpoint | str | None = None, studio: type[Studio] = Studio
    ) -> None:
        super().__init__(store)
        self.model, self._by, self._studio = model, by, studio

    @cached_property
    def title(self) -> str:
        """Of whatever writes the names."""
        return CHATBOT if self._by == "chatbot" else self._language_model.title

    def unnamed(self) -> int:
        """The number of KCs that `run` would name."""
        return len(_briefs(self.store, kc_models.load(self.store, self.model)))

    def plan(self) -> NamingPlan:
        """What a run would do, and what it would take."""
        briefs = _briefs(self.store, kc_models.load(self.store, self.model))
        return NamingPlan(len(briefs), len(briefs) - len(self._stored(briefs)), self.needs(self._by))

    def prompts(self, progress: Progress = silent, *, room: Room = LARGE_ROOM) -> list[Prompt]:
        briefs = _briefs(self.store, kc_models.load(self.store, self.model))
        due = {digest(briefs[kc]): briefs[kc] for kc in sorted(briefs.keys() - self._stored(briefs).keys())}
        numbers = numbering.give(self.store, "groups", due)
        groups, most = [(numbers[key], due[key]) for key in due], max(room.questions // QUESTIONS_A_GROUP, 1)
        if room.wants_examples:
            return [_prompt_by_example(number, brief, self.subject) for number, brief in groups]
        return [_prompt(dict(groups[at : at + most]), self.subject) for at in range(0, len(groups), most)]

    def paste(self, reply: str, *, by: str = CHATBOT) -> Pasted:
        """Store a reply's names. A chatbot's join the model at once, and a run's together at its end."""
        pasted = super().paste(reply, by=by)
        if by == CHATBOT:
            self.model = self.saved_in = self.use_arrived().name
        return pasted

    def run(self, progress: Progress = silent) -> KCModel:
        """Ask for the names that are not stored, then save them all as one edit that can be undone.

        The model may be edited meanwhile. Returns it as saved, or the copy that such edits have made.
        """
        if not self.unnamed():
            raise KcdashError(
                f"“{self.model}” has no KC to name: each is a listed skill, approved, edited or without text."
            )
        earlier = {one.name for one in kc_models.summaries(self.store)}
        self.ask(self._by, progress)
        with self.store.write():
            new = (one.name for one in kc_models.summaries(self.store) if one.name not in earlier)
            copies = [name for name in new if kc_models.load(self.store, name).parent == self.model]
            edited = [name for name in copies if history.entries(self.store, name)]
            return self._save(edited[-1] if edited else self.model)

    def arrived(self) -> list[NewName]:
        """The KCs' stored names that the model does not have yet."""
        model = kc_models.load(self.store, self.model)
        pairs = zip(model.kcs.values(), self._named(model).kcs.values(), strict=True)
        return [NewName(old.name, new.name, new.description) for old, new in pairs if new != old]

    def use_arrived(self) -> KCModel:
        """Save the names that are stored, such as those of a cancelled run."""
        with self.store.write():
            return self._save(self.model)

    @cached_property
    def _language_model(self) -> LanguageModel:
        return language_model(self._by)

    def _take(self, reply: str, by: str) -> Pasted:
        briefs, numbers = (
            _briefs(self.store, kc_models.load(self.store, self.model)),
            numbering.given(self.store, "groups"),
        )
        written, due = read_lines(reply, "G").skills, briefs.keys() - self._stored(briefs).keys()
        named = {kc: skill for kc in due if (skill := written.get(numbers.get(digest(briefs[kc]), 0)))}
        if not named:
            raise UnusableReply(
                "That reply names none of the groups that lack a name. Copy the prompt again."
            )
        replies.save(self.store, [Reply(self._key(briefs[kc]), [skill]) for kc, skill in named.items()])
        left = f" Still to name: {len(due) - len(named):,}." if len(due) > len(named) else ""
        return Pasted(len(named), f"Took names for {count(len(named), 'KC')} from the reply.{left}")

    def _key(self, brief: Brief) -> str:
        return digest("name", self.title, self.subject, brief)

    def _stored(self, briefs: Mapping[int, Brief]) -> dict[int, Skill]:
        """Each name is kept under its questions, so at another k only changed KCs are asked about."""
        stored = replies.load(self.store)
        found = {kc: stored.get(self._key(brief)) for kc, brief in briefs.items()}
        return {kc: Skill(*reply.kcs[0]) for kc, reply in found.items() if reply}

    def _named(self, model: KCModel) -> KCModel:
        briefs = _briefs(self.store, model)
        written, kcs = self._stored(briefs), dict(model.kcs)
        names, rivals = Names(kc.name for kc_id, kc in kcs.items() if kc_id not in written), defaultdict(list)
        for kc, skill in written.items():
            rivals[skill.name.casefold()].append(kc)
        for kc, (name, description, _) in written.items():
            theirs = [
                text for other in rivals[name.casefold()] if other != kc for text in briefs[other].questions
            ]
            narrower = (f"{name}: {one}" for one in distinctions(briefs[kc].questions, theirs, name))
            wanted = next(narrower, name) if theirs else name
            kcs[kc] = replace(kcs[kc], name=names.claim(wanted, narrower), description=description)
        named_by = self.title if len(written) == len(briefs) else model.named_by
        return replace(model, kcs=kcs, topics=dict(_topics(model, written)), named_by=named_by)

    def _save(self, name: str) -> KCModel:
        studio = self._studio(self.store, name)
        before, summary = studio.model, f"Named the KCs with {self.title}"
        if (after := self._named(before)) == before:
            return before
        if before.origin != "generated":
            return studio.adopt(after, summary)
        # A draft is still a draft under better names, so it is not copied as it would be by an edit.
        history.record(self.store, before, after, summary)
        kc_models.save(self.store, after)
        return after


def _topics(model: KCModel, written: Mapping[int, Skill]) -> Iterator[tuple[int, Topic]]:
    """A topic of key words takes the heading that most of its KCs were given, or two if that one is taken."""
    names = Names()
    for topic_id, topic in model.topics.items():
        given = Counter(skill.topic for kc, skill in written.items() if model.kcs[kc].topic == topic_id)
        if not (headings := [name for name, _ in given.most_common() if name]) or model.recipe.get(
            "from_list"
        ):
            yield topic_id, replace(topic, name=names.claim_exactly(topic.name))
        else:
            pairs = (listed([headings[0], other]) for other in headings[1:])
            yield topic_id, Topic(names.claim(headings[0], [*pairs, topic.name]))


def _prompt(groups: Mapping[int, Brief], subject: str) -> Prompt:
    shown = [_shown(number, brief) for number, brief in groups.items()]
    form = [("each group", f"G{next(iter(groups))} | topic | name | sentence")]
    opening = [f"{TASK} {prompts.MATERIAL}", prompts.NAMES, *[f"The course: {subject}"] * bool(subject)]
    return Prompt(
        "\n\n".join([*opening, "QUESTIONS", *shown, prompts.reply_form(form)]),
        len(groups),
        len(groups) * prompts.TOKENS_A_SKILL,
        object_schema({f"G{number}": prompts.SKILL_SCHEMA for number in groups}),
    )


def _prompt_by_example(number: int, brief: Brief, subject: str) -> Prompt:
    text = "\n\n".join([*[f"The course: {subject}"] * bool(subject), _shown(number, brief)])
    return _prompt({number: brief}, subject)._replace(text=text, examples=EXAMPLES)


def _shown(number: int, brief: Brief) -> str:
    key_words = [f"Key words: {'; '.join(brief.phrases)}"] if brief.phrases else []
    return "\n".join([f"G{number}", *(f"- {text}" for text in brief.questions), *key_words])


def _briefs(store: Store, model: KCModel) -> dict[int, Brief]:
    """By id, for each KC that has questions and is neither approved, edited nor a listed skill."""
    links, extracted, titles = questions.links(store), raw_kcs.load(store), question_titles(store)
    skills = {raw.name for found in listed_raw_kcs(store).values() for raw in found}
    briefs = {}
    for kc_id, kc in model.kcs.items():
        items = [item for item in model.items_of[kc_id] if item in links]
        if kc.kept or kc.name in skills:
            continue
        asked = sorted(
            {links[item] for item in [one for one in items if model.tags[one][0] == kc_id] or items}
        )
        raw = [one for question in asked for one in extracted.get(question, ())]
        phrases = Counter(
            sorted(shorten(one.name, 60) for one in raw if one.id in kc.raw_kcs or not kc.raw_kcs)
        )
        texts = representatives(tuple(sorted({titles[question] for question in asked} - {""})))
        if texts or phrases:
            briefs[kc_id] = Brief(texts, tuple(name for name, _ in phrases.most_common(MOST_PHRASES)))
    return briefs


@lru_cache(maxsize=2000)
def representatives(texts: tuple[str, ...]) -> tuple[str, ...]:
    """The most typical text, then each that best covers what those before it do not, while there is room.

    This is greedy facility location on the cosine between sets of character trigrams. It reads nothing but
    the texts, so a KC's brief and its stored name stay valid whatever happens to the rest of the course.
    """
    if not (texts := texts[:: len(texts) // MOST_CANDIDATES + 1]):
        return ()
    trigrams = [{text[at : at + 3] for at in range(max(1, len(text) - 2))} for text in map(str.lower, texts)]
    shared = np.array([[len(one & other) for other in trigrams] for one in trigrams])
    likeness = shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal()))
    covered, chosen, room = np.zeros(len(texts)), list[int](), CHARACTERS_OF_QUESTIONS
    while len(chosen) < min(len(texts), MOST_QUESTIONS):
        gains = np.maximum(likeness, covered).sum(axis=1).round(9)  # so that ties break alike everywhere
        gains[chosen] = -1
        best = int(gains.argmax())
        room -= len(texts[best])
        if chosen and room < 0:
            break
        chosen.append(best)
        covered = np.maximum(covered, likeness[best])
    return tuple(texts[index] for index in chosen)
