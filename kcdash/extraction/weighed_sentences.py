"""A question's prose, sentence by sentence, each weighed by how much it says about what is tested."""

import re
from collections import Counter
from collections.abc import Sequence

from kcdash.domain.question import Question, plain_text
from kcdash.extraction.formulas import GAP, without_formulas
from kcdash.extraction.wording import own_words

ASKING, TELLING, ASIDE, WRONG = 1.0, 0.85, 0.6, 0.45
# Wording that this share of the questions repeat, in runs of this many words, is boilerplate.
BOILERPLATE_SHARE = 0.3
BOILERPLATE_WORDS = 5
FEWEST_REPEATS = 6
LONGEST_PLACE = 5000  # characters
_SENTENCE_END = re.compile(r"(?<=[^\W\d][.?!])\s+|(?<=[.?!])\s+(?=[A-Z])|(?<=:)\s+|\n")
_BLANK = re.compile(r"_{3,}")


def weighed_sentences(questions: Sequence[Question]) -> list[dict[str, float]]:
    found = [_sentences(question) for question in questions]
    runs = {sentence: _runs(sentence) for sentences in found for sentence in sentences}
    uses = Counter(run for sentences in found for run in {run for text in sentences for run in runs[text]})
    most = max(FEWEST_REPEATS, BOILERPLATE_SHARE * len(questions))
    cleaned = {}
    for sentence, own in runs.items():
        stock = {
            start + step for start, run in enumerate(own) if uses[run] > most for step in range(len(run))
        }
        text = " ".join(GAP if place in stock else word for place, word in enumerate(sentence.split()))
        cleaned[sentence] = re.sub(f"{GAP}(?: {GAP})+", GAP, text)
    return [{cleaned[text]: weight for text, weight in sentences.items()} for sentences in found]


def _sentences(question: Question) -> dict[str, float]:
    stem, scenario = own_words(question)
    if len(_BLANK.findall(stem)) == 1 and question.answer:
        stem = _BLANK.sub(lambda _: question.answer, stem)
    places = [
        (TELLING, [stem, question.answer, question.feedback, question.hint]),
        (ASIDE, [scenario]),
        (WRONG if question.answer else ASIDE, [*map(plain_text, question.options)]),
    ]
    sentences = dict.fromkeys((text for text in _split(stem) if text.endswith("?")), ASKING)
    for weight, texts in places:
        for text in texts:
            for sentence in _split(text):
                sentences.setdefault(sentence, weight)
    return sentences


def _split(text: str) -> list[str]:
    pieces = _SENTENCE_END.split(without_formulas(text[:LONGEST_PLACE]))
    return [" ".join(piece.split()) for piece in pieces if piece.strip()]


def _runs(sentence: str) -> list[tuple[str, ...]]:
    words = sentence.split()
    return [tuple(words[end - BOILERPLATE_WORDS : end]) for end in range(BOILERPLATE_WORDS, len(words) + 1)]
