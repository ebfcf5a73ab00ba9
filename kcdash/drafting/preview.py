"""A clustering at some k that has been looked at but not saved."""

from dataclasses import replace

from kcdash.curation.edits import Edit
from kcdash.curation.studio import Studio, with_edits
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.clusters import Clusters
from kcdash.store import kc_models
from kcdash.store.database import Store
from kcdash.words import count


class Preview:
    """The approved and edited KCs of the model named `current` carry over, except in the paper's method."""

    def __init__(self, store: Store, k: int, current: str | None = None) -> None:
        self.store, self.k = store, k
        self._clusters = Clusters(store)
        self._studio = Studio(store, current) if current else None
        worked_on = self._studio and any(kc.kept for kc in self._studio.model.kcs.values())
        self._as_in_paper = self._clusters.settings.method == "paper"
        self.left_behind = bool(worked_on) and self._as_in_paper
        self.keep = self._studio.model if self._studio and worked_on and not self._as_in_paper else None
        self.model = self._clusters.model_at(k, keep=self.keep)
        self._edited: Studio | None = None

    @property
    def usual_name(self) -> str:
        """A name that no model has."""
        return kc_models.unused_name(self.store, "Generated")

    def apply(self, *edits: Edit, summary: str = "") -> KCModel:
        """Save the preview as a new model, and edit that. If the edits are refused, nothing is saved."""
        if self._edited is None:
            with_edits(self.store, self.model, edits)
            self._edited = Studio(self.store, self.save(self.usual_name).name)
        return self._edited.apply(*edits, summary=summary)

    def save(self, name: str) -> KCModel:
        """Store a new model. Under the name of `keep`, it becomes a step of that one's history instead."""
        advice = self._clusters.recommendation()
        # The curve of transfer was in view when the size was picked.
        shaped = self.model.shaped or len(self._clusters.transfer_curve()) > 0
        model = replace(self.model, shaped=shaped)
        if self._as_in_paper and self.k == self._clusters.silhouette_ks()["silhouette"]:
            model = replace(self.model, recipe={**model.recipe, "k_choice": "silhouette"})
        elif self.k == advice.k:
            k_choice = "transfer" if advice.from_students else "content"
            model = replace(model, recipe={**model.recipe, "k_choice": k_choice})
        if self._studio and self.keep and name.strip() == self.keep.name:
            return self._studio.adopt(model, f"Clustered again into {count(len(model.kcs), 'KC')}")
        return kc_models.add(self.store, replace(model, name=name))
