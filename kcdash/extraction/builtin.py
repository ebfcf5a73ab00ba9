"""Raw KCs without a language model: the course's own terms that lie closest to each question."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from kcdash.domain.question import Question, RawKC
from kcdash.extraction.phrases import find_phrases
from kcdash.extraction.wording import question_text

Embed = Callable[[Sequence[str]], np.ndarray]


def extract(questions: Sequence[Question], embed: Embed) -> dict[str, list[RawKC]]:
    texts = [question_text(question) for question in questions]
    prose = [re.sub(r"\$+[^$]*\$+|\\\w+", " ; ", text) for text in texts]
    phrases = [p for p in find_phrases([[text] for text in prose]).values() if len(p.questions) > 1]
    names = [phrase.spellings.most_common(1)[0][0].capitalize() for phrase in phrases]
    vectors = embed([*texts, *names])
    closeness = vectors[: len(texts)] @ vectors[len(texts) :].T
    found = {}
    for row, question in enumerate(questions):
        own = [column for column, phrase in enumerate(phrases) if row in phrase.questions]
        best = [names[c] for c in sorted(own, key=lambda c: -closeness[row, c])[:3]] or [texts[row][:30]]
        found[question.id] = [
            RawKC(question.id, name, f"{name}, as in “{texts[row][:120]}”") for name in best
        ]
    return found
