"""Raw KCs without a language model: the course's own terms that lie closest to each question."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from kcdash.domain.question import Question, RawKC, plain_text
from kcdash.extraction.formulas import FORMULA, kind_of
from kcdash.extraction.phrases import Key, Term, find_terms, singular
from kcdash.extraction.vocabulary import OPERATIONS
from kcdash.extraction.wording import own_words, question_text

Embed = Callable[[Sequence[str]], np.ndarray]

MOST_KCS = 3
CANDIDATES = 8  # terms embedded for one question
NEAR_THE_BEST = 0.6  # a further term needs this share of the first one's score
BOILERPLATE_SHARE = 0.3
QUOTE_LENGTH = 160
# How much a term's place says about what the question tests.
OWN, EXPLANATION, ASIDE = 1.0, 0.85, 0.6
_SENTENCE_END = re.compile(r"(?<=[^\W\d][.?!])\s+|(?<=[.?!])\s+(?=[A-Z])|(?<=:)\s+|\s*\n\s*")
_BLANK = re.compile(r"_{3,}")
_GAP = "…"  # stands where a formula stood


def extract(questions: Sequence[Question], embed: Embed) -> dict[str, list[RawKC]]:
    sentences = _without_boilerplate([_sentences(question) for question in questions])
    terms = find_terms(sentences)
    candidates = _candidates(terms, len(questions))
    names = {key: terms[key].name for found in candidates for key in found}
    vectors = embed([*map(question_text, questions), *names.values()])
    vector_of = dict(zip(names, vectors[len(questions) :], strict=True))
    raw_kcs = {}
    for question, own, found, vector in zip(questions, sentences, candidates, vectors, strict=False):
        scores = {key: prior * max(float(vector_of[key] @ vector), 0.01) for key, prior in found.items()}
        kcs = {names[key]: _quote(own, key) for key in _best(scores)}
        if task := _task(question):
            kcs = {
                task: "",
                **{name: quote for name, quote in kcs.items() if name.lower() not in task.lower()},
            }
        kcs = kcs or {_last_resort(question): ""}
        raw_kcs[question.id] = [
            RawKC(question.id, name, _describe(name, quote)) for name, quote in list(kcs.items())[:MOST_KCS]
        ]
    return raw_kcs


def _sentences(question: Question) -> dict[str, float]:
    """A question's prose, sentence by sentence, each with the weight of its place."""
    stem, scenario = own_words(question)
    if len(_BLANK.findall(stem)) == 1 and question.answer:
        stem = _BLANK.sub(lambda _: question.answer, stem)
    places = [
        (OWN, [stem, question.answer]),
        (EXPLANATION, [question.feedback, question.hint]),
        (ASIDE, [*map(plain_text, question.options), scenario]),
    ]
    sentences: dict[str, float] = {}
    for weight, texts in places:
        prose = re.sub(r"https?://\S+|\\[a-zA-Z]+(?:\{[^{}]*\})*", _GAP, FORMULA.sub(_GAP, "\n".join(texts)))
        for sentence in filter(None, _SENTENCE_END.split(prose)):
            sentences.setdefault(" ".join(sentence.split()), weight)
    return sentences


def _without_boilerplate(questions: list[dict[str, float]]) -> list[dict[str, float]]:
    uses = Counter(sentence for question in questions for sentence in question)
    most = max(5, BOILERPLATE_SHARE * len(questions))
    return [
        {text: weight for text, weight in question.items() if uses[text] <= most} for question in questions
    ]


def _candidates(terms: dict[Key, Term], n_questions: int) -> list[dict[Key, float]]:
    """Each question's likeliest terms, judged by the course's statistics alone."""
    priors: list[dict[Key, float]] = [{} for _ in range(n_questions)]
    for key, term in terms.items():
        spread = len(term.weights)
        recurs = 0.35 + 0.65 * min(1, math.log(min(spread, term.uses)) / math.log(4))
        specific = 1 - 0.6 * spread / max(n_questions, 10)
        intact = (term.whole / term.uses) ** 0.25
        compound = 1.0 if len(key) > 1 else 0.75
        for question, weight in term.weights.items():
            priors[question][key] = weight * recurs * specific * intact * compound
    return [dict(Counter(found).most_common(CANDIDATES)) for found in priors]


def _best(scores: dict[Key, float]) -> list[Key]:
    """The top terms, without any that is part of one already taken or holds it."""
    chosen: list[Key] = []
    for key, score in Counter(scores).most_common():
        overlaps = any(set(key) <= set(other) or set(other) <= set(key) for other in chosen)
        if not overlaps and (not chosen or score >= NEAR_THE_BEST * scores[chosen[0]]):
            chosen.append(key)
    return chosen


def _task(question: Question) -> str:
    """For a question that puts a formula through an operation, a name such as "Factoring polynomials"."""
    stem = own_words(question)[0]
    prose = FORMULA.sub(_GAP, stem).lower()
    verbs = re.findall(rf"(?:^|[.:,?] |\n)({'|'.join(OPERATIONS)})\b", prose)
    kind = kind_of(FORMULA.findall(stem))
    return f"{OPERATIONS[verbs[0]]} {kind}" if verbs and kind else ""


def _last_resort(question: Question) -> str:
    stem = own_words(question)[0]
    opening = textwrap.shorten(FORMULA.sub(_GAP, stem), 40, placeholder=_GAP)
    return kind_of(FORMULA.findall(stem)).capitalize() or (
        opening if re.search(r"\w", opening) else "No key phrase"
    )


def _quote(sentences: dict[str, float], key: Key) -> str:
    """The question's sentence that says most about a term: a full one, with no formula cut out of it."""
    holding = [text for text in sentences if set(key) <= set(map(singular, re.findall(r"[\w-]+", text)))]
    full = [text for text in holding if len(text.split()) > len(key) + 2]
    return max(full, key=lambda text: (_GAP not in text, sentences[text]), default="")


def _describe(name: str, quote: str) -> str:
    return (
        f"{name}, as in “{textwrap.shorten(quote, QUOTE_LENGTH, placeholder=_GAP)}”" if quote else f"{name}."
    )
