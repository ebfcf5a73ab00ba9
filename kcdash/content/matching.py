"""Which questions an item's names point to, or else the text that a file of results gave for it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from kcdash.content.merging import with_earlier_labels
from kcdash.digest import digest
from kcdash.domain.question import OliInput, Passage, Question
from kcdash.domain.quiz import text_key

_TORUS = re.compile(r"Activity (\S+), part (\S+)")
# Unlike `1`, `p3` or `first`, such an id is not used again by chance.
_GENERATED_ID = re.compile(r"[0-9a-f-]{24,}")
LONGEST_ID = 500
SLUG_LENGTH = 30  # how much of a legacy question id a Torus activity's slug keeps

# What one export adds to a text and another leaves out: list marks, formulas, and [alt text] for a picture.
_EXTRAS = re.compile(r"^[ \t]*(?:\d+\.|[*•]) |\$\$[^$]*\$\$|\[[^\[\]]*\]|&\w+;", re.MULTILINE)
_NOT_WORD_OR_OPERATOR = re.compile(r"[^\w+\-*/=]|_")  # Canvas's results have lost every <, > and &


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


class Matcher:
    def __init__(self, questions: Iterable[Question]) -> None:
        self._exact: dict[tuple[str, str], list[Question]] = defaultdict(list)
        self._loose: dict[tuple[str, str], list[Question]] = defaultdict(list)
        self._by_step: dict[str, list[Question]] = defaultdict(list)
        self._oli: dict[tuple[str, str], list[tuple[OliInput, Question]]] = defaultdict(list)
        self._by_part: dict[str, list[tuple[str, Question]]] = defaultdict(list)
        self._by_id: dict[str, list[Question]] = defaultdict(list)
        self._from_results: dict[tuple[str, str], Question] = {}
        self._whole: list[Question] = []
        for question in questions:
            problem = question.problem or question.id
            if question.from_results:
                self._from_results[problem.strip(), question.step.strip()] = question
                continue
            self._whole.append(question)
            if question.oli:
                self._oli[problem, question.oli.question].append((question.oli, question))
                self._by_part[question.oli.part].append((question.oli.question, question))
            else:
                self._exact[problem, question.step].append(question)
                self._by_id[question.id] += [] if question.step else [question]
                self._loose[_loosely(problem), _loosely(question.step)].append(question)
            for step in question.step_names:
                self._by_step[step].append(question)
                for question_id, part in _cuts(step.partition(" ")[0]):
                    self._by_part[part].append((question_id, question))

    def candidates(self, problem: str, step: str) -> list[Question]:
        """The differing questions that fit best. Only a single one is a match."""
        return _differing(next(filter(None, self._from_best_to_worst(problem.strip(), step.strip())), []))

    def newest(
        self, problem: str, step: str, upload: Mapping[str, int]
    ) -> tuple[list[Question], list[Question]]:
        """The candidates once later uploads have replaced typed questions, and those that they replaced.

        `upload` numbers the questions by when they came. A row typed into a table names its step exactly, so
        it would otherwise win for ever over the real question.
        """
        tiers = list(filter(None, self._from_best_to_worst(problem.strip(), step.strip())))
        latest = max((upload[question.id] for tier in tiers for question in tier), default=0)
        drafts = {
            question.id: question
            for tier in tiers
            for question in tier
            if upload[question.id] < latest and not question.oli and not question.step_names
        }
        rest = ([question for question in tier if question.id not in drafts] for tier in tiers)
        found = _differing(next(filter(None, rest), []))
        return (found, list(drafts.values())) if len(found) == 1 else (self.candidates(problem, step), [])

    def _from_best_to_worst(self, problem: str, step: str) -> Iterator[list[Question] | None]:
        by_name = list(filter(None, self._by_name(problem, step)))
        seen = self._from_results.get((problem, step))
        if seen is None:
            yield from by_name
        elif whole := self._by_text.find(seen):
            yield [with_earlier_labels(whole, [seen])]
        else:
            yield from [tier for tier in by_name if len(_differing(tier)) == 1] or [
                [seen] if seen.stem else []
            ]

    @cached_property
    def _by_text(self) -> TextIndex:
        return TextIndex(self._whole)

    def _by_name(self, problem: str, step: str) -> Iterator[list[Question] | None]:
        key = step.partition(" ")[0]
        yield self._exact.get((problem, step))
        yield self._loose.get((_loosely(problem), _loosely(step)))
        yield self._legacy(problem, key)
        yield self._by_step.get(step) or self._by_step.get(key)
        yield self._exact.get((problem, ""))
        yield self._loose.get((_loosely(problem), ""))
        yield self._by_id.get(problem)
        yield self._torus(problem)

    def _legacy(self, problem: str, key: str) -> list[Question]:
        """`<question id>_<input or part id>`, where both ids may hold underscores."""
        for question_id, rest in _cuts(key):
            if inputs := self._oli.get((problem, question_id)):
                for field in ("id", "referenced_as", "part", "position"):
                    if found := [question for ids, question in inputs if getattr(ids, field) == rest]:
                        return found
                return [question for _, question in inputs]
        return []

    def _torus(self, problem: str) -> list[Question]:
        """A course moved to Torus keeps its part ids, and the start of each question's id in a slug."""
        named = _TORUS.fullmatch(problem)
        if not named:
            return []
        slug, part = named.groups()
        sharing = self._by_part.get(part, [])
        # The slug is `[course_]<question id, cut short>_<random letters>`.
        title = slug.rpartition("_")[0]
        titles = {title, title.partition("_")[2]}
        in_slug = [
            question for question_id, question in sharing if question_id.lower()[:SLUG_LENGTH] in titles
        ]
        return in_slug or [question for _, question in sharing if _GENERATED_ID.fullmatch(part)]


def _differing(found: list[Question]) -> list[Question]:
    if len(found) < 2:
        return found
    return list({question.digest: question for question in reversed(found)}.values())[::-1]


def _cuts(key: str) -> Iterator[tuple[str, str]]:
    """Every way to part a name at an underscore, the longest front first."""
    for underscore in reversed(list(re.finditer("_", key[:LONGEST_ID]))):
        yield key[: underscore.start()], key[underscore.end() :]


def _loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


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
