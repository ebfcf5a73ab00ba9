"""From raw KCs to a KC model. Every k is clustered once and stored, so that a model at any k is instant."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kcdash.content.titles import question_titles
from kcdash.curation.review import answers_can_guide
from kcdash.domain.kc_model import KCModel
from kcdash.domain.question import RawKC
from kcdash.drafting import k_scores, layouts, refining
from kcdash.drafting.clustering import choice, kept_kcs
from kcdash.drafting.clustering.methods import METHODS
from kcdash.drafting.clustering.naming import Namer, Names, Naming
from kcdash.drafting.clustering.space import raw_kc_text
from kcdash.drafting.extraction.extraction import Extraction
from kcdash.drafting.inputs import SET_ASIDE, corpus_with, grouping, inputs, model_builder
from kcdash.drafting.k_scores import Recommendation
from kcdash.embeddings.embeddings import embed
from kcdash.errors import KcdashError
from kcdash.evaluation import baselines
from kcdash.progress import Progress, portion, silent
from kcdash.store import history, kc_models, settings
from kcdash.store.database import Store
from kcdash.words import unused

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
        """Embed the raw KCs, sketch their map, and cluster them at every k."""
        layouts.quick_layout(self.store, portion(progress, 0, 0.7))
        grouping(self.store, inputs(self.store), progress=portion(progress, 0.7, 1))

    def points(self) -> pd.DataFrame:
        """One row for each raw KC. `asks` is its question's title, and `set_aside` the reason or empty."""
        corpus = inputs(self.store).corpus
        texts = [(raw.question, raw.name, raw.description) for raw in corpus.raw_kcs]
        frame = pd.DataFrame(texts, columns=["question", "name", "description"], dtype=str)
        frame.insert(0, "raw_kc", corpus.ids)
        asks = pd.Series([corpus.titles[row] for row in corpus.owners], dtype=str)
        return frame.assign(asks=asks, set_aside=pd.Series(corpus.aside, dtype=str))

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
        """A row for each k from 2, with its `silhouette` and `inertia`."""
        inertia = model_builder(self.store).grouping.inertia
        rows = [(k, value, inertia[k - 1]) for k, value in k_scores.silhouette(self.store).items()]
        return pd.DataFrame(rows, columns=["k", "silhouette", "inertia"])

    def silhouette_ks(self) -> dict[str, Any]:
        """The paper's choices of k: the maximum above 10, the knee, and the best of each of ten bins."""
        curve = choice.stable(k_scores.silhouette(self.store))
        return {**{name: rule(curve) for name, rule in K_RULES.items()}, "bins": choice.best_of_bins(curve)}

    def model_at(self, k: int, *, keep: KCModel | None = None) -> KCModel:
        """An unsaved model of k KCs. The approved and edited KCs of `keep` are among them, as they were."""
        model = model_builder(self.store).model(int(k), keep)
        by_scores = k_scores.were_seen(self.store) and k != self.recommendation().k
        return replace(model, shaped=model.shaped or by_scores)

    def recommended_model(self, *, keep: KCModel | None = None) -> KCModel:
        """The unsaved model at the recommended k. Beside kept KCs, a skill list's others stay whole."""
        builder = model_builder(self.store)
        model = builder.model(self.recommendation().k, keep, beside_kept=bool(builder.list_size))
        return replace(model, recipe={**model.recipe, "k_choice": "list" if builder.list_size else "content"})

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
        self.check_name(name)
        Extraction(self.store).ensure(portion(progress, 0, 0.3))
        self.prepare(portion(progress, 0.3, 1))
        if k == "auto":
            model = self.recommended_model(keep=keep)
        elif isinstance(k, str):
            model = model_builder(self.store).model(self.silhouette_ks()[k], keep)
            model = replace(model, recipe={**model.recipe, "k_choice": k})
        else:
            model = self.model_at(k, keep=keep)
        return self.save(replace(model, name=name))

    def save(self, model: KCModel) -> KCModel:
        """Store a model. Only a generated one of the same name is replaced."""
        with self.store.write():
            if name := self.check_name(model.name):
                history.delete(self.store, name)  # its naming cannot be undone on other KCs
                kc_models.save(self.store, model := replace(model, name=name))
                return model
            return kc_models.add(self.store, model)

    def can_refine(self) -> bool:
        """Whether the course has students enough for `refine` to help."""
        return answers_can_guide(self.store)

    def refine(self, draft: str, name: str | None = None, *, progress: Progress = silent) -> KCModel:
        """Save a second model, in which the drafting students' answers have changed some of a draft's tags.

        Only the test students judge it. By default it is named after the draft.
        """
        name = " ".join((name or self._refined_name(draft)).split())
        if name == draft:
            raise KcdashError("A refined model needs a name of its own, so that the draft stays as it is.")
        self.check_name(name)
        model = refining.refined(self.store, kc_models.load(self.store, draft), progress)
        return self.save(replace(model, name=name))

    def _refined_name(self, draft: str) -> str:
        """It takes the place of an earlier refinement, unless that has been edited since."""
        return unused(
            f"{draft} refined",
            {one.name for one in kc_models.summaries(self.store) if one.origin != "generated"},
        )

    def changes(self, refined: str) -> list[refining.Change]:
        """What refining changed: each item with its KCs in the draft and in the refined model."""
        model = kc_models.load(self.store, refined)
        draft = model.recipe.get("refined_from", "")
        return (
            refining.changes(self.store, kc_models.load(self.store, draft), model)
            if kc_models.as_stored(self.store, draft)
            else []
        )

    def recommendation(self) -> Recommendation:
        """The size of the skill list, or else the silhouette's knee. It reads no answers."""
        return k_scores.recommendation(self.store)

    def transfer_curve(self, progress: Progress = silent) -> pd.DataFrame:
        """`transfer`, `low` and `high` over `k`, on the drafting students. Empty without responses."""
        rows = [(k, *point) for k, point in k_scores.transfer_curve(self.store, progress).items()]
        return pd.DataFrame(rows, columns=["k", "transfer", "low", "high"])

    def transfer_lines(self) -> dict[str, float]:
        """The human models' transfer, on the curve's responses."""
        return {name: point.transfer for name, point in k_scores.transfer_lines(self.store).items()}

    def score_ks(self, progress: Progress = silent) -> None:
        """Fill in `error_curve` and `references`, storing each figure as it arrives."""
        k_scores.score_unseen(self.store, progress)

    def error_curve(self) -> pd.DataFrame:
        """afm-shrunk's `rmse` on unseen questions over `k`, on the drafting students."""
        return pd.DataFrame(list(k_scores.unseen_curve(self.store).items()), columns=["k", "rmse"])

    def references(self) -> dict[str, float]:
        """The baselines' and human models' errors, on the error curve's responses."""
        return k_scores.unseen_lines(self.store)

    def score_ks_fully(self, progress: Progress = silent) -> None:
        """Fill in `full_curve`."""
        k_scores.cross_validate(self.store, self.silhouette_ks()["bins"], progress)

    def full_curve(self) -> pd.DataFrame:
        """The paper's Figure 6 on the drafting students: AFM's three RMSEs at the best k of each bin."""
        found = k_scores.cross_validations(self.store, self.silhouette_ks()["bins"])
        return pd.DataFrame(found, columns=["k", "rmse_row", "rmse_student", "rmse_item"])

    def tag_new_items(self, model: KCModel) -> dict[int, tuple[int, ...]]:
        """For each item that the model has never seen, the approved or edited KCs that it fits, if any."""
        builder = model_builder(self.store)
        return kept_kcs.tag_new_items(model, builder.corpus, builder.grouping.questions)

    def name_group(self, raw_kcs: Sequence[RawKC], taken: Collection[str]) -> Naming:
        """A name that is not taken, and a description."""
        if not raw_kcs:
            return Names(taken).claim("New KC"), ""
        titles = question_titles(self.store)
        vectors = embed(self.store, [raw_kc_text(raw) for raw in raw_kcs])
        namer = Namer(
            raw_kcs,
            vectors,
            examples=[titles.get(raw.question, "") for raw in raw_kcs],
        )
        return namer.name(np.arange(len(raw_kcs)), np.zeros(len(raw_kcs), int), Names(taken))[0]

    def check_name(self, wanted: str) -> str | None:
        """The name of the generated model that one of this name would replace. It refuses any other's."""
        name = " ".join(wanted.split())
        origin = {summary.name: summary.origin for summary in kc_models.summaries(self.store)}.get(name)
        if origin not in (None, "generated") or name in baselines.NAMES:
            raise KcdashError(
                f"“{name}” is the name of a model that cannot be replaced. Choose another name."
            )
        return name if origin else None
