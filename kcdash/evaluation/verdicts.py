"""Judging one KC model against a rival and the baselines."""

from collections.abc import Sequence

import numpy as np

from kcdash.evaluation import cohorts, error_difference, stored_scores
from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.compared_models import ComparedModels, TaggedModel
from kcdash.evaluation.folds import FOLDS
from kcdash.evaluation.judgement import Comparison, Judgement, SecondOpinion
from kcdash.evaluation.transfer.comparison import compare
from kcdash.evaluation.transfer.results import Transfer
from kcdash.progress import Progress, portion
from kcdash.store import responses, terms
from kcdash.store.database import Store


def judge(
    store: Store,
    entry: TaggedModel,
    rival: TaggedModel,
    baselines: Sequence[TaggedModel],
    progress: Progress,
    *,
    second_opinion: bool,
) -> Judgement:
    compared = [ComparedModels([entry, other]) for other in (rival, *baselines)]
    for models in compared:
        models.check_outcomes(responses.load(store))
    pairs = [_pair(store, models) for models in compared]
    transfers, (bands, rival_bands) = stored_scores.transfers_and_bands(
        store, pairs, progress=portion(progress, 0, 0.5)
    )
    main, *others = (_comparison(models, *pair) for models, pair in zip(compared, transfers, strict=True))
    ours, theirs = pairs[0]
    return Judgement(
        **vars(main),
        model=entry.name,
        tuned=entry.model.tuned,
        rival_is_baseline=rival.model.origin == "baseline",
        terms=terms.basis(store),
        baselines=tuple(others),
        bands=bands,
        rival_bands=rival_bands,
        error=_second_opinion(store, ours, theirs, portion(progress, 0.5, 1)) if second_opinion else None,
    )


def _comparison(compared: ComparedModels, ours: Transfer, theirs: Transfer) -> Comparison:
    return Comparison(
        **vars(compare(ours, theirs)),
        rival=compared.entries[1].name,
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
