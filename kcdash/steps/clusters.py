"""From raw KCs to a KC model."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kcdash.clustering import choice
from kcdash.clustering.layout import pca_layout, umap_layout
from kcdash.clustering.sweep import sweep
from kcdash.clustering.vectors import unit
from kcdash.digest import digest
from kcdash.domain.kc_model import KC, KCModel
from kcdash.domain.question import RawKC
from kcdash.domain.tagging import Tagging
from kcdash.progress import Progress, silent
from kcdash.steps.embeddings import chosen_model, embed, question_text
from kcdash.store import items, kc_models, questions, raw_kcs, responses, results, settings
from kcdash.store.database import Store


@dataclass(frozen=True)
class Settings:
    method: str = "default"


class Recommendation(NamedTuple):
    k: int
    reason: str
    final: bool


class Clusters:
    def __init__(self, store: Store) -> None:
        self.store = store

    @property
    def settings(self) -> Settings:
        return Settings(**settings.load(self.store, "clustering", {}))

    def configure(self, **changes: Any) -> None:
        settings.save(self.store, "clustering", asdict(replace(self.settings, **changes)))

    def _raw(self) -> list[RawKC]:
        return [kc for kcs in raw_kcs.load(self.store).values() for kc in kcs]

    def _aside(self) -> list[int]:
        return settings.load(self.store, "set_aside", [])

    def key(self) -> str:
        ids = [kc.id for kc in self._raw()]
        return digest("clusters 0", ids, asdict(self.settings), chosen_model(self.store))

    def ready(self) -> bool:
        return results.has(self.store, self.key())

    def _vectors(self, progress: Progress = silent) -> np.ndarray:
        raw, known = self._raw(), questions.load(self.store)
        own = embed(self.store, [kc.description for kc in raw], progress=progress)
        if self.settings.method == "paper":
            return own
        return unit(own + embed(self.store, [question_text(known[kc.question]) for kc in raw]))

    def prepare(self, progress: Progress = silent) -> None:
        if not self.ready():
            found = sweep(self._vectors(progress), 200, progress=progress)
            results.save_arrays(self.store, self.key(), found._asdict())

    def _sweep(self) -> Any:
        self.prepare()
        return results.load_arrays(self.store, self.key())

    def points(self) -> pd.DataFrame:
        aside = set(self._aside())
        rows = [(r.id, r.question, r.name, r.description, "By you" * (r.id in aside)) for r in self._raw()]
        return pd.DataFrame(rows, columns=["raw_kc", "question", "name", "description", "set_aside"])

    def set_aside(self, raw_kc_ids: Iterable[int], aside: bool) -> None:
        now, ids = set(self._aside()), set(map(int, raw_kc_ids))
        settings.save(self.store, "set_aside", sorted(now | ids if aside else now - ids))

    def sweep(self) -> pd.DataFrame:
        found = self._sweep()
        ks = np.arange(1, len(found["inertia"]) + 1)
        return pd.DataFrame({"k": ks, "silhouette": found["silhouette"], "inertia": found["inertia"]})

    def name_group(self, raw_kcs: Sequence[RawKC], taken: Collection[str]) -> tuple[str, str]:
        name = base = Counter(kc.name for kc in raw_kcs).most_common(1)[0][0]
        number = 1
        while name in taken:
            number += 1
            name = f"{base} {number}"
        return name, next(kc.description for kc in raw_kcs if kc.name == base)

    def model_at(self, k: int, *, keep: KCModel | None = None) -> KCModel:
        members: dict[int, list[RawKC]] = {}
        held: dict[str, dict[int, None]] = {}
        aside = set(self._aside())
        for raw, label in zip(self._raw(), self._sweep()["labels"][k - 1].tolist(), strict=True):
            if raw.id not in aside:
                members.setdefault(label, []).append(raw)
                held.setdefault(raw.question, {})[label] = None
        kcs: dict[int, KC] = {}
        for label, group in sorted(members.items()):
            name, description = self.name_group(group, {kc.name for kc in kcs.values()})
            kcs[label] = KC(name, description, frozenset(raw.id for raw in group))
        tags = {item: tuple(held[q]) for item, q in questions.links(self.store).items() if q in held}
        return KCModel("Generated", "generated", kcs, tags, recipe={"k": k, "k_choice": "given"})

    def quick_layout(self) -> np.ndarray:
        return pca_layout(self._vectors())

    def stored_layout(self) -> np.ndarray | None:
        stored = results.load_arrays(self.store, digest("layout", self.key()))
        return None if stored is None else stored["places"]

    def layout(self, progress: Progress = silent) -> np.ndarray:
        if (places := self.stored_layout()) is None:
            places = umap_layout(self._vectors(), progress)
            results.save_arrays(self.store, digest("layout", self.key()), {"places": places})
        return places

    def _unseen(self) -> Any:
        from kcdash.evaluation.unseen import UnseenItems

        return UnseenItems(responses.load(self.store), items.groups(self.store))

    def _tagging(self, k: int) -> Tagging:
        return Tagging.of(self.model_at(k), responses.load(self.store))

    def score_ks(self, progress: Progress = silent) -> None:
        if len(responses.load(self.store)):
            unseen, ks = self._unseen(), [k for k in (2, 5, 10, 20, 50) if k <= len(self.sweep())]
            rows = [(k, unseen.errors(self._tagging(k), strength=100).rmse) for k in ks]
            results.save_json(self.store, digest("curve", self.key()), rows)

    def error_curve(self) -> pd.DataFrame:
        return pd.DataFrame(results.load_json(self.store, digest("curve", self.key())), columns=["k", "rmse"])

    def references(self) -> dict[str, float]:
        return {}

    def recommendation(self) -> Recommendation:
        curve = self.error_curve()
        if len(curve):
            k = choice.finest_near_best(dict(zip(curve.k, curve.rmse, strict=True)), 0.001)
            return Recommendation(k, "It predicts unseen questions about as well as any.", True)
        k = choice.silhouette_knee(self._sweep()["silhouette"])
        return Recommendation(k, "From the content alone.", not len(responses.load(self.store)))

    def nested_errors(self, model: KCModel, unseen: Any, *, rows: np.ndarray | None = None) -> Any:
        return unseen.errors(Tagging.of(model, responses.load(self.store)), rows=rows)

    def question_vectors(self) -> tuple[list[str], np.ndarray]:
        known = questions.load(self.store)
        return list(known), embed(self.store, [question_text(question) for question in known.values()])

    def generate(
        self,
        k: int | str = "auto",
        name: str = "Generated",
        *,
        keep: KCModel | None = None,
        progress: Progress = silent,
    ) -> KCModel:
        self.prepare(progress)
        if k == "auto":
            self.score_ks(progress)
            k = self.recommendation().k
        elif k == "silhouette":
            k = choice.silhouette_maximum(self._sweep()["silhouette"])
        model = replace(self.model_at(int(k), keep=keep), name=name)
        kc_models.save(self.store, model)
        return model
