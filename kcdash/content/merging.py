"""Joining a new upload to the questions that a course has, and standing in for those it lacks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kcdash.domain.question import Part, Passage, Question, plain_text

_VERSION = re.compile(r" \(version \d+\)$")
_WORD_BREAK = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z]{2})-(?=[A-Za-z]{2})")
# What OLI and Torus add to a name says nothing about its subject.
_NOISE = re.compile(
    r"(?:new)?[0-9a-f]{24,}|\bUpdate[A-Z]\w+$|, part \S+|^Activity "
    r"|(?:Multiple choice|Multi input|Check all that apply|Short answer|Activity|Ordering) submission$"
)


def merged(stored: Iterable[Question], *uploads: Sequence[Question]) -> list[Question]:
    """The questions of each upload in turn take the place of all earlier versions of their ids."""
    by_name: dict[str, list[Question]] = {}
    for question in stored:
        by_name.setdefault(_VERSION.sub("", question.id), []).append(question)
    for uploaded in uploads:
        newer: dict[str, list[Question]] = {}
        for question in uploaded:
            name = _VERSION.sub("", question.id)
            earlier = by_name.get(name, [])
            whole = _with_earlier_media(_with_earlier_options(question, earlier), earlier)
            newer.setdefault(name, []).append(with_earlier_labels(whole, earlier))
        by_name |= newer
    return [question for versions in by_name.values() for question in versions]


def with_earlier_labels(question: Question, earlier: Sequence[Question]) -> Question:
    """A question that comes without a `KC (name)` column keeps the labels of the one that it replaces."""
    if not earlier or earlier[0].labels.keys() <= question.labels.keys():
        return question
    return replace(question, labels={**earlier[0].labels, **question.labels})


def _with_earlier_options(question: Question, earlier: list[Question]) -> Question:
    """What one class chose adds to what is known of a question's options, and never takes any away."""
    if not (question.inferred_options and earlier and earlier[0].stem == question.stem):
        return question
    if not earlier[0].inferred_options:
        return earlier[0]
    options = sorted({*earlier[0].options, *question.options}, key=plain_text)
    return replace(question, options=tuple(options), answer=question.answer or earlier[0].answer)


def _with_earlier_media(question: Question, earlier: list[Question]) -> Question:
    """A corrected table that is uploaded without its pictures keeps those it had."""
    if not earlier or not any(part.missing for part in question.parts()):
        return question

    def restored(part: Part) -> Passage:
        had = (old.media for old in earlier[0].parts() if old.media and old.source == part.source)
        keys = dict.fromkeys(had) if part.missing else {}
        return tuple(Part(part.kind, part.text, key, part.source) for key in keys) or (part,)

    return question.with_parts(restored)


def from_names(unit: str, problem: str, step: str) -> Question:
    """What little an item's names say, in place of its question."""
    names = (_words(name) for name in (step.removeprefix(problem), problem, unit))
    text = "\n".join(dict.fromkeys(filter(None, names))) or f"{problem} {step}"
    return Question(f"{problem}/{step} (names only)", (Part("text", text),), problem, step, names_only=True)


def _words(name: str) -> str:
    return " ".join(_WORD_BREAK.sub(" ", _NOISE.sub(" ", name)).split())
