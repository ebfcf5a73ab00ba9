"""The map of a course's raw KCs, joined to their questions, items and KCs."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from kcdash.curation import edits
from kcdash.curation.map_marks import to_unit_square
from kcdash.domain.kc_model import KCModel
from kcdash.drafting import layouts
from kcdash.drafting.clustering.space import is_quoted
from kcdash.drafting.clusters import Clusters
from kcdash.drafting.inputs import corpus
from kcdash.store import items
from kcdash.store.cache import cached
from kcdash.store.database import Store

NO_KC = -1


class Atlas:
    """`points` has a row for each raw KC, with `x` and `y` from 0 to 1."""

    def __init__(self, store: Store) -> None:
        places = layouts.layout_if_ready(store)
        self.is_umap = places is not None
        places = to_unit_square(layouts.quick_layout(store) if places is None else places)
        self._items = items.load(store)
        self._is_phrase = np.array([is_quoted(raw) for raw in corpus(store).raw_kcs], bool)
        served = self._items.assign(errors=self._items.error_rate * self._items.responses).reset_index()
        by_question = served.groupby("question").agg(
            item=("id", "first"),
            unit=("unit", "first"),
            errors=("errors", "sum"),
            responses=("responses", "sum"),
        )
        points = Clusters(store).points().join(by_question, on="question")
        self.points = points.assign(
            x=places[:, 0],
            y=places[:, 1],
            item=points["item"].fillna(-1).astype(int),
            unit=points.unit.fillna(""),
            error_rate=points.errors / points.responses.where(points.responses > 0),
        ).drop(columns="errors")

    @cached_property
    def places(self) -> np.ndarray:
        return self.points[["x", "y"]].to_numpy()

    def kc_of_points(self, model: KCModel) -> np.ndarray:
        """Each point's KC id, or NO_KC: the KC that holds the raw KC, or else the main KC of its item.

        No KC holds the raw KCs of a human model, nor those extracted since a model was made. Raw KCs that
        are set aside are in no KC of a generated model.
        """
        holders = self.holder_of_points(model)
        main = np.array([model.tags.get(item, (NO_KC,))[0] for item in self.points["item"].tolist()])
        if any(kc.raw_kcs for kc in model.kcs.values()):
            main[(self.points.set_aside != "").to_numpy()] = NO_KC
        return np.where(holders == NO_KC, main, holders)

    def holder_of_points(self, model: KCModel) -> np.ndarray:
        """The id of the KC that lists each point among its raw KCs, or NO_KC."""
        holder = {raw_kc: kc_id for kc_id, kc in model.kcs.items() for raw_kc in kc.raw_kcs}
        return np.array([holder.get(raw_kc, NO_KC) for raw_kc in self.points.raw_kc.tolist()])

    def drawn(self, model: KCModel) -> pd.DataFrame:
        """The points that a map of the model shows, with their `kc`: each question once for each KC it is in.

        Further key phrases say nothing of their own, and raw KCs nothing about a person's KCs.
        """
        points = self.points.assign(kc=self.kc_of_points(model))
        is_own = (self.holder_of_points(model) != NO_KC) & ~self._is_phrase
        return points[(points["item"] >= 0) & (is_own | ~points.question.duplicated())]

    def move(self, model: KCModel, rows: Sequence[int], target: int | str) -> edits.Edit:
        """The edit that takes these points to a KC. Those that show their item's KC move with the item."""
        chosen = list(rows)
        if (self.holder_of_points(model)[chosen] != NO_KC).all() and not self._is_phrase[chosen].any():
            return edits.MoveRawKCs(tuple(self.points.raw_kc.iloc[chosen].tolist()), target)
        return edits.SetMainKC(self.items_of(chosen), target)

    def items_of(self, rows: Collection[int]) -> tuple[int, ...]:
        """The items served by the questions of these points."""
        return tuple(
            self._items.index[self._items.question.isin(self.points.question.iloc[list(rows)])].tolist()
        )


@cached
def atlas(store: Store) -> Atlas:
    return Atlas(store)
