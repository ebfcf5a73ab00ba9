"""A question as a prompt shows it. Nothing but the question's own content goes in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from kcdash.content.formulas import plain_formulas
from kcdash.content.sentences import read_wordings, split_sentences
from kcdash.domain.question import Question, plain_text

# In characters. A scenario shorter than the first is cheaper to repeat than to refer to.
SHORTEST_SCENARIO, LONGEST_SCENARIO = 80, 700
LONGEST_ASKING, LONGEST_OPTIONS, LONGEST_KEY = 420, 240, 90
_SENTENCE_ENDS = tuple(".?!:。？！：")


class Shown(NamedTuple):
    scenario: str  # the opening that it shares with other questions, such as its problem's stem
    asking: str  # empty if the question has no words at all
    details: str  # its options and key, and what its figures test

    @property
    def text(self) -> str:
        return f"{self.asking} {self.details}".strip()


def show(questions: Sequence[Question], figure_kcs: Mapping[str, Sequence[str]]) -> list[Shown]:
    """One for each question. `figure_kcs` has, by id, the raw KCs' names from a model that saw its media."""
    sentences = [
        [*split_sentences(plain_text(question.shared)), *split_sentences(plain_text(question.stem))]
        for question in questions
    ]
    # Copies of one question share nothing with each other.
    sharers = Counter(sentence for text in set(map(tuple, sentences)) for sentence in set(text))
    shown = []
    for question, own, wording in zip(questions, sentences, read_wordings(questions), strict=True):
        opening = list(takewhile(lambda sentence: sharers[sentence] > 1, own[:-1]))
        while opening and not opening[-1].endswith(_SENTENCE_ENDS):  # so that no code or table is cut in two
            opening.pop()
        if sum(map(len, opening)) < SHORTEST_SCENARIO:
            opening = []
        # What the wording lacks is boilerplate, such as a copyright line.
        rest = [one for one in own[len(opening) :] if one in wording.sharers] or own[len(opening) :]
        asking = without_middle(f"{_joined(rest)} {question.focus}", LONGEST_ASKING)
        tested = "; ".join(figure_kcs.get(question.id, ()))
        scenario = without_middle(_joined(opening), LONGEST_SCENARIO)
        shown.append(Shown(scenario, asking or (tested and "(no words)"), _details(question, tested)))
    return shown


def _joined(sentences: Sequence[str]) -> str:
    """On one line, with a mark where a line of code or of a table ended."""
    return " ".join(one if one.endswith(_SENTENCE_ENDS) else f"{one} ¶" for one in sentences).removesuffix(
        " ¶"
    )


def _details(question: Question, tested: str) -> str:
    options = [plain_formulas(plain_text(option)) for option in question.options]
    longest = LONGEST_OPTIONS // max(len(options), 1)
    if sum(map(len, options)) > LONGEST_OPTIONS:
        options = [without_middle(option, longest) for option in options[: LONGEST_OPTIONS // 20]]
    has_figure = any(part.kind == "image" for part in question.parts())
    parts = {
        "Options": " / ".join(" ".join(option.split()) for option in options if option),
        "Key": without_middle(plain_formulas(question.answer), LONGEST_KEY),
        "Figure": (f"tests {tested}" if tested else "not shown") if has_figure else "",
        "Recording": f"tests {tested}" if tested and not has_figure else "",
    }
    return " ".join(f"[{label}: {text}]" for label, text in parts.items() if text)


def without_middle(text: str, longest: int) -> str:
    """On one line. A long question says at its start what it is about, and at its end what it asks."""
    line, half = " ".join(text.split()), max(longest, 20) // 2
    return line if len(line) <= 2 * half else f"{line[:half].rstrip()} … {line[-half:].lstrip()}"
