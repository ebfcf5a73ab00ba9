"""What a language model is shown of a KC or a topic. It never holds student data or the current name."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from kcdash.domain.question import RawKC

# A small model's time goes into reading, so it gets a few questions that stand for the rest.
CHARACTERS_OF_QUESTIONS = 480
MOST_QUESTIONS = 8
MOST_CANDIDATES = 80
MOST_PHRASES = 4
LONGEST_PHRASE = 60
MOST_KCS = 15


class Brief(NamedTuple):
    kind: Literal["KC", "topic"]
    subject: str
    lines: tuple[str, ...]  # a KC's questions, or the names of a topic's KCs
    phrases: tuple[str, ...] = ()  # the commonest names of a KC's raw KCs

    @property
    def details(self) -> tuple[str, ...]:
        """Short phrases that could tell it from another of the same name."""
        return self.phrases if self.kind == "KC" else self.lines

    @property
    def example(self) -> str:
        return self.lines[0] if self.kind == "KC" and self.lines else ""

    @property
    def text(self) -> str:
        return "\n".join(
            [
                *([f"Course: {self.subject}"] if self.subject else []),
                "Questions:" if self.kind == "KC" else "Sections:",
                *(f"- {line}" for line in self.lines),
                *([f"Key phrases: {', '.join(self.phrases)}"] if self.phrases else []),
            ]
        )


def kc_brief(subject: str, questions: Iterable[str], raw_kcs: Iterable[RawKC]) -> Brief:
    names = Counter(sorted(raw.name for raw in raw_kcs if len(raw.name) <= LONGEST_PHRASE))
    phrases = tuple(name for name, _ in names.most_common(MOST_PHRASES))
    return Brief("KC", subject, representatives(sorted(set(questions))), phrases)


def topic_brief(subject: str, sizes: Mapping[str, int]) -> Brief:
    """`sizes` has the number of items for the name of each of the topic's KCs."""
    return Brief("topic", subject, tuple(sorted(sizes, key=lambda name: (-sizes[name], name))[:MOST_KCS]))


def representatives(texts: Sequence[str]) -> tuple[str, ...]:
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
