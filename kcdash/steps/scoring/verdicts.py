"""Judging one KC model against a rival and the baselines."""

from collections.abc import Sequence

import numpy as np

from kcdash.evaluation import error_difference
from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.compared_models import ComparedModels, TaggedModel
from kcdash.evaluation.folds import FOLDS
from kcdash.evaluation.judgement import Comparison, Judgement, SecondOpinion
from kcdash.evaluation.transfer.comparison import compare
from kcdash.progress import Progress, portion
from kcdash.steps.scoring import cohorts, stored_scores
from kcdash.store import responses
from kcdash.store.database import Store


def judge(
    store: Store, entry: TaggedModel, rival: TaggedModel, baselines: Sequence[TaggedModel], progress: Progress
) -> Judgement:
    progress(0, "Measuring transfer")
    main, *others = (_comparison(store, entry, other) for other in (rival, *baselines))
    ours, theirs = _pair(store, ComparedModels([entry, rival]))
    return Judgement(
        **vars(main),
        model=entry.name,
        tuned=entry.model.tuned,
        baselines=tuple(others),
        bands=stored_scores.bands(store, ours),
        rival_bands=stored_scores.bands(store, theirs),
        error=_second_opinion(store, ours, theirs, portion(progress, 0.3, 1)),
    )


def _comparison(store: Store, entry: TaggedModel, rival: TaggedModel) -> Comparison:
    compared = ComparedModels([entry, rival])
    compared.check_outcomes(responses.load(store))
    ours, theirs = (stored_scores.transfer(store, tagged) for tagged in _pair(store, compared))
    return Comparison(
        **vars(compare(ours, theirs)),
        rival=rival.name,
        transfer=ours.value,
        rival_transfer=theirs.value,
        on_test_students=compared.students == "test",
    )


def _second_opinion(
    store: Store, ours: TaggedResponses, theirs: TaggedResponses, progress: Progress
) -> SecondOpinion | None:
    cohort = ours.cohort
    questions = int(np.count_nonzero(np.bincount(cohort.groups[cohort.responses.item[ours.rows]])))
    if questions < FOLDS or not ours.outcomes_vary:
        return None
    first = stored_scores.held_out(store, ours, progress=portion(progress, 0, 0.5))
    second = stored_scores.held_out(store, theirs, progress=portion(progress, 0.5, 1))
    difference = error_difference.compare(first, second)
    return SecondOpinion(**vars(difference), rmse=first.rmse, rival_rmse=second.rmse, questions=questions)


def _pair(store: Store, compared: ComparedModels) -> list[TaggedResponses]:
    return [cohorts.tagged(store, one.tagging, compared.rows, compared.students) for one in compared.entries]
