"""Finding the whole question behind the bare text that a file of results gives."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from kcdash.digest import digest
from kcdash.domain.question import Passage, Question
from kcdash.domain.quiz import text_key

# What one export adds to a text and another leaves out: list marks, formulas, and [alt text] for a picture.
_EXTRAS = re.compile(r"^[ \t]*(?:\d+\.|[*•]) |\$\$[^$]*\$\$|\[[^\[\]]*\]|&\w+;", re.MULTILINE)
_NOT_WORD_OR_OPERATOR = re.compile(r"[^\w+\-*/=]|_")  # Canvas's results have lost every <, > and &


def places(title: str, texts: Sequence[str]) -> list[str]:
    """A `Question.place` for each of a quiz's texts that is empty or repeated, as happens with pictures."""
    keys = list(map(_loose_key, texts))
    totals, seen = Counter(keys), Counter[str]()
    found = []
    for key in keys:
        seen[key] += 1
        needed = totals[key] > 1 or not key
        found.append(digest(_loose_key(title), key, seen[key], totals[key])[:16] if needed else "")
    return found


class TextIndex:
    def __init__(self, questions: Iterable[Question]) -> None:
        self._exact: dict[str, dict[str, Question]] = defaultdict(dict)
        self._loose: dict[str, dict[str, Question]] = defaultdict(dict)
        self._placed: dict[str, dict[str, Question]] = defaultdict(dict)
        for question in questions:
            if question.place:
                self._placed[question.place].setdefault(question.digest, question)
            for text in {bare_text(question.stem), bare_text(question.shared + question.stem)}:
                self._exact[text_key(text)].setdefault(question.digest, question)
                self._loose[_loose_key(text)].setdefault(question.digest, question)

    def find(self, seen: Question) -> Question | None:
        """The question with this text. Its place, options and answer decide among several, or else None."""
        placed = list(self._placed.get(seen.place, {}).values())
        if len(placed) == 1 and _fit(seen, placed[0]):
            return placed[0]
        if not seen.stem:
            return None
        text = bare_text(seen.stem)
        loose = _loose_key(text)
        same_text = self._exact.get(text_key(text)) or (self._loose.get(loose, {}) if loose else {})
        fits = [(fit, question) for question in same_text.values() if (fit := _fit(seen, question))]
        best = max((fit for fit, _ in fits), default=None)
        found = [question for fit, question in fits if fit == best]
        return found[0] if len(found) == 1 else None


def _fit(seen: Question, whole: Question) -> tuple[int, int, bool] | None:
    """Higher for a better fit, and None if their options show that they are different questions."""
    shown = {key for option in seen.options if (key := _loose_key(bare_text(option)))}
    offered = {key for option in whole.options if (key := _loose_key(bare_text(option)))}
    # A choice of several options is given as one text.
    within = sum(any(option in choice for option in offered) for choice in shown)
    if shown and offered and not within:
        return None
    same_answer = bool(seen.answer) and _answer_keys(seen.answer) == _answer_keys(whole.answer)
    return len(shown & offered), within, same_answer


def _answer_keys(answer: str) -> set[str]:
    return set(map(_loose_key, re.split("[;,]", answer)))


def bare_text(passage: Passage) -> str:
    """Without what stands for pictures and recordings."""
    return "\n".join(part.text for part in passage if part.kind == "text")


def _loose_key(text: str) -> str:
    return _NOT_WORD_OR_OPERATOR.sub("", text_key(_EXTRAS.sub("", text)))
