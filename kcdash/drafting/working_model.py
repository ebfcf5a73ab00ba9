"""The one KC model that the app changes. The slider, a skill list and an edit are each a step of it."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from kcdash.curation.edited_table import EditedTable
from kcdash.curation.studio import WorkingStudio
from kcdash.domain.kc_model import KCModel
from kcdash.drafting import inputs
from kcdash.drafting.clusters import Clusters
from kcdash.drafting.extraction.extraction import Extraction
from kcdash.drafting.naming import Naming
from kcdash.drafting.objectives.checking import Checking
from kcdash.drafting.skill_lists.model_tagging import ModelTagging
from kcdash.drafting.skill_lists.skill_list import SkillList
from kcdash.llm.endpoint import Endpoint
from kcdash.progress import Progress, portion, silent
from kcdash.store import kc_models
from kcdash.store.database import Store
from kcdash.words import count

FIRST_NAME = "My KCs"
Need = Literal["a skill list", "the rest of the list", "tags", "names"]


def first_draft(store: Store) -> KCModel | None:
    """After `prepare`, save a draft if the course has only people's models or none."""
    if any(model.origin != "human" for model in kc_models.summaries(store)):
        return None
    draft = _marked(store, Clusters(store).recommended_model(), FIRST_NAME)
    with store.write():  # another tab may have been quicker
        if own := [model.name for model in kc_models.summaries(store) if model.origin != "human"]:
            return kc_models.load(store, own[-1])
        return kc_models.add(store, replace(draft, name=kc_models.unused_name(store, FIRST_NAME)))


def prepare(store: Store, progress: Progress = silent) -> None:
    """Do every free step that a draft, the map, the slider and the prompts still need."""
    SkillList(store).prepare(portion(progress, 0, 0.6))
    if not inputs.listed_raw_kcs(store):
        Extraction(store).ensure(portion(progress, 0.6, 0.8))
    Clusters(store).prepare(portion(progress, 0.8, 1))


class WorkingModel(WorkingStudio):
    @property
    def is_drafted(self) -> bool:
        """Whether it was cut from the course's clusters, so that it can be cut at another size."""
        return "method" in self.model.recipe and not self.model.from_objectives

    @property
    def has_key_words(self) -> bool:
        """Whether its labels are only the built-in extractor's."""
        recipe = self.model.recipe
        return self._is_unnamed and recipe["extraction"].get("extractor") == "builtin"

    def untagged(self) -> int:
        """The number of questions that the model has never been asked about."""
        return ModelTagging(self.store, self.model.name).new_questions()

    def need(self) -> Need | None:
        """What a language model should do for it next."""
        if self.has_key_words:
            return "a skill list"
        if (
            self.model.recipe.get("unfinished")
            and self._is_untouched
            and SkillList(self.store).status().waiting
        ):
            return "the rest of the list"
        if self.model.kcs and self.untagged():
            return "tags"
        return "names" if self._is_unnamed and self.model.recipe["method"] != "paper" else None

    def sizes(self) -> list[int]:
        """The numbers of KCs that the slider can reach, beside the approved and edited ones."""
        return inputs.model_builder(self.store).sizes(self._keep)

    def resize(self, k: int) -> KCModel:
        """Cut the clusters into k KCs. Approved and edited ones stay, except in the paper's method."""
        clusters = Clusters(self.store)
        is_usual = k == clusters.recommendation().k and self._keep is None
        model = clusters.recommended_model() if is_usual else clusters.model_at(k, keep=self._keep)
        return self._take(model, f"Regrouped into {count(len(model.kcs), 'KC')}")

    def redraft(self, progress: Progress = silent) -> KCModel:
        """Start again from the skill list, or else from the raw KCs. Approved and edited KCs stay."""
        prepare(self.store, progress)
        self._look(self.model.name)
        model = Clusters(self.store).recommended_model(keep=self._keep)
        source = "the skill list" if model.recipe["from_list"] else "the questions"
        return self._take(model, f"Drafted {count(len(model.kcs), 'KC')} from {source}")

    def take_list(self, progress: Progress = silent) -> KCModel:
        """`redraft` after a reply, unless that has brought only skills and no tags yet."""
        return self.redraft(progress) if inputs.listed_raw_kcs(self.store) else self.model

    def tagging(self) -> ModelTagging:
        return ModelTagging(self.store, self.model.name, WorkingStudio)

    def naming(self, by: Endpoint | str | None = "chatbot") -> Naming:
        return Naming(self.store, self.model.name, by, WorkingStudio)

    def edited_table(self, path: str | Path, *, encoding: str | None = None) -> EditedTable:
        return EditedTable(self.store, WorkingStudio(self.store, self.model.name), Path(path), encoding)

    def checking(self) -> Checking:
        return Checking(self.store, self)

    @property
    def _is_unnamed(self) -> bool:
        model = self.model
        is_signed = all(kc.kept for kc in model.kcs.values())
        return self.is_drafted and not (model.recipe.get("from_list") or model.named_by or is_signed)

    @property
    def _is_untouched(self) -> bool:
        return not any(kc.kept for kc in self.model.kcs.values())

    @property
    def _keep(self) -> KCModel | None:
        return None if self._is_untouched or Clusters(self.store).settings.method == "paper" else self.model

    def _take(self, model: KCModel, summary: str) -> KCModel:
        if (model.kcs, model.tags, model.topics) == (self.model.kcs, self.model.tags, self.model.topics):
            return self.model
        return self.adopt(_marked(self.store, model, self.model.name), summary)


def _marked(store: Store, model: KCModel, name: str) -> KCModel:
    """A draft from a list that is still being tagged says so, since its next prompt goes to the list."""
    is_unfinished = model.recipe["from_list"] and SkillList(store).status().waiting > 0
    return replace(model, name=name, recipe={**model.recipe, "unfinished": is_unfinished})
