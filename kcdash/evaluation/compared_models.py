"""Which KC models are compared, and on which responses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.evaluation.cohort import Students

# A model joins a default table only if that share of the first model's responses stays in it.
LEAST_SHARE_KEPT = 0.5


@dataclass(frozen=True, eq=False)
class TaggedModel:
    model: KCModel
    tagging: Tagging

    @property
    def name(self) -> str:
        return self.model.name

    @cached_property
    def rows(self) -> int:
        return int(np.count_nonzero(self.tagging.covered))

    @cached_property
    def overview(self) -> dict[str, str | int | float]:
        """The paper's Table 2, and the model's coverage."""
        sizes = np.array([len(kcs) for kcs in self.model.tags.values()] or [0])
        return {
            "model": self.name,
            "kcs": self.tagging.n_kcs,
            "items": len(self.model.tags),
            "kcs_per_item": float(sizes.mean()),
            "multi_kc": float((sizes > 1).mean()),
            "coverage": self.rows / len(self.tagging.covered),
        }


@dataclass(frozen=True, eq=False)
class ComparedModels:
    """Models and their baselines, with the responses that all of them cover."""

    entries: Sequence[TaggedModel]

    @cached_property
    def rows(self) -> NDArray[np.bool_]:
        shared = np.logical_and.reduce([entry.tagging.covered for entry in self.entries])
        if not shared.any():
            empty = [entry.name for entry in self.entries if not entry.rows]
            names = [entry.name for entry in self.entries if entry.model.origin != "baseline"]
            raise KcdashError(
                f"{empty[0]} gives no KC to any item that students answered, so it cannot be scored."
                if empty
                else f"No response has a KC in each of {', '.join(names)}. Compare fewer models."
            )
        return shared

    @property
    def students(self) -> Students:
        """Those who may judge these models: only the test half, if the drafting half shaped any of them."""
        return "test" if any(entry.model.shaped for entry in self.entries) else "all"

    def check_outcomes(self, responses: Responses) -> None:
        correct = responses.correct[self.rows]
        if correct.min() == correct.max():
            outcome = "right" if correct[0] else "wrong"
            raise KcdashError(f"Every response is {outcome}, so there is nothing for a KC model to explain.")


def compatible(entries: Sequence[TaggedModel], first: TaggedModel | None = None) -> list[TaggedModel]:
    """Those that can share a table without leaving it few responses, in their given order."""
    ranked = sorted(
        entries, key=lambda entry: (entry is not first, not entry.rows, entry.model.trivial, -entry.rows)
    )
    kept, shared = ranked[:1], ranked[0].tagging.covered
    for entry in ranked[1:]:
        narrowed = shared & entry.tagging.covered
        if np.count_nonzero(narrowed) >= LEAST_SHARE_KEPT * ranked[0].rows:
            kept.append(entry)
            shared = narrowed
    return [entry for entry in entries if entry in kept]


def best_rival(entry: TaggedModel, others: Sequence[TaggedModel]) -> TaggedModel | None:
    """The human model that shares most responses with this one."""
    overlap = {
        other: np.count_nonzero(entry.tagging.covered & other.tagging.covered)
        for other in others
        if other.model.origin == "human" and other.name != entry.name and not other.model.trivial
    }
    return max((other for other in overlap if overlap[other]), key=overlap.__getitem__, default=None)
