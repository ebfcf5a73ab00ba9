"""The terms of a course: the noun phrases of its questions, and the tasks set on its formulas."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kcdash import language
from kcdash.clustering.views import SHARING
from kcdash.domain.question import Question, plain_text
from kcdash.extraction import notation
from kcdash.extraction.phrases import Phrase, command, find_phrases
from kcdash.extraction.sentences import Wording, split_sentences

# How much a sentence says about what is tested, by where it stands.
ASKED, TOLD = 1.0, 0.6
FEW_WORDS = 9  # a question with no more is named by its notation too


@dataclass
class Term:
    is_task: bool = False  # made from notation, and not quoted from the course
    spellings: Counter[str] = field(default_factory=Counter)
    weights: dict[int, float] = field(default_factory=dict)  # by question: its most telling use there
    sentences: dict[str, bool] = field(default_factory=dict)  # those that use it, and whether it is whole

    @property
    def name(self) -> str:
        """The commonest spelling, without the capitals of a heading, but with a first one."""
        text = max(self.spellings, key=lambda text: (text.islower(), self.spellings[text]))
        return text[0].upper() + text[1:]

    @property
    def is_proper_name(self) -> bool:
        """Such as Katie or North America, and unlike SQL or Ohm's law."""
        return all(text.istitle() for text in self.spellings)


def find_terms(questions: Sequence[Question], wordings: Sequence[Wording], spoken: str) -> list[Term]:
    terms: dict[tuple[str, ...], Term] = defaultdict(Term)
    phrases: dict[str, list[Phrase]] = {}
    for row, (question, wording) in enumerate(zip(questions, wordings, strict=True)):
        for sentence, weight in _weighed_sentences(question, wording):
            if sentence not in phrases:
                phrases[sentence] = find_phrases(sentence, spoken)
            for phrase in phrases[sentence]:
                _note(terms[phrase.key], phrase, sentence, row, weight)
        asked = " ".join(wording.asked)
        for task in _tasks(wording, spoken):
            term = terms[task.key]
            term.is_task = True
            _note(term, task, asked, row, ASKED)
    return list(terms.values())


def _note(term: Term, phrase: Phrase, sentence: str, row: int, weight: float) -> None:
    if sentence not in term.sentences:
        term.spellings[phrase.text] += 1
    term.sentences[sentence] = phrase.whole or term.sentences.get(sentence, False)
    term.weights[row] = max(weight, term.weights.get(row, 0))


def _weighed_sentences(question: Question, wording: Wording) -> Iterator[tuple[str, float]]:
    for sentences, weight in ((wording.asked, ASKED), (wording.scenario, TOLD)):
        for sentence in sentences:
            yield sentence, weight * wording.sharers[sentence] ** -SHARING
    for text in (question.answer, question.feedback, question.hint, *map(plain_text, question.options)):
        for sentence in split_sentences(text):
            yield sentence, ASKED if text == question.answer else TOLD


def _tasks(wording: Wording, spoken: str) -> list[Phrase]:
    """Such as "Simplify square roots", from the order that is given and the signs that follow."""
    text = " ".join(wording.sharers)
    words = sum(map(language.is_word, language.tokens(text, spoken)))
    if words > (FEW_WORDS if spoken == language.ENGLISH else 0):
        return []
    orders = (command(sentence, spoken) for sentence in wording.sharers)
    # "Find" or "use" says no more than that there is a question.
    verbs = (verb for verb in orders if verb and language.frequency(verb, spoken) < language.FUNCTION_WORD)
    # Among many loose lines, as read from a picture, 3-4 is as likely a fraction or a label as a subtraction.
    sums = text if len(wording.sharers) <= 2 else " ".join(line for line in wording.sharers if "=" in line)
    operation = notation.operation(sums)
    written = notation.read_aloud(text) or (["whole numbers"] if operation else [])
    verb = operation or next(verbs, "")
    names = [f"{verb} {signs}".strip() for signs in written]
    return [Phrase(name, ("", name.lower()), whole=True) for name in names]
