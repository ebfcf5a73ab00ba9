"""Whether students' answers shaped a KC model, though it came from a file that does not say so.

A model that goes out through an export and comes back has lost its mark, and perhaps its names. But it still
groups the items as the shaped model did, so the groups decide.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kcdash.domain.kc_model import KCModel
from kcdash.store import kc_models, settings, tracking
from kcdash.store.cache import by_value, cached
from kcdash.store.database import Store

Groups = list[list[int]]  # each KC's items

EXPORTED = "exported_shaped_models"
# The correlation, over pairs of items, of their numbers of shared KCs. Retagging a fifth of the items leaves
# about 0.65. A model that is taken for a copy by mistake is still judged fairly, on half of the students.
CLOSE = 0.5


class Original(NamedTuple):
    """A shaped model that another may be a copy of."""

    groups: Groups
    tuned: bool
    sources: list[Groups]  # close models that no answer shaped and that were there first


def load(store: Store, name: str) -> KCModel:
    """The saved model, marked as shaped or tuned if it is a copy of one that is."""
    model, (shaped, tuned) = kc_models.load(store, name), _marks(store, name)
    return (
        model
        if (shaped, tuned) == (model.shaped, model.tuned)
        else replace(model, shaped=shaped, tuned=tuned)
    )


def note_export(store: Store, *names: str | None) -> None:
    """Remember the shaped ones of these models, which may be edited or deleted before their files return."""
    with tracking.recording():  # the export itself does not depend on any of this
        models = [load(store, name) for name in names if name]
        if shaped := [model for model in models if model.shaped or model.tuned]:
            saved = [load(store, summary.name) for summary in kc_models.summaries(store)]
            originals = [list(one) for model in shaped for one in _originals(model, saved)]
            with store.write():
                known = settings.load(store, EXPORTED, [])
                if new := [one for one in originals if one not in known]:
                    settings.save(store, EXPORTED, known + new)


@by_value
@cached
def _marks(store: Store, name: str) -> tuple[bool, bool]:
    model = kc_models.load(store, name)
    if model.shaped or model.tuned or model.origin == "generated" or model.trivial:
        return model.shaped, model.tuned
    names = [summary.name for summary in kc_models.summaries(store)]
    earlier = [kc_models.load(store, other) for other in names[: names.index(name)]]
    originals = [Original(*fields) for fields in settings.load(store, EXPORTED, [])]
    for place, other in enumerate(earlier):
        if other.shaped or other.tuned:
            originals += _originals(other, earlier[:place])
    copied = [original for original in originals if is_copy(_groups(model), original)]
    return bool(copied), any(original.tuned for original in copied)


def is_copy(groups: Groups, original: Original) -> bool:
    """Whether they are close to the original's, and depart from each of its sources in its direction.

    Three edits leave a human model close to what it was, but that does not make the human model shaped.
    """
    if _correlation(groups, original.groups) < CLOSE:
        return False
    products = (_pair_products([groups, original.groups, source]) for source in original.sources)
    return all(np.array([1, 0, -1, 0]) @ product @ np.array([0, 1, -1, 0]) > 0 for product in products)


def _originals(model: KCModel, others: Sequence[KCModel]) -> list[Original]:
    """The model as each kind of export may give it: whole, with its main KCs alone, and as its topics."""
    main = replace(model, tags={item: kcs[:1] for item, kcs in model.tags.items()})
    clean = [other for other in others if not (other.shaped or other.tuned)]
    found = []
    for form in {form.digest: form for form in (model, main, model.topics_as_model())}.values():
        if not form.trivial:
            own = _groups(form)
            sources = [groups for groups in map(_groups, clean) if _correlation(groups, own) >= CLOSE]
            found.append(Original(own, model.tuned, sources))
    return found


def _groups(model: KCModel) -> Groups:
    return sorted(list(items) for items in model.items_of.values() if items)


def _correlation(a: Groups, b: Groups) -> float:
    products = _pair_products([a, b])
    covariance = products[:2, :2] - np.outer(products[2, :2], products[2, :2]) / max(products[2, 2], 1)
    scale = covariance[0, 0] * covariance[1, 1]
    return float(covariance[0, 1] / np.sqrt(scale)) if scale > 0 else 0.0


def _pair_products(models: Sequence[Groups]) -> np.ndarray:
    """Sums over pairs of items of the product of two models' numbers of shared KCs.

    Only items that all the models tag count. The last row and column are those of one KC for all items.
    """
    from scipy.sparse import coo_array

    common = sorted(set.intersection(*({item for items in model for item in items} for model in models)))
    place = {item: at for at, item in enumerate(common)}
    matrices = []
    for model in (*models, [common]):
        cells = [(place[item], kc) for kc, items in enumerate(model) for item in items if item in place]
        entries = np.ones(len(cells)), tuple(np.array(cells, int).reshape(-1, 2).T)
        matrices.append(coo_array(entries, (len(common), len(model))).tocsr())
    return np.array(
        [[(a.T @ b).power(2).sum() - a.sum(axis=1) @ b.sum(axis=1) for a in matrices] for b in matrices]
    )
