"""The terms of a course: the noun phrases of its questions, and the tasks set on its formulas."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from kcdash.content.sentences import Wording, split_sentences
from kcdash.domain.question import Question, plain_text
from kcdash.drafting.clustering.views import SHARING
from kcdash.drafting.key_phrases.formula_tasks import find_tasks
from kcdash.drafting.key_phrases.phrases import Phrase, find_phrases, label_words

# How much a sentence says about what is tested, by where it stands.
ASKED, TOLD = 1.0, 0.6
PARTIAL = 0.5  # how much a use counts as part of a longer phrase
USES_A_LEAD_IN = 2  # at most this many count after the same words
ACTIVE = 0.3  # the share of its sentences in which a character acts now, as Napoleon does not
OFTEN_PLURAL = 0.15  # the share of its uses from which a single word is named in the plural
_ABOUT_THE_ANSWER = re.compile(r"\b(?:your|the) (?:\w+ )?answers?\b")


@dataclass
class KeyTerm:
    name: str = ""
    is_task: bool = False  # made from notation, and not quoted from the course
    spellings: Counter[str] = field(default_factory=Counter)
    weights: dict[int, float] = field(default_factory=dict)  # by question: its most telling use there
    sentences: dict[str, bool] = field(default_factory=dict)  # those that use it, and whether it is whole
    lead_ins: set[tuple[str, ...]] = field(default_factory=set)  # as in `Phrase`
    stories: set[str] = field(default_factory=set)  # the first sentences of the questions that use it
    actions: int = 0  # how many of those sentences have it do something, in the present tense
    countings: int = 0  # and how many put a number before it
    as_label: float = 0  # questions that have its words in code or quotes, for each that has it in prose
    has_character: bool = False  # whether it holds a name from a story, as "Kayla's speed" does

    @property
    def is_proper_name(self) -> bool:
        """Such as Katie or North America, and unlike SQL or Ohm's law."""
        return all(text.istitle() for text in self.spellings)

    @property
    def is_instruction(self) -> bool:
        """Whether it mostly says how to give the answer, as in "Round your answer to one decimal place"."""
        return 2 * sum(map(bool, map(_ABOUT_THE_ANSWER.search, self.sentences))) >= len(self.sentences)

    @property
    def independent_uses(self) -> int:
        """A prop comes in one story, however many questions tell it, and boilerplate in one form of words."""
        return min(len(self.stories), len(self.sentences), USES_A_LEAD_IN * len(self.lead_ins))


def find_terms(questions: Sequence[Question], wordings: Sequence[Wording], spoken: str) -> list[KeyTerm]:
    terms: dict[tuple[str, ...], KeyTerm] = defaultdict(KeyTerm)
    phrases: dict[str, list[Phrase]] = {}
    labels = Counter[str]()
    for row, (question, wording) in enumerate(zip(questions, wordings, strict=True)):
        story = next(iter(wording.sharers), "")
        labels.update(label_words(" ".join([*wording.sharers, *map(plain_text, question.options)])))
        for sentence, weight in _weighed_sentences(question, wording):
            if sentence not in phrases:
                phrases[sentence] = find_phrases(sentence, spoken)
            for phrase in phrases[sentence]:
                _note(terms[phrase.key], phrase, sentence, row, weight)
                terms[phrase.key].stories.add(story)
        for task in find_tasks(wording, spoken):
            phrase = Phrase(task, ("", task.lower()), whole=True)
            terms[phrase.key].is_task = True
            _note(terms[phrase.key], phrase, " ".join(wording.asked), row, ASKED)
    # Katie mostly stands alone and does things, where Poisson mostly comes before a noun.
    characters = {
        key[0]
        for key, term in terms.items()
        if len(key) == 1 and term.is_proper_name and 2 * sum(term.sentences.values()) > len(term.sentences)
    }
    common_words = set(re.findall(r"\b[a-z]+\b", "\n".join(phrases)))
    for key, term in terms.items():
        term.name = _name(term.spellings, common_words)
        term.as_label = min(labels[word] for word in key) / len(term.weights)
        term.has_character = any(word in characters for word in key) and (
            len(key) > 1 or ACTIVE * len(term.sentences) <= term.actions
        )
    return list(terms.values())


def _name(spellings: Counter[str], common_words: Container[str]) -> str:
    """The commonest spelling, without the capitals of a heading, but with a first one."""
    text = max(spellings, key=lambda text: (text.islower(), spellings[text]))
    if " " not in text and spellings[f"{text}s"] >= OFTEN_PLURAL * spellings.total():
        text += "s"
    first, *rest = text.split(" ")
    rest = [word.lower() if word.istitle() and word.lower() in common_words else word for word in rest]
    return " ".join([first[0].upper() + first[1:], *rest])


def _note(term: KeyTerm, phrase: Phrase, sentence: str, row: int, weight: float) -> None:
    if sentence not in term.sentences:
        term.spellings[phrase.text] += 1
        term.actions += phrase.acts
        term.countings += phrase.counted
    term.sentences[sentence] = phrase.whole or term.sentences.get(sentence, False)
    term.lead_ins.add(phrase.lead_in)
    term.weights[row] = max(weight if phrase.whole else PARTIAL * weight, term.weights.get(row, 0))


def _weighed_sentences(question: Question, wording: Wording) -> Iterator[tuple[str, float]]:
    for sentences, weight in ((wording.asked, ASKED), (wording.scenario, TOLD)):
        for sentence in sentences:
            yield sentence, weight * wording.sharers[sentence] ** -SHARING
    for text in (question.answer, question.feedback, question.hint, *map(plain_text, question.options)):
        for sentence in split_sentences(text):
            yield sentence, ASKED if text == question.answer else TOLD
