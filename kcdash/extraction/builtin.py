"""Raw KCs without a language model: the course's own terms that lie closest to each question."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from kcdash.domain.question import Question, RawKC
from kcdash.extraction.formulas import GAP, kind_of, without_formulas
from kcdash.extraction.phrases import Key, Term, find_terms, singular
from kcdash.extraction.vocabulary import EVERYDAY, FUNCTION_WORDS, OPERATIONS, SCHOLARLY
from kcdash.extraction.weighed_sentences import weighed_sentences
from kcdash.extraction.wording import own_words, question_text

Embed = Callable[[Sequence[str]], np.ndarray]

MOST_KCS = 3
CANDIDATES = 8  # terms embedded for one question
NEAR_THE_BEST = 0.55  # a further term needs this share of the first one's score
CONVINCING = 0.07  # below this score, a question is named in some other way if possible
ALIKE = 0.55  # the cosine from which a question may take another's topic
QUOTE_LENGTH = 160
_COMMAND = re.compile(rf"(?:^|[.:,?] |\n|and )({'|'.join(OPERATIONS)})\b", re.IGNORECASE)
_BRANCHING = re.compile(r"\A(?=.*\b(?:return|print)s?\b)(?:.*?\b(?:if|unless|otherwise)\b){2}", re.I | re.S)
_QUANTITY_ASKED = re.compile(
    r"\A\D*\d\D*\d.*\b(?:how (?:many|much|far|long|fast|old)|find|what)\b", re.I | re.S
)


def extract(questions: Sequence[Question], embed: Embed) -> dict[str, list[RawKC]]:
    sentences = weighed_sentences(questions)
    vectors, ranked = _rank_terms(questions, find_terms(sentences), embed)
    topics = [
        _topics(question, [name for name, score in terms if score >= CONVINCING])
        for question, terms in zip(questions, ranked, strict=True)
    ]
    # "Fraction" from the words and "Fractions" from a formula are one topic.
    spelling = {_stems(name): name for name in sorted({name for found in topics for name in found})}
    clear = np.flatnonzero([bool(found) for found in topics])
    clear_vectors = vectors[clear]
    raw_kcs = {}
    for row, question in enumerate(questions):
        found = topics[row]
        if not found and len(clear) and (likeness := clear_vectors @ vectors[row]).max() >= ALIKE:
            found = topics[clear[likeness.argmax()]][:1]
        names = [spelling[_stems(name)] for name in found]
        raw_kcs[question.id] = [
            RawKC(question.id, name, _describe(name, sentences[row], question))
            for name in names or [ranked[row][0][0] if ranked[row] else _last_resort(question)]
        ]
    return raw_kcs


def _rank_terms(
    questions: Sequence[Question], terms: dict[Key, Term], embed: Embed
) -> tuple[np.ndarray, list[list[tuple[str, float]]]]:
    """The questions' embeddings, and each question's best terms with their scores."""
    priors = _priors(terms, len(questions))
    names = {key: terms[key].name for prior in priors for key in prior}
    vectors = embed([*map(question_text, questions), *names.values(), *SCHOLARLY, *EVERYDAY])
    asked, named, scholarly, everyday = np.split(
        vectors, np.cumsum([len(questions), len(names), len(SCHOLARLY)])
    )
    # A term of the subject lies nearer to the course as a whole, and to learned words, than to daily life.
    lean = named @ (asked.mean(axis=0) + scholarly.mean(axis=0)) - (named @ everyday.T).max(axis=1)
    topical = dict(zip(names, named / (1 + np.exp(-12 * (lean[:, None] - 0.03))), strict=True))
    ranked = []
    for prior, vector in zip(priors, asked, strict=True):
        scores = {key: weight * float(topical[key] @ vector) for key, weight in prior.items()}
        ranked.append([(names[key], scores[key]) for key in _best(scores)])
    return asked, ranked


def _priors(terms: dict[Key, Term], n_questions: int) -> list[dict[Key, float]]:
    """Each question's likeliest terms, judged by the course's statistics alone."""
    priors: list[dict[Key, float]] = [{} for _ in range(n_questions)]
    for key, term in terms.items():
        spread = len(term.weights)
        recurs = 0.3 + 0.7 * min(1, math.log((spread + min(spread, term.uses)) / 2, 4))
        specific = 1 - 0.9 * spread / max(n_questions, 10)
        intact = (term.whole / term.uses) ** 0.25
        compound = 1.0 if len(key) > 1 else 0.7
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


def _topics(question: Question, terms: list[str]) -> list[str]:
    """Its terms, led by a name such as "Factoring polynomials" where a formula is to be worked on."""
    stem = own_words(question)[0]
    prose, kind = without_formulas(stem), kind_of(stem)
    command = _COMMAND.search(prose)
    operation = command and OPERATIONS[command[1].lower()]
    if operation and kind and (operation != "Solving" or kind.endswith(("equations", "inequalities"))):
        task = f"{operation} {kind}"
        terms = [task, *(term for term in terms if not _stems(term) <= _stems(task))]
    elif _BRANCHING.search(prose):
        terms = [*terms[: MOST_KCS - 1], "Conditional logic"]
    elif not terms and len(prose.split()) > 12 and _QUANTITY_ASKED.search(stem):
        terms = ["Word problems"]
    elif not terms and kind and len(prose.split()) < 25:
        terms = [kind.capitalize()]
    return terms[:MOST_KCS]


def _last_resort(question: Question) -> str:
    words = re.findall(r"[^\W\d_]{3,}", without_formulas(question.opening))
    usable = 0 < len(words) < 5 and FUNCTION_WORDS.isdisjoint(map(str.lower, words))
    return " ".join(words)[:40].capitalize() if usable else "No key phrase"


def _describe(name: str, sentences: dict[str, float], question: Question) -> str:
    """Quote the sentence that says most about the topic, or failing that the question itself."""
    wanted = _stems(name)
    holding = [text for text in sentences if len(text.split()) > len(wanted) + 2 and wanted <= _stems(text)]
    quote = max(holding, key=lambda text: (GAP not in text, sentences[text]), default="")
    quote = textwrap.shorten(quote or without_formulas(own_words(question)[0]), QUOTE_LENGTH, placeholder=GAP)
    if len(re.findall(r"[^\W\d_]{2,}", quote)) > 2:
        return f"{name}, as in “{quote}”"
    return f"{name}, given in symbols or pictures with hardly any words."


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(singular, re.findall(r"\w+", text)))
