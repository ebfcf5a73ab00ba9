"""An entry of the review queue, and the facts that the checks go by."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kcdash.curation import edits
from kcdash.curation.content_space import ContentSpace
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.evaluation.curves import Curve
from kcdash.evaluation.transfer.results import Cohesion

RELATED_COSINE = 0.35  # after what the whole course has in common is taken out


@dataclass(frozen=True)
class Concern:
    kind: str
    reason: str
    evidence: str
    items: tuple[int, ...]
    kc: int | None = None
    action: str = ""  # what the fix does, for its button
    fix: tuple[edits.Edit, ...] = ()
    about_kcs: tuple[
        int, ...
    ] = ()  # if it is about whole KCs, whatever their items; else it is about `items`

    @property
    def key(self) -> str:
        """The same after a rename. Format 1 stored dismissals under it."""
        return digest(self.kind, sorted(self.items))


@dataclass(frozen=True)
class Facts:
    """The arrays are indexed by item id. The functions are slow, so only a check that needs one calls it."""

    space: ContentSpace
    items: Mapping[int, str]  # the course's items, with their titles
    texts: Mapping[int, str]  # each item's question and raw KCs, case-folded
    groups: np.ndarray
    responses: np.ndarray
    drafting_responses: np.ndarray
    drafting_errors: np.ndarray
    format_kcs: Collection[int]
    new_items: Mapping[int, tuple[int, ...]]  # unknown to the model, with the approved KCs that they fit
    curves: Callable[[], Mapping[int, Curve]]
    cohesion: Callable[[], Mapping[int, Cohesion]]
    # For some items: each drafting student's mean of outcome less expectation. NaN if they answered none.
    surprises: Callable[[Sequence[int]], np.ndarray]

    @property
    def model(self) -> KCModel:
        return self.space.model

    def name(self, kc: int) -> str:
        return f"“{self.model.kcs[kc].name}”"

    def questions_in(self, items: Sequence[int]) -> int:
        return len(set(self.groups[list(items)].tolist()))
