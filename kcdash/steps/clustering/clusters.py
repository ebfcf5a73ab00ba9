"""From raw KCs to a KC model. Every k is clustered once and stored, so that a model at any k is instant."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kcdash.clustering import choice, kept_kcs
from kcdash.clustering.methods import METHODS
from kcdash.clustering.model_builder import ModelBuilder
from kcdash.clustering.naming import TOPIC, Namer, Names, Naming
from kcdash.clustering.space import raw_kc_text
from kcdash.clustering.vectors import unit
from kcdash.domain.kc_model import KCModel
from kcdash.domain.question import RawKC
from kcdash.errors import KcdashError
from kcdash.evaluation import baselines
from kcdash.progress import Progress, portion, silent
from kcdash.steps.clustering import inputs as clusters_inputs
from kcdash.steps.clustering import k_scores as clusters_scoring
from kcdash.steps.clustering.inputs import Inputs
from kcdash.steps.clustering.k_scores import KScores, Recommendation
from kcdash.steps.extraction.embeddings import chosen_model, embed
from kcdash.steps.extraction.extraction import Extraction
from kcdash.store import kc_models, questions, results, settings
from kcdash.store.database import Store

if TYPE_CHECKING:
    from kcdash.evaluation.unseen import HeldOutErrors, UnseenItems
    from kcdash.extraction.endpoint import Endpoint

K_RULES = {"silhouette": choice.maximum, "knee": choice.knee}


@dataclass(frozen=True)
class Settings:
    method: str = "default"


class Clusters:
    def __init__(self, store: Store) -> None:
        self.store = store

    @property
    def settings(self) -> Settings:
        return Settings(**settings.load(self.store, "clustering", {}))

    def configure(self, **changes: Any) -> None:
        wanted = replace(self.settings, **changes)
        if wanted.method not in METHODS:
            raise KcdashError(f'There is no method "{wanted.method}". Choose {" or ".join(METHODS)}.')
        if wanted != self.settings:
            settings.save(self.store, "clustering", asdict(wanted))

    def key(self) -> str:
        """Changes whenever the clusters might."""
        return self._inputs().key

    def ready(self) -> bool:
        return results.has(self.store, self.key())

    def prepare(self, progress: Progress = silent) -> None:
        """Embed and cluster, unless that is stored."""
        self._inputs().prepare(progress)

    def points(self) -> pd.DataFrame:
        """One row for each raw KC. `set_aside` is the reason, or empty."""
        corpus = self._inputs().corpus
        texts = [(raw.question, raw.name, raw.description) for raw in corpus.raw_kcs]
        frame = pd.DataFrame(texts, columns=["question", "name", "description"], dtype=str)
        frame.insert(0, "raw_kc", corpus.ids)
        return frame.assign(set_aside=pd.Series(corpus.aside, dtype=str))

    def set_aside(self, raw_kc_ids: Iterable[int], aside: bool) -> None:
        clusters_inputs.set_aside(self.store, raw_kc_ids, aside)

    def sweep(self) -> pd.DataFrame:
        """A row for each k from 2. `topics` of its KCs are broad; the figures are for the finer ones."""
        drafts, silhouette = self._drafts(), self._scores().silhouette
        rows = [
            (k, value, drafts.grouping.inertia[drafts.clusters_at(k) - 1], drafts.topics_at(k))
            for k, value in silhouette.items()
        ]
        return pd.DataFrame(rows, columns=["k", "silhouette", "inertia", "topics"])

    def silhouette_ks(self) -> dict[str, Any]:
        """The paper's choices of k: the maximum above 10, the knee, and the best of each of ten bins."""
        curve = choice.stable(self._scores().silhouette)
        return {**{name: rule(curve) for name, rule in K_RULES.items()}, "bins": choice.best_of_bins(curve)}

    def model_at(self, k: int, *, keep: KCModel | None = None) -> KCModel:
        """An unsaved model of k KCs. The approved and edited KCs of `keep` are among them, as they were."""
        return self._drafts().model(int(k), keep)

    def generate(
        self,
        k: int | str = "auto",
        name: str = "Generated",
        *,
        keep: KCModel | None = None,
        progress: Progress = silent,
    ) -> KCModel:
        """Do whatever is missing, and save the model. k is a number, "auto", "silhouette" or "knee"."""
        if isinstance(k, str) and k != "auto" and k not in K_RULES:
            raise KcdashError(f'k must be a whole number, auto, silhouette or knee, not "{k}".')
        self._check_name(name)
        Extraction(self.store).ensure(portion(progress, 0, 0.3))
        self.prepare(portion(progress, 0.3, 0.7))
        drafts, scores = self._drafts(), self._scores()
        if k == "auto":
            scores.score_candidates(portion(progress, 0.7, 1))
        if isinstance(k, str):
            model = drafts.model(scores.recommendation().k if k == "auto" else self.silhouette_ks()[k], keep)
            model = replace(model, recipe={**model.recipe, "k_choice": "content" if k == "auto" else k})
        else:
            model = drafts.model(int(k), keep)
        if k == "auto" and scores.possible:
            candidates = {size: drafts.model(size, keep) for size in scores.candidates}
            model = clusters_scoring.with_candidates(self.store, model, candidates)
        return self.save(replace(model, name=name))

    def save(self, model: KCModel) -> KCModel:
        """Store a model. Only a generated one of the same name is replaced."""
        with self.store.write():
            if name := self._check_name(model.name):
                kc_models.save(self.store, model := replace(model, name=name))
                return model
            return kc_models.add(self.store, model)

    def quick_layout(self) -> np.ndarray:
        """A PCA map, with a row for each of `points()`."""
        return self._inputs().layout("pca", silent)

    def layout(self, progress: Progress = silent) -> np.ndarray:
        """The UMAP map."""
        return self._inputs().layout("umap", progress)

    def stored_layout(self) -> np.ndarray | None:
        return self._inputs().stored_layout("umap")

    def score_ks(self, progress: Progress = silent) -> None:
        """Fill in `error_curve` and `references`, storing each figure as it arrives."""
        self._scores().score_all(progress)

    def error_curve(self) -> pd.DataFrame:
        return pd.DataFrame(list(self._scores().errors().items()), columns=["k", "rmse"])

    def references(self) -> dict[str, float]:
        """The baselines' and human models' errors, on the curve's responses."""
        return self._scores().references()

    def score_ks_fully(self, progress: Progress = silent) -> None:
        """Fill in `full_curve`."""
        self._scores().cross_validate(progress)

    def full_curve(self) -> pd.DataFrame:
        """DataShop's AFM over k: `rmse_row`, `rmse_student` and `rmse_item`."""
        return self._scores().cross_validations()

    def recommendation(self) -> Recommendation:
        return self._scores().recommendation()

    def nested_errors(
        self, model: KCModel, unseen: UnseenItems, *, rows: np.ndarray | None = None
    ) -> HeldOutErrors:
        """The score of a model whose k was automatic: every fold chooses k again without its questions."""
        return clusters_scoring.nested_errors(self.store, model, unseen, rows)

    def question_vectors(self) -> tuple[list[str], np.ndarray]:
        """Question ids, and a unit vector of each one's content."""
        corpus = self._inputs().corpus
        vectors = self._drafts().grouping.questions if len(corpus.active) else embed(self.store, corpus.texts)
        return list(questions.load(self.store)), unit(vectors)

    def tag_new_items(self, model: KCModel) -> dict[int, tuple[int, ...]]:
        """For each item that the model has never seen, the approved or edited KCs that it fits, if any."""
        drafts = self._drafts()
        return kept_kcs.tag_new_items(model, drafts.corpus, drafts.grouping.questions)

    def name_group(self, raw_kcs: Sequence[RawKC], taken: Collection[str]) -> Naming:
        """A name that is not taken, and a description."""
        if not raw_kcs:
            return Names(taken).claim("New KC"), ""
        namer = Namer(raw_kcs, embed(self.store, [raw_kc_text(raw) for raw in raw_kcs]))
        return namer.name(np.arange(len(raw_kcs)), np.zeros(len(raw_kcs), int), Names(taken))[0]

    def name_with_model(self, model: KCModel, endpoint: Endpoint, progress: Progress = silent) -> KCModel:
        """The model, unsaved, with a language model's names for the KCs that are not approved or edited."""
        corpus = self._inputs().corpus
        groups = {kc: raw for kc, raw in corpus.raw_kcs_of(model).items() if raw and not model.kcs[kc].kept}
        answers = Extraction(self.store).ask_names(list(groups.values()), endpoint, progress)
        names, kcs = Names(kc.name for kc_id, kc in model.kcs.items() if kc_id not in groups), dict(model.kcs)
        for kc, (name, description) in zip(groups, answers, strict=True):
            prefix = TOPIC if kc in model.topics else ""
            kcs[kc] = replace(kcs[kc], name=names.claim(prefix + name), description=description)
        return replace(model, kcs=kcs, recipe={**model.recipe, "named_by": endpoint.model})

    def _check_name(self, wanted: str) -> str | None:
        """The name of the generated model that this one would replace."""
        name = " ".join(wanted.split())
        origin = {summary.name: summary.origin for summary in kc_models.summaries(self.store)}.get(name)
        if origin not in (None, "generated") or name in baselines.NAMES:
            raise KcdashError(
                f"“{name}” is the name of a model that cannot be replaced. Choose another name."
            )
        return name if origin else None

    def _inputs(self) -> Inputs:
        return Inputs(
            self.store, clusters_inputs.corpus(self.store), self.settings.method, chosen_model(self.store)
        )

    def _drafts(self) -> ModelBuilder:
        return clusters_inputs.drafts(self.store, self._inputs())

    def _scores(self) -> KScores:
        return clusters_scoring.k_scores(self.store, self._inputs())
