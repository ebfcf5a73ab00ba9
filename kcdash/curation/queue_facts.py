"""What the review queue's checks need to know of a course."""

from collections.abc import Sequence

import numpy as np

from kcdash.content.titles import item_titles
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.clustering.aside import is_about_format
from kcdash.drafting.clusters import Clusters
from kcdash.evaluation import cohorts
from kcdash.store import items, questions, raw_kcs
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import shorten


@cached
def quoted_titles(store: Store) -> dict[int, str]:
    return {item: f"“{shorten(title, 90)}”" for item, title in item_titles(store).title.items()}


@cached
def item_texts(store: Store) -> dict[int, str]:
    """The words of each item's question and raw KCs, case-folded. An item with no question has none."""
    extracted = raw_kcs.load(store)
    texts = {
        key: " ".join(
            [*(part.words for part in question.parts()), *(raw.name for raw in extracted.get(key, ()))]
        ).casefold()
        for key, question in questions.load(store).items()
    }
    return {item: texts[key] for item, key in items.load(store).question.items() if key in texts}


@cached
def drafting_tallies(store: Store) -> tuple[np.ndarray, np.ndarray]:
    """The drafting students' responses and errors, by item id."""
    log = cohorts.cohort(store, "drafting").responses
    return np.bincount(log.item, minlength=log.n_items), np.bincount(log.item, 1 - log.correct, log.n_items)


def surprises(store: Store, item_ids: Sequence[int]) -> np.ndarray:
    """Each drafting student's mean residual on the items, under the model without KCs. NaN for no answer."""
    drafting = cohorts.cohort(store, "drafting")
    if not len(drafting.responses):
        return np.empty(0)
    base = drafting.base
    rows = np.isin(base.item, item_ids, kind="table")
    answered = np.bincount(base.student[rows], minlength=base.n_students)
    sums = np.bincount(base.student[rows], base.residual[rows], base.n_students)
    return sums / np.where(answered, answered, np.nan)


def format_kcs(store: Store, model: KCModel) -> list[int]:
    titles = item_titles(store).title
    return [
        kc_id
        for kc_id, kc in model.kcs.items()
        if is_about_format(kc.name)
        and is_about_format(kc.name, " ".join(titles.reindex(model.items_of[kc_id]).dropna()))
    ]


def new_items(store: Store, model: KCModel) -> dict[int, tuple[int, ...]]:
    worked_on = any(kc.kept for kc in model.kcs.values()) and any(raw_kcs.load(store).values())
    return Clusters(store).tag_new_items(model) if worked_on else {}
