"""How two KC models differ: what each change of tags is worth, and which KCs were kept, split or merged."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.evaluation import cohorts
from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.transfer.comparison import FEWEST_STUDENTS, Difference, compare
from kcdash.progress import Progress
from kcdash.store import kc_models
from kcdash.store.database import Store

Fate = Literal["kept", "split", "merged", "regrouped"]

# A KC has stayed together when this share of its items is in one KC of the other model.
TOGETHER = 0.75


@dataclass(frozen=True)
class Change:
    """Items that lost the same KCs and gained the same."""

    items: tuple[int, ...]
    old: list[str]
    new: list[str]  # or, if they gained none, those that they all keep
    evidence: Difference  # the model's transfer less its transfer without this change, on the test students

    @property
    def finding(self) -> str:
        found = self.evidence
        if found.students < FEWEST_STUDENTS:
            return "Too few answers to tell"
        if found.strength == "no":
            return "No difference"
        leaning = (
            f"{found.strength.capitalize()} evidence that it {'helps' if found.difference > 0 else 'hurts'}"
        )
        return f"{leaning}: {found.difference:+.3f} ({found.low:+.3f} to {found.high:+.3f})"


@dataclass(frozen=True)
class Changes:
    since: str  # the name of the model that it was made from
    changes: list[Change]  # the best supported first


def changes_of(store: Store, model: KCModel, progress: Progress) -> Changes | None:
    """None if the model has no saved ancestor, or the same tags. Edited ancestors are passed over."""
    before, unvisited = model, {summary.name for summary in kc_models.summaries(store)} - {model.name}
    while before.parent in unvisited and (before is model or before.origin == "edited"):
        unvisited.remove(before.parent)
        before = kc_models.load(store, before.parent)
    successor = _successors(before, model)
    groups: dict[tuple[frozenset[int], frozenset[int]], list[int]] = defaultdict(list)
    for item in sorted(before.tags.keys() | model.tags.keys()):
        had, has = (
            frozenset(successor[kc] for kc in before.tags.get(item, ())),
            frozenset(model.tags.get(item, ())),
        )
        if had != has:
            groups[had - has, has - had].append(item)
    if not groups:
        return None
    names = {successor[kc]: old.name for kc, old in before.kcs.items()} | {
        kc: new.name for kc, new in model.kcs.items()
    }
    cohort, tagging = cohorts.cohort(store, "test"), cohorts.tagging(store, model, "test")
    rows = tagging.covered | cohorts.tagging(store, before, "test").covered
    with_all, changes = TaggedResponses(cohort, tagging, rows).transfer(), list[Change]()
    for (lost, gained), items in groups.items():
        progress(len(changes) / len(groups), "Testing each change")
        undone = {item: tuple({*model.tags.get(item, ())} - gained | lost) for item in items}
        without = cohorts.tagging(store, replace(model, tags={**model.tags, **undone}), "test")
        evidence = compare(with_all, TaggedResponses(cohort, without, rows).transfer())
        kept = set.intersection(*({*model.tags.get(item, ())} for item in items))
        old, new = ([names[kc] for kc in sorted(kcs)] for kcs in (lost, gained or kept))
        changes.append(Change(tuple(items), old, new, evidence))
    return Changes(before.name, sorted(changes, key=lambda change: -change.evidence.evidence))


def _successors(before: KCModel, after: KCModel) -> dict[int, int]:
    """Each old KC's id in the new model, or a negative number. A renamed KC keeps its id and some items."""
    by_name, old_names = (
        {kc.name: kc_id for kc_id, kc in after.kcs.items()},
        {kc.name for kc in before.kcs.values()},
    )

    def renamed(kc: int) -> bool:
        is_new_name = kc in after.kcs and after.kcs[kc].name not in old_names
        return is_new_name and not {*before.items_of[kc]}.isdisjoint(after.items_of[kc])

    return {kc: by_name.get(old.name, kc if renamed(kc) else -1 - kc) for kc, old in before.kcs.items()}


@dataclass(frozen=True)
class Flow:
    """The items whose main KC is `source` in one model and `target` in the other."""

    source: int  # a KC of the first model
    target: int  # a KC of the second
    items: tuple[int, ...]
    fate: Fate


@dataclass(frozen=True)
class Structure:
    flows: list[Flow]  # the largest first
    agreement: float  # adjusted mutual information: 1 for the same grouping, about 0 by chance

    def items_by_fate(self) -> dict[Fate, int]:
        """The number of items that were kept, split, merged and regrouped."""
        totals: dict[Fate, int] = dict.fromkeys(("kept", "split", "merged", "regrouped"), 0)
        for flow in self.flows:
            totals[flow.fate] += len(flow.items)
        return totals


def compare_structure(first: KCModel, second: KCModel) -> Structure:
    """The contingency table of two models' main KCs, as flows, over the items that both tag."""
    from sklearn.metrics import adjusted_mutual_info_score

    items = sorted(first.tags.keys() & second.tags.keys())
    if not items:
        raise KcdashError(f"“{first.name}” and “{second.name}” tag no item in common.")
    sources = [first.tags[item][0] for item in items]
    targets = [second.tags[item][0] for item in items]
    between: dict[tuple[int, int], list[int]] = defaultdict(list)
    leaving, arriving = Counter(sources), Counter(targets)
    for item, source, target in zip(items, sources, targets, strict=True):
        between[source, target].append(item)
    flows = [
        Flow(source, target, tuple(moved), _fate(len(moved) / leaving[source], len(moved) / arriving[target]))
        for (source, target), moved in between.items()
    ]
    flows.sort(key=lambda flow: -len(flow.items))
    return Structure(flows, float(adjusted_mutual_info_score(sources, targets)))


def _fate(share_of_source: float, share_of_target: float) -> Fate:
    if share_of_source >= TOGETHER:
        return "kept" if share_of_target >= TOGETHER else "merged"
    return "split" if share_of_target >= TOGETHER else "regrouped"
