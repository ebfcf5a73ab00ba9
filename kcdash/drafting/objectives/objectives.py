"""From a list of objectives to a KC model that has them as its KCs."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kcdash.curation import edits
from kcdash.curation.apply import LONGEST_NAME
from kcdash.curation.studio import Conflict, Studio, with_edits
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.objectives import proposing
from kcdash.drafting.objectives.checking import Checking
from kcdash.embeddings.embeddings import embed
from kcdash.errors import KcdashError
from kcdash.evaluation import baselines
from kcdash.importing.files.uploads import single_file
from kcdash.importing.formats.objective_list import Objective, distinct, read_objectives
from kcdash.progress import Progress, silent
from kcdash.store import history, kc_models
from kcdash.store.database import Store
from kcdash.words import count, shorten, unused

MOST_OBJECTIVES = 1000
REWORDING = 0.7  # the cosine from which two names are one objective


class Objectives:
    def __init__(self, store: Store) -> None:
        self.store = store

    def read(self, path: str | Path, *, encoding: str | None = None) -> list[Objective]:
        """The objectives in a table or a text file."""
        return read_objectives(single_file(Path(path), encoding))

    def tag(
        self, objectives: Iterable[Objective | str], name: str = "Objectives", progress: Progress = silent
    ) -> KCModel:
        """Save a model in which every question has the objective that suits it best.

        If an earlier list made the model `name`, this list takes its place as one edit. Answers stay, with
        the objectives that they chose.
        """
        wanted = _as_kcs(Objective(one) if isinstance(one, str) else one for one in objectives)
        name = " ".join(name.split())
        proposing.prepare(self.store, proposing.wordings(self._listing(self._start(name), wanted)), progress)
        before = self._start(name)
        listed = self._listing(before, wanted)
        tagged = proposing.Proposing(self.store, proposing.with_new_items(self.store, listed)).tagged()
        summary = f"Proposed tags from {count(len(wanted), 'objective')}"
        for kc in before.kcs.keys() & listed.kcs.keys():
            if (old := before.kcs[kc].name) != (new := listed.kcs[kc].name):
                summary += f"; “{old}” is now “{new}”"
        with self.store.write():
            if self._start(name) != before:
                raise Conflict(f"“{name}” was changed in another tab or program. Try again.", name)
            if tagged != before:
                # With a history, the first answer edits this model and not a copy of it.
                history.record(self.store, before if before.kcs else listed, tagged, summary)
                kc_models.save(self.store, tagged)
        return tagged

    def check(self, model: str) -> Checking:
        """Go through a model's proposed tags, or propose some for its new questions."""
        return Checking(self.store, Studio(self.store, model))

    def prepare(self, kcs: proposing.Wordings, progress: Progress = silent) -> None:
        """Do the slow part of `check` beforehand, for its `wordings`."""
        proposing.prepare(self.store, kcs, progress)

    def free_name(self) -> str:
        """A name for a new model of objectives."""
        return kc_models.unused_name(self.store, "Objectives")

    def _start(self, name: str) -> KCModel:
        """The model that an earlier list made, or else an empty one."""
        if name in baselines.NAMES:
            raise KcdashError(f"“{name}” is the name of a baseline. Choose another name.")
        if kc_models.as_stored(self.store, name):
            model = kc_models.load(self.store, name)
            if model.from_objectives and history.entries(self.store, name):
                return model
        return KCModel(kc_models.check_free(self.store, name), "edited", {}, {})

    def _listing(self, model: KCModel, wanted: list[Objective]) -> KCModel:
        ids, names = {kc.name: kc_id for kc_id, kc in model.kcs.items()}, {one.name for one in wanted}
        reworded = self._reworded([name for name in ids if name not in names], sorted(names - ids.keys()))
        ids = {reworded.get(name, name): kc for name, kc in ids.items()}
        changes: list[edits.Edit] = [edits.Rename(ids[name], name) for name in reworded.values()]
        changes += [
            edits.Describe(ids[name], description) if name in ids else edits.Create(name, description)
            for name, description in wanted
            if name not in ids or description
        ]
        changes += [
            edits.Delete(kc)
            for name, kc in ids.items()
            if name not in names and model.unchecked_items.issuperset(model.items_of[kc])
        ]
        listed, _ = with_edits(self.store, model, changes)
        return replace(listed, from_objectives=True)

    def _reworded(self, gone: list[str], new: list[str]) -> dict[str, str]:
        """The new name of each objective that has gone only because it was put in other words."""
        if not gone or not new:
            return {}
        from scipy.optimize import linear_sum_assignment

        cosines = embed(self.store, gone) @ embed(self.store, new).T
        pairs = zip(*linear_sum_assignment(cosines, maximize=True), strict=True)
        return {gone[old]: new[one] for old, one in pairs if cosines[old, one] >= REWORDING}


def _as_kcs(objectives: Iterable[Objective]) -> list[Objective]:
    """An objective that is too long for a KC's name is shortened, and stays whole in the description."""
    listed = distinct(objectives)
    if not 1 <= len(listed) <= MOST_OBJECTIVES:
        raise KcdashError(f"Give 1 to {MOST_OBJECTIVES:,} objectives, not {len(listed):,}.")
    kcs: dict[str, str] = {}
    for name, description in listed:
        if len(name) > LONGEST_NAME:
            name, description = unused(shorten(name, LONGEST_NAME // 2), kcs), f"{name} {description}".strip()
        kcs[name] = description
    return [Objective(*pair) for pair in kcs.items()]
