"""Scoring KC models, and judging one against a rival. Each score is stored, so asking again costs nothing."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from kcdash.errors import KcdashError
from kcdash.evaluation import baselines, cohorts, compared_models, error_difference, stored_scores
from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.compared_models import ComparedModels, TaggedModel, best_rival, compatible
from kcdash.evaluation.curves import Curve, learning_curves
from kcdash.evaluation.folds import FOLDS
from kcdash.evaluation.judgement import Judgement, ModelScore, SecondOpinion
from kcdash.evaluation.learner_list import DEFAULT_LEARNERS, Figures, Learner, find_learner
from kcdash.evaluation.transfer.comparison import compare, growth_needed
from kcdash.progress import Progress, portion, silent
from kcdash.store import responses, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store

if TYPE_CHECKING:
    import pandas as pd

Record = dict[str, Any]

MOST_OTHERS_IN_A_VERDICT = 5


class Scores:
    def __init__(self, store: Store) -> None:
        self.store = store

    def compare(
        self,
        models: Sequence[str] | None = None,
        learners: Sequence[str] = DEFAULT_LEARNERS,
        progress: Progress = silent,
    ) -> list[Record]:
        """One flat record for each model and learner, baselines included, on the responses they all cover.

        `models` defaults to `default_models()`. If the drafting students shaped any of them, only the test
        students count. Where a learner cannot run, `note` says why.
        """
        chosen, compared = [find_learner(name) for name in dict.fromkeys(learners)], self._compared(models)
        return records(
            self.store, compared, [(one, by) for by in chosen for one in compared.entries], progress
        )

    def basis(self, models: Sequence[str] | None = None) -> str:
        """Sentences on whose responses the scores of `compare` use."""
        return compared_models.basis(self.store, self._compared(models))

    def default_models(self, first: str | None = None) -> list[str]:
        """Every model but those that would cost a table over half of its responses.

        The measure is `first`, or else the model that covers most. One's own models lead, newest first.
        """
        saved = compared_models.saved(self.store)
        own = [entry for entry in reversed(saved) if entry.model.origin != "human"]
        entries = own + sorted((one for one in saved if one not in own), key=lambda one: one.model.trivial)
        lead = next((entry for entry in entries if entry.name == first), None)
        return [entry.name for entry in compatible(entries, lead)] if entries else []

    def rivals(self, model: str, among: Sequence[str] | None = None) -> list[str]:
        """What a model can be judged against: the baselines, and the saved models or those `among`.

        The first is the default: the human model that shares most responses with it, or else Course-order.
        """
        saved = [one for one in compared_models.saved(self.store) if among is None or one.name in among]
        best = best_rival(compared_models.entry(self.store, model), saved)
        made = compared_models.baseline_names(self.store)
        names = [best.name if best else made[baselines.COURSE_ORDER], *(one.name for one in saved)]
        return [name for name in dict.fromkeys([*names, *made.values()]) if name != model]

    def verdict(
        self,
        model: str,
        rival: str | None = None,
        progress: Progress = silent,
        *,
        second_opinion: bool = True,
        among: Sequence[str] | None = None,
    ) -> Judgement:
        """Whether a model has more transfer than a rival, with a table of models on the same responses.

        The responses are those that the two share with the models `among`. By default the table has the
        newest saved models that change nothing in that. Without the second opinion it is quicker.
        """
        progress(0, "Measuring transfer")
        usual = self.rivals(model, among)[0]  # which also checks that the model exists
        rival = rival or usual
        if rival == model:
            raise KcdashError(f"{model} cannot be compared with itself. Choose another rival.")
        if among is None:
            pair, saved = self._compared([model, rival]), reversed(compared_models.saved(self.store))
            others = (one for one in saved if one.name not in (model, rival) and not one.model.trivial)
            among = [one.name for one in others if pair.admits(one)][:MOST_OTHERS_IN_A_VERDICT]
        compared = self._compared([model, rival, *among])
        return _judge(self.store, compared, rival, progress, second_opinion=second_opinion)

    def parameters(
        self, model: str, *, forgetting: bool = False, progress: Progress = silent
    ) -> pd.DataFrame:
        """A row for each `KC`, fitted on all students. A KC that nobody answered has no figures.

        `Intercept`, at the first try, and `Slope` are those of DataShop's AFM, in logits. `Prior`, `Learn`,
        `Guess` and `Slip` are BKT's, and so is `Forget`, with `forgetting`.
        """
        import pandas as pd

        from kcdash.evaluation.afm_scores import kcs_on
        from kcdash.evaluation.learners import bkt
        from kcdash.evaluation.learners.afm.model import fit_in_sample
        from kcdash.evaluation.learners.history import History

        entry, answers = compared_models.entry(self.store, model), responses.load(self.store)
        tagging, kcs = entry.tagging, entry.model.kcs
        answered = kcs_on(tagging, ComparedModels([entry]).rows)
        afm, _ = fit_in_sample(answers, tagging)
        traced = bkt.fit(History.of(answers, tagging), forgetting=forgetting, progress=progress).parameters
        table = pd.DataFrame(
            np.column_stack([afm.beta[answered], afm.gamma[answered], traced[answered]]),
            tagging.kc_ids[answered],
            ["Intercept", "Slope", *map(str.capitalize, bkt.PARAMETERS)],
        ).reindex(kcs)
        table.insert(0, "KC", [kc.name for kc in kcs.values()])
        return table.drop(columns=[] if forgetting else "Forget").reset_index(drop=True)

    def curves(self, model_name: str) -> dict[int, Curve]:
        """Learning curves by KC id."""
        return _curves(self.store, model_name)

    def _compared(self, models: Sequence[str] | None) -> ComparedModels:
        return compared_models.compared(self.store, tuple(dict.fromkeys(models or self.default_models())))


def records(
    store: Store, compared: ComparedModels, tasks: Sequence[tuple[TaggedModel, Learner]], progress: Progress
) -> list[Record]:
    """A record for each pair of one of the compared models and a learner."""
    compared_models.check_outcomes(store, compared)
    found = []
    for done, (entry, learner) in enumerate(tasks):
        part = portion(progress, done / len(tasks), (done + 1) / len(tasks))

        def report(share: float, _: str = "", part: Progress = part, done: int = done) -> None:
            part(share, f"Scoring {tasks[done][0].name} with {tasks[done][1].label}")

        report(0)
        tagged = _scored_on(store, entry, learner, compared)
        figures = stored_scores.figures(store, learner, tagged, progress=report)
        found.append(_labelled(figures, entry, learner, tagged))
    return found


def _scored_on(
    store: Store, entry: TaggedModel, learner: Learner, compared: ComparedModels
) -> TaggedResponses:
    if learner.own_rows:
        return cohorts.tagged(store, entry.tagging, entry.tagging.covered, "all")
    # A learner that uses no KCs gets the same model each time, so that it runs once.
    return compared_models.on_shared_rows(
        store, entry if learner.uses_kcs else compared.entries[-1], compared
    )


def _labelled(found: Figures, entry: TaggedModel, learner: Learner, tagged: TaggedResponses) -> Record:
    model, notes = entry.model, [found.get("note", "")]
    if model.tuned:
        notes.append("Tuned: edited or sized with every student's score in view.")
    labels = {"model": model.name, "learner": learner.name, "kcs": entry.tagging.n_kcs, "rows": tagged.n_rows}
    labelled = labels | found | {"note": "\n".join(filter(None, notes))}
    return {name: value for name, value in labelled.items() if value != ""}


@cached
def _curves(store: Store, name: str) -> dict[int, Curve]:
    return learning_curves(responses.load(store), compared_models.entry(store, name).tagging)


def _judge(
    store: Store, models: ComparedModels, rival: str, progress: Progress, *, second_opinion: bool
) -> Judgement:
    """The verdict on the first of the models."""
    compared_models.check_outcomes(store, models)
    first, made = models.entries[0], compared_models.baseline_names(store).values()
    entries = sorted(models.entries, key=lambda one: (one is not first, one.name != rival))
    scored = [compared_models.on_shared_rows(store, one, models) for one in entries]
    everyone = [cohorts.tagged(store, one.tagging, models.rows, "all") for one in entries]
    share = 0.3 if second_opinion else 1
    transfers, fits = stored_scores.verdict_figures(
        store, scored, everyone, progress=portion(progress, 0, share)
    )
    table = tuple(
        ModelScore(
            one.name,
            one.tagging.n_kcs,
            own.value,
            own.low,
            own.high,
            fit["aic"],
            fit["bic"],
            compare(transfers[0], own),
        )
        for one, own, fit in zip(entries, transfers, fits, strict=True)
    )
    growth, tabled = growth_needed(*transfers[:2]), [row.name for row in table]
    others = [one for one in compared_models.saved(store) if one.name not in tabled]
    return Judgement(
        **vars(table[1].lead),
        table=table,
        course_order=table[tabled.index(models.entries[-1].name)],
        left_out=tuple(one.name for one in others if not models.admits(one)),
        basis=compared_models.basis(store, models),
        on_test_students=models.students == "test",
        covers_all=all(one.rows == everyone[0].n_rows for one in entries if one.name not in made),
        tuned=first.model.tuned,
        students_needed=int(float(f"{growth * responses.load(store).n_students:.2g}")),
        terms_needed=ceil(growth * max(sum(term.in_use for term in terms.load(store)), 1)),
        error=_second_opinion(store, scored[0], scored[1], portion(progress, share, 1))
        if second_opinion
        else None,
    )


def _second_opinion(
    store: Store, ours: TaggedResponses, theirs: TaggedResponses, progress: Progress
) -> SecondOpinion | None:
    cohort = ours.cohort
    questions = np.count_nonzero(np.bincount(cohort.groups[cohort.responses.item[ours.rows]]))
    if questions < FOLDS or not ours.outcomes_vary:
        return None
    first = stored_scores.held_out(store, ours, progress=portion(progress, 0, 0.5))
    second = stored_scores.held_out(store, theirs, progress=portion(progress, 0.5, 1))
    return SecondOpinion(
        **vars(error_difference.compare(first, second)), rmse=first.rmse, rival_rmse=second.rmse
    )
