"""Changing questions' KCs where students' answers clearly ask for it, among KCs that suit their content.

A student's skill on a question is estimated as for transfer: from their residuals on other questions, each
weighed by the cosine between the two sets of KCs. A question takes the set whose estimates best explain its
own residuals, if that set gains enough in log likelihood.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from kcdash.embeddings.vectors import Vectors, group_sums, unit
from kcdash.progress import Progress, silent

KCs = tuple[int, ...]  # the main one first

SKILL_PRECISION = 4.0  # before any answer, which is a spread of half a logit
NEAREST = 4  # the other KCs that a question may gain
MOST_KCS = 3
# The nats that a change must gain. A question's main KC is what people read, so it moves less easily.
FURTHER_GAIN, MAIN_GAIN = 1.0, 4.0
PASSES = 3


def retagged(
    tags: Mapping[int, KCs],
    residuals: csr_array,
    variances: csr_array,
    problems: Sequence[int],
    content: Vectors,
    *,
    fixed: frozenset[int] = frozenset(),
    progress: Progress = silent,
) -> dict[int, KCs]:
    """New KCs by question, with KCs numbered from 0. Those in `fixed` neither gain nor lose a question.

    `residuals` and `variances` (questions, students) are sums under a model that knows no KCs. Questions with
    one number in `problems` are no evidence for each other. `content` (questions, d) says where each lies.
    """
    tags, n_kcs = dict(tags), 1 + max(kc for kcs in tags.values() for kc in kcs)
    nearest = _nearest_kcs(tags, content, n_kcs)
    sums = np.zeros((2, n_kcs, residuals.shape[1]))  # of residuals and of variances, by KC and student

    def answers(question: int) -> tuple[np.ndarray, np.ndarray]:
        span = slice(*residuals.indptr[question : question + 2])
        return residuals.indices[span], np.stack([residuals.data[span], variances.data[span]])

    def count(questions: Sequence[int], sign: int) -> None:
        for question in questions:
            students, own = answers(question)
            for kc in tags[question]:
                sums[:, kc, students] += sign * own / len(tags[question]) ** 0.5

    def gain(question: int, kcs: KCs) -> float:
        students, (residual, variance) = answers(question)
        surprise, information = sums[:, np.array(kcs)[:, None], students].sum(axis=1) / len(kcs) ** 0.5
        skill = surprise / (information + SKILL_PRECISION)
        return float(residual @ skill - variance @ skill**2 / 2)

    together = defaultdict(list)
    for question in sorted(tags):
        together[problems[question]].append(question)
    drafted = dict(tags)
    count(list(tags), 1)
    for turn in range(PASSES):
        for done, questions in enumerate(together.values()):
            progress(
                (turn + done / len(together)) / PASSES, "Weighing each question's KCs against the answers"
            )
            count(questions, -1)
            for question in questions:
                start = drafted[question]
                options = [
                    kcs
                    for kcs in _options(tags[question], start, nearest[question])
                    if fixed.isdisjoint({*kcs} ^ {*start}) and (kcs[0] == start[0] or start[0] not in fixed)
                ]
                tags[question] = max(options, key=lambda kcs: gain(question, kcs) - _price(start, kcs))
            count(questions, 1)
    return tags


def _options(now: KCs, drafted: KCs, near: Sequence[int]) -> Iterator[KCs]:
    """The sets that are one change away. Of equals, the first is taken."""
    yield from (drafted, now)
    for kc in now if len(now) > 1 else ():
        yield tuple(other for other in now if other != kc)
    for kc in (other for other in near if other not in now):
        yield from ((*now[:place], kc, *now[place + 1 :]) for place in range(len(now)))
        if len(now) < MOST_KCS:
            yield (*now, kc)


def _price(drafted: KCs, kcs: KCs) -> float:
    changed = {*drafted} ^ {*kcs}
    return FURTHER_GAIN * len(changed) + MAIN_GAIN * (drafted[0] in changed)


def _nearest_kcs(tags: Mapping[int, KCs], content: Vectors, n_kcs: int) -> dict[int, list[int]]:
    """For each question, the KCs that it lacks and is most like, if its cosine with them is positive."""
    rows, columns = np.array([(question, kc) for question, kcs in tags.items() for kc in kcs]).T
    centres = unit(group_sums(content, columns, n_kcs, rows))
    found = {}
    for question, kcs in tags.items():
        cosines = centres @ content[question]
        ranked = (kc for kc in np.argsort(-cosines).tolist() if kc not in kcs and cosines[kc] > 0)
        found[question] = list(ranked)[:NEAREST]
    return found
