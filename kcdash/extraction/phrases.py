"""Finding the terms of a course: runs of words that its questions use as nouns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kcdash.extraction.vocabulary import FUNCTION_WORDS, NOUN_OPENERS, VAGUE_WORDS

LONGEST_PHRASE = 4
_TOKEN = re.compile(r"\d?[^\W\d_]+(?:-[^\W\d_]+)*(?:['’][a-z]+)?(?![\w(])|\w+|\S")

Key = tuple[str, ...]


@dataclass
class Phrase:
    """How the whole course uses one run of words."""

    spellings: Counter[str] = field(default_factory=Counter)
    questions: set[int] = field(default_factory=set)
    uses: int = 0
    whole: int = 0  # uses with no content word on either side
    opened: int = 0  # whole uses after an article or a preposition


def find_phrases(sentences_by_question: Sequence[Sequence[str]]) -> dict[Key, Phrase]:
    phrases: dict[Key, Phrase] = defaultdict(Phrase)
    for question, sentences in enumerate(sentences_by_question):
        for sentence in sentences:
            for opener, run in _runs(sentence):
                for start in range(len(run)):
                    for end in range(start + 1, min(start + LONGEST_PHRASE, len(run)) + 1):
                        phrase = phrases[tuple(word.lower().removesuffix("s") for word in run[start:end])]
                        phrase.spellings[" ".join(run[start:end])] += 1
                        phrase.questions.add(question)
                        phrase.uses += 1
                        whole = end - start == len(run)
                        phrase.whole += whole
                        phrase.opened += whole and opener in NOUN_OPENERS
    return {key: phrase for key, phrase in phrases.items() if phrase.opened and key[-1] not in VAGUE_WORDS}


def _runs(sentence: str) -> Iterator[tuple[str, list[str]]]:
    opener, run = "", []
    for token in [*_TOKEN.findall(sentence), "."]:
        if len(token) > 2 and token.replace("-", "").isalpha() and token.lower() not in FUNCTION_WORDS:
            run.append(token)
            continue
        if run:
            yield opener, run
        opener, run = token.lower(), []
