"""Judging one KC model against a rival and the baselines, all on the same responses."""

from math import ceil

import numpy as np

from kcdash.evaluation import cohorts, compared_models, error_difference, stored_scores
from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.compared_models import ComparedModels
from kcdash.evaluation.folds import FOLDS
from kcdash.evaluation.judgement import Judgement, ModelScore, SecondOpinion
from kcdash.evaluation.transfer.comparison import compare, growth_needed
from kcdash.progress import Progress, portion
from kcdash.store import responses, terms
from kcdash.store.database import Store


def judge(
    store: Store, models: ComparedModels, rival: str, progress: Progress, *, second_opinion: bool
) -> Judgement:
    """The verdict on the first of the models."""
    compared_models.check_outcomes(store, models)
    first, baselines = models.entries[0], compared_models.baseline_names(store).values()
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
        covers_all=all(one.rows == everyone[0].n_rows for one in entries if one.name not in baselines),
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
