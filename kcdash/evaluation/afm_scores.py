"""The paper's Table 3 for one KC model: an AFM's fit, and its error in three cross-validations."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.tagging import Tagging
from kcdash.evaluation.cohort import TaggedResponses, Task
from kcdash.evaluation.error_difference import HeldOutErrors
from kcdash.evaluation.folds import FOLDS, parallel_map
from kcdash.evaluation.learners.afm import model as afm
from kcdash.evaluation.learners.afm import slip as afm_slip
from kcdash.evaluation.learners.afm.design import Design, Mask
from kcdash.evaluation.unseen import TOLERANCE, UnseenItems, squared_error
from kcdash.progress import Progress, portion, silent

Fitter = Callable[..., afm.Fit | afm_slip.SlipFit]


def score(task: Task, kind: Literal["datashop", "shrunk", "slip"], progress: Progress) -> dict[str, Any]:
    """Log likelihood, and RMSE on held-out items, students and responses. A note says which are missing."""
    unseen = task.cohort.unseen
    if kind == "shrunk":
        errors = task.held_out(portion(progress, 0, 0.7))
        scores = shrunk(unseen, task.tagging, task.rows, errors, progress=portion(progress, 0.7, 1))
    else:
        scores = unshrunk(unseen, task.tagging, task.rows, slip=kind == "slip", progress=progress)
    units = {"rmse_item": "questions", "rmse_student": "students"}
    notes = [f"Too few {unit} to hold some out." for name, unit in units.items() if name not in scores]
    return {**scores, "note": "\n".join(notes)}


def unshrunk(
    unseen: UnseenItems, tagging: Tagging, rows: Mask, *, slip: bool = False, progress: Progress = silent
) -> dict[str, float]:
    """Penalised log likelihood, AIC, BIC and three RMSEs of DataShop's AFM, or of AFM+S, on `rows`."""
    design = Design.of(unseen.responses, tagging, trend=slip).only(rows)
    fit: Fitter = afm_slip.fit if slip else afm.fit
    errors = _cross_validate(fit, design, unseen, ("item", "student", "row"), progress)
    return {**_criteria(fit(design).log_likelihood, design, tagging, rows, slip=slip), **errors}


def in_sample(task: TaggedResponses) -> dict[str, float]:
    """The penalised log likelihood, AIC and BIC of DataShop's AFM."""
    design = Design.of(task.cohort.responses, task.tagging).only(task.rows)
    return _criteria(afm.fit(design).log_likelihood, design, task.tagging, task.rows, slip=False)


def _criteria(
    log_likelihood: float, design: Design, tagging: Tagging, rows: Mask, *, slip: bool
) -> dict[str, float]:
    kcs = len(kcs_on(tagging, rows))
    parameters = np.count_nonzero(np.bincount(design.layout.student)) + (3 * kcs + 2 if slip else 2 * kcs)
    return {
        "log_likelihood": log_likelihood,
        "aic": float(-2 * log_likelihood + 2 * parameters),
        "bic": float(-2 * log_likelihood + parameters * np.log(len(design.rows))),
    }


def shrunk(
    unseen: UnseenItems, tagging: Tagging, rows: Mask, errors: HeldOutErrors, *, progress: Progress = silent
) -> dict[str, float]:
    """Scores of afm-shrunk, given its errors on unseen items, whose lambda the other figures use."""
    design = Design.of(unseen.responses, tagging, trend=True).only(rows)
    fit = partial(afm.fit, kc_penalty=errors.kc_penalty)
    return {
        "log_likelihood": fit(design).log_likelihood,
        **({"rmse_item": errors.rmse} if np.count_nonzero(errors.counts) >= FOLDS else {}),
        **_cross_validate(fit, design, unseen, ("student", "row"), portion(progress, 0.2, 1)),
        "lambda": errors.kc_penalty,
    }


def _cross_validate(
    fit: Fitter, design: Design, unseen: UnseenItems, kinds: tuple[str, ...], progress: Progress
) -> dict[str, float]:
    """RMSE for each kind of fold that the rows have enough units for.

    No fit starts from another, so a student or KC that is absent from training keeps DataShop's 0.
    """
    available = {"item": unseen.fold_of_row, "student": unseen.folds_by_student, "row": unseen.folds_by_row}
    units = {
        "item": len(np.flatnonzero(np.bincount(unseen.groups[unseen.responses.item.take(design.rows)]))),
        "student": len(np.flatnonzero(np.bincount(design.layout.student))),
        "row": len(design.rows),
    }
    folds_of = {kind: available[kind] for kind in kinds if units[kind] >= FOLDS}

    def held_out(task: tuple[str, NDArray[np.int8], int]) -> float:
        _, fold_of_row, fold = task
        fitted = fit(design.only(fold_of_row != fold), tolerance=TOLERANCE)
        test = design.only(fold_of_row == fold)
        return squared_error(fitted.chance_correct(test), test)

    tasks = [(kind, repeat, fold) for kind in folds_of for repeat in folds_of[kind] for fold in range(FOLDS)]
    errors = parallel_map(held_out, tasks, rows=len(design.rows), progress=progress)
    squared = dict.fromkeys(folds_of, 0.0)
    for (kind, _, _), error in zip(tasks, errors, strict=True):
        squared[kind] += error / len(folds_of[kind])
    return {f"rmse_{kind}": float(np.sqrt(total / len(design.rows))) for kind, total in squared.items()}


def kcs_on(tagging: Tagging, rows: Mask) -> NDArray[np.int32]:
    """The KC columns that occur on some of the rows."""
    occurs = np.bincount(tagging.row_set[rows], minlength=len(tagging.starts) - 1) > 0
    return np.unique(tagging.columns[np.repeat(occurs, np.diff(tagging.starts))])
