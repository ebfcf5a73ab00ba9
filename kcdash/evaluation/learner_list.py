"""The one list of learner models. Each imports its maths only when it runs, so `kcdash --help` is instant."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from kcdash.errors import Cancelled, KcdashError
from kcdash.progress import Progress
from kcdash.words import count, listed

if TYPE_CHECKING:
    import numpy as np

    from kcdash.evaluation.cohort import Task
    from kcdash.evaluation.learners.history import History
    from kcdash.evaluation.tracing import Predict

Figures = dict[str, Any]  # numbers by field name, and perhaps a `note` with one remark a line

FEWEST_TEST_ROWS = 100  # below this, chance alone moves an AUC by 0.1 or more


@dataclass(frozen=True)
class Learner:
    name: str  # in commands and records
    label: str  # on pages
    score: Callable[[Task, Progress], Figures]
    column: str = "auc"  # the figure that the Compare page can add to its table; none for a slow learner
    uses_kcs: bool = True  # if not, all KC models share one score
    own_rows: bool = False  # each KC model is scored on all that it covers, and not on the shared responses


@dataclass(frozen=True)
class Tracing:
    """Scores a knowledge-tracing function on held-out students and, if asked, held-out questions."""

    predict: Predict
    unseen_questions: bool = False
    needs_times: bool = False

    def __call__(self, task: Task, progress: Progress) -> Figures:
        from kcdash.evaluation import tracing

        inputs = task.cohort.responses, task.tagging, task.cohort.groups
        try:
            found = tracing.score(*inputs, **vars(self), rows=task.rows, progress=progress)
        except Cancelled:
            raise
        except KcdashError as reason:
            return {"note": str(reason)}
        if (rows := found["test_rows"]) < FEWEST_TEST_ROWS:
            few = f"Too few answers to go by: {rows}, from {count(found['test_students'], 'student')}."
            found["note"] = f"{found['note']}\n{few}".strip()
        return found


@dataclass(frozen=True)
class Logistic:
    features: str

    def __call__(self, history: History, train: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
        from kcdash.evaluation.learners.logistic import FEATURES, predict

        return predict(history, FEATURES[self.features], train, progress=progress)


@dataclass(frozen=True)
class Bkt:
    forgetting: bool

    def __call__(self, history: History, train: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
        from kcdash.evaluation.learners import bkt

        fitted = bkt.fit(history, train, forgetting=self.forgetting, progress=progress)
        return bkt.predict(history, fitted.parameters)


@dataclass(frozen=True)
class Neural:
    network: str

    def __call__(self, history: History, train: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
        from kcdash.evaluation.learners.neural import NETWORKS, predict

        return predict(history, NETWORKS[self.network], train, seed=seed, progress=progress)


@dataclass(frozen=True)
class Afm:
    kind: Literal["datashop", "shrunk", "slip"]

    def __call__(self, task: Task, progress: Progress) -> Figures:
        from kcdash.evaluation import afm_scores

        return afm_scores.score(task, self.kind, progress)


def transfer(task: Task, progress: Progress) -> Figures:
    from kcdash.evaluation.transfer.comparison import FEWEST_STUDENTS

    found = task.transfer()
    return {
        "transfer": found.value,
        "transfer_low": found.low,
        "transfer_high": found.high,
        "students": found.students,
        "note": "Too few answers to tell." if found.students < FEWEST_STUDENTS else "",
    }


def datashop(task: Task, progress: Progress) -> Figures:
    from kcdash.evaluation import afm_scores

    return afm_scores.in_sample(task)


LEARNERS = [
    Learner("transfer", "Transfer", transfer, ""),
    Learner("datashop", "DataShop's figures", datashop, "", own_rows=True),
    Learner("afm-shrunk", "Shrunk AFM", Afm("shrunk"), "rmse_item"),
    Learner("afm", "AFM", Afm("datashop"), "rmse_item"),
    Learner("afm-slip", "AFM with slips", Afm("slip"), ""),
    Learner("bkt", "BKT", Tracing(Bkt(forgetting=False))),
    Learner("bkt-forget", "BKT with forgetting", Tracing(Bkt(forgetting=True))),
    Learner("irt", "IRT", Tracing(Logistic("irt")), uses_kcs=False),
    Learner("pfa", "PFA", Tracing(Logistic("pfa"))),
    Learner("das3h", "DAS3H", Tracing(Logistic("das3h"), needs_times=True)),
    Learner("best-lr", "Best-LR", Tracing(Logistic("best-lr"))),
    Learner(
        "zero-shot", "Zero-shot", Tracing(Logistic("zero-shot"), unseen_questions=True, needs_times=True)
    ),
    Learner("dkt", "DKT", Tracing(Neural("dkt")), ""),
    Learner("sakt", "SAKT", Tracing(Neural("sakt")), ""),
]
DEFAULT_LEARNERS = ("afm", "afm-shrunk", "transfer")


def find_learner(name: str) -> Learner:
    for learner in LEARNERS:
        if learner.name == name:
            return learner
    names = ", ".join(learner.name for learner in LEARNERS)
    raise KcdashError(f'There is no learner model "{name}". Choose from {names}.')


def notes(records: Sequence[Mapping[str, Any]]) -> list[str]:
    """Each note after the learners and KC models that it concerns, unless it concerns them all."""
    learners = list(dict.fromkeys(record["learner"] for record in records))
    models = list(dict.fromkeys(record["model"] for record in records))
    concerned: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        for note in record.get("note", "").splitlines():
            concerned[note][record["learner"]].append(record["model"])
    lines = []
    for note, by_learner in concerned.items():
        labels: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for learner, its_models in by_learner.items():
            labels[tuple(its_models)].append(find_learner(learner).label)
        for some_models, some_labels in labels.items():
            scope = [listed(some_labels)] if len(some_labels) < len(learners) else []
            scope += [listed(some_models)] if len(some_models) < len(models) else []
            lines.append(f"{' for '.join(scope)}: {note}" if scope else note)
    return lines
