"""Ranking splits, merges and retags by what they do to transfer.

A quick measure picks the promising candidates. Each of those is then scored in full, as the edited model
would be. Every outcome that is read here comes from the base model, which the caller fits on the drafting
students.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from kcdash.curation.candidates import Candidate
from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.transfer.affinity import Affinity
from kcdash.evaluation.transfer.cohesion import cohesion
from kcdash.evaluation.transfer.comparison import Difference, compare
from kcdash.evaluation.transfer.gain import transfer
from kcdash.evaluation.transfer.results import BaseModel, critical_value
from kcdash.progress import Progress, silent

SHOWN = 8
LEAST_EVIDENCE = 1.0  # in standard errors
FALSE_GAIN_RATE = 0.05  # for all candidates together, not for each
# Candidates scored in full: as many as this number of responses allows, within these limits.
RESPONSES_SCORED, FEWEST_SCORED, MOST_SCORED = 4_000_000, 16, 64


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    change: Difference  # in transfer, from the model to the edited model; always above zero
    confirmed: bool  # the gain is beyond chance even for the best of all the candidates that were tried


def search(
    model: KCModel,
    base: BaseModel,
    options: Sequence[Candidate],
    *,
    wanted: Callable[[Candidate], bool] = lambda candidate: True,
    progress: Progress = silent,
) -> list[Trial]:
    """The candidates that raise transfer, the strongest evidence first, one for each KC that loses items.

    Beside `options`, it looks for a home for each question that does not hang together with its KC.
    Candidates that are not `wanted` are never listed, but still count as tried.
    """
    tagging, affinity = _tagging(model, base), Affinity(base)
    before = transfer(base, tagging, tagging.covered)
    moves = {(candidate.items, candidate.kcs) for candidate in options}
    homes = _from_students(model, base, tagging, affinity)
    options_and_homes = [*options, *(home for home in homes if (home.items, home.kcs) not in moves)]
    promise = {}
    for done, candidate in enumerate(options_and_homes):
        progress(0.3 * done / len(options_and_homes), "Looking for edits worth trying")
        promise[candidate] = _promise(model, candidate, affinity)
    ranked = sorted(promise, key=lambda candidate: -promise[candidate])
    affordable = min(max(RESPONSES_SCORED // len(base), FEWEST_SCORED), MOST_SCORED)
    promising = list(islice(filter(wanted, ranked), affordable))

    trials = []
    for done, candidate in enumerate(promising):
        progress(0.3 + 0.7 * done / len(promising), "Scoring edits")
        change = compare(transfer(base, _tagging(model, base, candidate), tagging.covered), before)
        if change.evidence >= LEAST_EVIDENCE:
            # Outcomes may propose any item for any KC, so all of those pairs count as tried.
            pairs = sum(map(len, model.tags.values())) * len(model.kcs)
            tried = pairs if candidate.proposer == "students" else len(options)
            # Half of the rate goes to each kind of proposal, and the test is one-sided.
            needed = critical_value(change.students, 1 - FALSE_GAIN_RATE / tried)
            trials.append(Trial(candidate, change, change.outcome == "better" and change.evidence > needed))
    best: dict[int, Trial] = {}
    for trial in sorted(trials, key=lambda trial: -trial.change.evidence):
        # Two KCs with the same items can be split, or merged with a third, into the same groups.
        if trial.candidate.parts(model) not in (listed.candidate.parts(model) for listed in best.values()):
            best.setdefault(trial.candidate.source, trial)
    return list(best.values())[:SHOWN]


def _promise(model: KCModel, candidate: Candidate, affinity: Affinity) -> float:
    """The log evidence for the pairs of items that the candidate joins, less that for those it parts."""
    moved = {*candidate.items}
    staying = tuple(item for item in model.items_of[candidate.source] if item not in moved)
    joined = () if candidate.target is None else model.items_of[candidate.target]
    arriving = tuple(sorted(moved - {*joined}))
    return affinity.between(arriving, joined).log_odds - affinity.between(candidate.items, staying).log_odds


def _from_students(
    model: KCModel, base: BaseModel, tagging: Tagging, affinity: Affinity
) -> Iterator[Candidate]:
    """For a question that does not go with its KC, the KC that it clearly does go with."""
    open_kcs = [kc for kc, details in model.kcs.items() if not details.approved]
    for source, found in cohesion(base, tagging).items():
        if (item := found.misfit) is None or source not in open_kcs:
            continue
        needed = critical_value(found.students, 1 - FALSE_GAIN_RATE / len(open_kcs))
        for target in (kc for kc in open_kcs if kc not in model.tags[item]):
            if affinity.between((item,), model.items_of[target]).standard_errors > needed:
                yield Candidate("retag", (item,), source, target, "students")


def _tagging(model: KCModel, base: BaseModel, candidate: Candidate | None = None) -> Tagging:
    sets = [model.tags.get(item, ()) for item in range(base.n_items)]
    if candidate:
        target = max(model.kcs) + 1 if candidate.target is None else candidate.target
        for item in candidate.items:
            sets[item] = tuple({*sets[item], target} - {candidate.source})
    return Tagging.from_sets(base.item, sets)
