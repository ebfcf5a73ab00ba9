"""A second KC model, in which the drafting students' answers have changed some of a draft's tags."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kcdash.content.titles import item_titles
from kcdash.curation.review import FEWEST_ANSWERS, answers_can_guide
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.clustering.retagging import retagged
from kcdash.drafting.inputs import text_space
from kcdash.errors import KcdashError
from kcdash.evaluation import cohorts
from kcdash.progress import Progress, portion, silent
from kcdash.store import questions
from kcdash.store.database import Store


class Change(NamedTuple):
    item: int
    question: str  # what it asks
    before: tuple[str, ...]  # the names of its KCs, the main one first
    after: tuple[str, ...]


def refined(store: Store, draft: KCModel, progress: Progress = silent) -> KCModel:
    """The unsaved model. KCs keep their ids and names, and approved ones keep their questions."""
    if not answers_can_guide(store):
        raise KcdashError(
            f"Too few students to refine: that takes about {2 * FEWEST_ANSWERS} on a typical question, "
            "since half of them must be kept to test it. The draft stands as it is."
        )
    row_of, links = (
        {question: row for row, question in enumerate(questions.load(store))},
        questions.links(store),
    )
    column = {kc: place for place, kc in enumerate(draft.kcs)}
    # A point is a question with one set of KCs, so that all its items with that set change together.
    point_of = {item: (row_of[links[item]], kcs) for item, kcs in draft.tags.items() if item in links}
    points = {point: place for place, point in enumerate(dict.fromkeys(point_of.values()))}
    if not points:
        raise KcdashError(f"“{draft.name}” tags no question, so there is nothing to refine.")
    drafting = cohorts.cohort(store, "drafting")
    answers, base = drafting.responses, drafting.base
    by_item, problems = np.full(answers.n_items, -1), [0] * len(points)
    for item, point in point_of.items():
        by_item[item], problems[points[point]] = points[point], int(drafting.problems[item])
    known = by_item[answers.item] >= 0
    cells, shape = (by_item[answers.item][known], answers.student[known]), (len(points), answers.n_students)
    found = retagged(
        {place: tuple(column[kc] for kc in kcs) for (_, kcs), place in points.items()},
        csr_array((base.residual[known], cells), shape),
        csr_array((base.weight[known], cells), shape),
        problems,
        text_space(store, portion(progress, 0, 0.5))[[row for row, _ in points]],
        fixed=frozenset(column[kc] for kc, one in draft.kcs.items() if one.approved),
        progress=portion(progress, 0.5, 1),
    )
    ids = list(draft.kcs)
    tags = {item: tuple(ids[kc] for kc in found[points[point]]) for item, point in point_of.items()}
    recipe = {**draft.recipe, "refined_from": draft.name}
    return replace(
        draft, origin="generated", tags={**draft.tags, **tags}, parent=draft.name, shaped=True, recipe=recipe
    )


def changes(store: Store, draft: KCModel, model: KCModel) -> list[Change]:
    """The items whose KCs differ between two models, those with another main KC first."""
    titles, before, after = item_titles(store).title, draft.labels(), model.labels()
    found = [
        Change(item, titles[item], before[item], after[item])
        for item in sorted(before.keys() & after.keys() & set(titles.index))
        if before[item] != after[item]
    ]
    return sorted(found, key=lambda change: change.before[0] == change.after[0])
