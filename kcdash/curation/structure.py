"""How two KC models divide the same items: what was kept, split, merged or regrouped."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal

from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError

Fate = Literal["kept", "split", "merged", "regrouped"]

# A KC has stayed together when this share of its items is in one KC of the other model.
TOGETHER = 0.75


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
