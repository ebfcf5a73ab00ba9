"""From raw KCs to a KC model. Every k is clustered once and stored, so that a model at any k is instant."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kcdash.clustering import choice, kept_kcs
from kcdash.clustering.methods import METHODS
from kcdash.clustering.naming import TOPIC, Namer, Names, Naming
from kcdash.clustering.space import raw_kc_text
from kcdash.clustering.vectors import unit
from kcdash.domain.kc_model import KCModel
from kcdash.domain.question import RawKC
from kcdash.errors import KcdashError
from kcdash.evaluation import baselines
from kcdash.progress import Progress, portion, silent
from kcdash.steps.clustering import layouts
from kcdash.steps.clustering.inputs import SET_ASIDE, corpus_with, grouping, inputs, model_builder
from kcdash.steps.clustering.k_scores import KScores, Recommendation, with_candidates
from kcdash.steps.extraction.embeddings import embed
from kcdash.steps.extraction.extraction import Extraction
from kcdash.store import kc_models, questions, settings
from kcdash.store.database import Store

if TYPE_CHECKING:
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

    def ready(self) -> bool:
        """Whether `prepare` has nothing left to do."""
        return grouping.is_ready(self.store, inputs(self.store))

    def prepare(self, progress: Progress = silent) -> None:
        """Embed the raw KCs, cluster them at every k and sketch their map, unless that is stored."""
        if not self.ready():
            layouts.quick_layout(self.store, portion(progress, 0, 0.8))
            grouping(self.store, inputs(self.store), progress=portion(progress, 0.8, 1))

    def points(self) -> pd.DataFrame:
        """One row for each raw KC. `set_aside` is the reason, or empty."""
        corpus = inputs(self.store).corpus
        texts = [(raw.question, raw.name, raw.description) for raw in corpus.raw_kcs]
        frame = pd.DataFrame(texts, columns=["question", "name", "description"], dtype=str)
        frame.insert(0, "raw_kc", corpus.ids)
        return frame.assign(set_aside=pd.Series(corpus.aside, dtype=str))

    def set_aside(self, raw_kc_ids: Iterable[int], aside: bool) -> None:
        """Leave raw KCs out of new clusterings, or bring them back."""
        with self.store.write():
            automatic = corpus_with(self.store, ())
            usual = dict(zip(automatic.ids.tolist(), map(bool, automatic.aside), strict=True))
            chosen = dict(settings.load(self.store, SET_ASIDE, ())) | dict.fromkeys(
                map(int, raw_kc_ids), aside
            )
            # Only a choice that differs from the automatic one is kept, so undoing it finds stored results.
            differing = sorted(pair for pair in chosen.items() if usual.get(pair[0]) != pair[1])
            settings.save(self.store, SET_ASIDE, differing)

    def sweep(self) -> pd.DataFrame:
        """A row for each k from 2. `topics` of its KCs are broad; the figures are for the finer ones."""
        builder, silhouette = model_builder(self.store), KScores(self.store).silhouette
        rows = [
            (k, value, builder.grouping.inertia[builder.clusters_at(k) - 1], builder.topics_at(k))
            for k, value in silhouette.items()
        ]
        return pd.DataFrame(rows, columns=["k", "silhouette", "inertia", "topics"])

    def silhouette_ks(self) -> dict[str, Any]:
        """The paper's choices of k: the maximum above 10, the knee, and the best of each of ten bins."""
        curve = choice.stable(KScores(self.store).silhouette)
        return {**{name: rule(curve) for name, rule in K_RULES.items()}, "bins": choice.best_of_bins(curve)}

    def model_at(self, k: int, *, keep: KCModel | None = None) -> KCModel:
        """An unsaved model of k KCs. The approved and edited KCs of `keep` are among them, as they were."""
        return model_builder(self.store).model(int(k), keep)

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
        builder, scores = model_builder(self.store), KScores(self.store)
        if k == "auto":
            scores.score_candidates(portion(progress, 0.7, 1))
        if isinstance(k, str):
            model = builder.model(scores.recommendation().k if k == "auto" else self.silhouette_ks()[k], keep)
            model = replace(model, recipe={**model.recipe, "k_choice": "content" if k == "auto" else k})
        else:
            model = builder.model(int(k), keep)
        if k == "auto" and scores.possible:
            candidates = {size: builder.model(size, keep) for size in scores.candidates}
            model = with_candidates(self.store, model, candidates)
        return self.save(replace(model, name=name))

    def save(self, model: KCModel) -> KCModel:
        """Store a model. Only a generated one of the same name is replaced."""
        with self.store.write():
            if name := self._check_name(model.name):
                kc_models.save(self.store, model := replace(model, name=name))
                return model
            return kc_models.add(self.store, model)

    def score_ks(self, progress: Progress = silent) -> None:
        """Fill in `error_curve` and `references`, storing each figure as it arrives."""
        KScores(self.store).score_all(progress)

    def error_curve(self) -> pd.DataFrame:
        return pd.DataFrame(list(KScores(self.store).errors().items()), columns=["k", "rmse"])

    def references(self) -> dict[str, float]:
        """The baselines' and human models' errors, on the curve's responses."""
        return KScores(self.store).references()

    def score_ks_fully(self, progress: Progress = silent) -> None:
        """Fill in `full_curve`."""
        KScores(self.store).cross_validate(progress)

    def full_curve(self) -> pd.DataFrame:
        """DataShop's AFM over k: `rmse_row`, `rmse_student` and `rmse_item`."""
        return KScores(self.store).cross_validations()

    def recommendation(self) -> Recommendation:
        return KScores(self.store).recommendation()

    def question_vectors(self) -> tuple[list[str], np.ndarray]:
        """Question ids, and a unit vector of each one's content."""
        corpus = inputs(self.store).corpus
        vectors = (
            model_builder(self.store).grouping.questions
            if len(corpus.active)
            else embed(self.store, corpus.texts)
        )
        return list(questions.load(self.store)), unit(vectors)

    def tag_new_items(self, model: KCModel) -> dict[int, tuple[int, ...]]:
        """For each item that the model has never seen, the approved or edited KCs that it fits, if any."""
        builder = model_builder(self.store)
        return kept_kcs.tag_new_items(model, builder.corpus, builder.grouping.questions)

    def name_group(self, raw_kcs: Sequence[RawKC], taken: Collection[str]) -> Naming:
        """A name that is not taken, and a description."""
        if not raw_kcs:
            return Names(taken).claim("New KC"), ""
        namer = Namer(raw_kcs, embed(self.store, [raw_kc_text(raw) for raw in raw_kcs]))
        return namer.name(np.arange(len(raw_kcs)), np.zeros(len(raw_kcs), int), Names(taken))[0]

    def name_with_model(self, model: KCModel, endpoint: Endpoint, progress: Progress = silent) -> KCModel:
        """The model, unsaved, with a language model's names for the KCs that are not approved or edited."""
        corpus = inputs(self.store).corpus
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
