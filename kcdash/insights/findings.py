"""The things most worth doing, from all that the responses show."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses
from kcdash.insights.kc_advice import KCOutcome
from kcdash.insights.mastery.estimates import Mastery
from kcdash.insights.struggling import KCS_NAMED, Struggling
from kcdash.insights.suspects import TELLS_NOTHING
from kcdash.insights.weak_groups import Group
from kcdash.words import count, listed, shorten

Kind = Literal["suspect question", "reteach", "students", "term change", "add questions", "trim"]

# A wrong key costs every student marks and is mended in a minute. Spare practice only costs time.
WORTH: dict[Kind, float] = {
    "suspect question": 1.0,
    "reteach": 0.9,
    "students": 0.8,
    "term change": 0.7,
    "add questions": 0.6,
    "trim": 0.5,
}
REPEAT = 0.65  # each further finding of a kind is worth this share of the one before
SENTENCE_WORDS = 5  # a problem's name of this many words is taken for its text
MILD = 0.4  # the share of its kind's worth that a question has which only tells nothing
ACTIONS = {"reteach": "Reteach", "add questions": "Add questions on", "trim": "Trim the practice on"}


@dataclass(frozen=True)
class Finding:
    """`title` and `evidence` name no student."""

    kind: Kind
    title: str
    evidence: str
    items: tuple[int, ...]  # the questions behind it
    kcs: tuple[int, ...] = ()
    students: tuple[int, ...] = ()  # by their number in the responses
    mild: bool = False


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The most worth doing first. Those of one kind must come in their own order of importance."""
    worth, scored = dict(WORTH), []
    for finding in findings:
        scored.append((worth[finding.kind] * (MILD if finding.mild else 1), finding))
        worth[finding.kind] *= REPEAT
    return [finding for _, finding in sorted(scored, key=lambda entry: -entry[0])]


def about_questions(suspects: pd.DataFrame) -> Iterator[Finding]:
    """`suspects` has the columns `unit`, `problem`, `title`, `flags` and `evidence`, by item id."""
    units_named = set()
    for item, row in suspects.iterrows():
        mild = row["flags"] == [TELLS_NOTHING]
        # Without a question, the title is the problem's name and the step's.
        has_text = not row.title.startswith(row.problem)
        name = shorten(row.problem if has_text else row.title, 70)
        # A quiz's problem is named by its opening words, so the quiz says better where to find it.
        if row.unit and len(row.problem.split()) >= SENTENCE_WORDS:
            which = "another" if row.unit in units_named else "a"
            name, has_text = f"{which} question in “{shorten(row.unit, 70)}”", True
            units_named.add(row.unit)
        title = f"{'Rework' if mild else 'Check the key and wording of'} {name}"
        evidence = [f"“{shorten(row.title, 160)}”"] if has_text else []
        yield Finding("suspect question", title, " ".join(evidence + row.evidence), (item,), mild=mild)


def about_kcs(model: KCModel, outcomes: Mapping[int, KCOutcome]) -> Iterator[Finding]:
    for kc, outcome in sorted(outcomes.items(), key=lambda entry: (entry[1].doubtful, -entry[1].stake)):
        if outcome.advice != "none":
            title = f"{ACTIONS[outcome.advice]} {_quoted(model, kc)}"
            yield Finding(
                outcome.advice, title, outcome.evidence, model.items_of[kc], (kc,), mild=outcome.doubtful
            )


def about_students(
    model: KCModel, responses: Responses, mastery: Mastery, struggling: Struggling
) -> list[Finding]:
    """The finding with most students first."""
    found = [_about_group(model, mastery, group) for group in struggling.groups]
    if struggling.behind_throughout.any():
        found.append(_about_weakest(model, responses, mastery, struggling))
    return sorted(found, key=lambda finding: -len(finding.students))


def about_term(model: KCModel, kc: int, *, worse: bool, evidence: str) -> Finding:
    title = f"Find out why {_quoted(model, kc)} went {'worse' if worse else 'better'} than the term before"
    return Finding("term change", title, evidence, model.items_of[kc], (kc,))


def _about_group(model: KCModel, mastery: Mastery, group: Group) -> Finding:
    kcs = tuple(mastery.kc_ids[list(group.columns)].tolist())
    title = f"Help {count(len(group.students), 'student')} with {listed([_quoted(model, kc) for kc in kcs])}"
    evidence = (
        f"They got {mastery.error_rate(group.pairs):.0%} of these questions wrong, far more than their other "
        f"answers lead one to expect. The rest got {mastery.error_rate(group.other_pairs):.0%} wrong."
    )
    return Finding("students", title, evidence, _items(model, kcs), kcs, tuple(group.students.tolist()))


def _about_weakest(model: KCModel, responses: Responses, mastery: Mastery, struggling: Struggling) -> Finding:
    weak = struggling.behind_throughout
    students, pairs, rows = np.flatnonzero(weak), weak[mastery.student], weak[responses.student]
    gaps = np.bincount(mastery.column[pairs], struggling.gap[pairs])
    widest = np.argsort(-gaps, kind="stable")[: min(KCS_NAMED, np.count_nonzero(gaps > 0))]
    kcs = tuple(mastery.kc_ids[widest].tolist())
    who = "1 student who is" if len(students) == 1 else f"{len(students):,} students who are"
    evidence = (
        f"They got {1 - responses.correct[rows].mean():.0%} of their answers wrong, and the rest of the "
        f"class {1 - responses.correct[~rows].mean():.0%}. They are furthest behind on "
        f"{listed([_quoted(model, kc) for kc in kcs])}."
    )
    title = f"Reach out to {who} behind on most KCs"
    return Finding("students", title, evidence, _items(model, kcs), kcs, tuple(students.tolist()))


def _quoted(model: KCModel, kc: int) -> str:
    return f"“{shorten(model.kcs[kc].name, 70)}”"


def _items(model: KCModel, kcs: Iterable[int]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(item for kc in kcs for item in model.items_of[kc]))
