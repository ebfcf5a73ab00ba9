"""A model's KCs as the rows of a table."""

import numpy as np
import pandas as pd

from kcdash.domain.kc_model import KCModel
from kcdash.store import items, left_out
from kcdash.store.database import Store


def kc_table(store: Store, model: KCModel) -> pd.DataFrame:
    """Indexed by KC id, by topic and in the order of the course.

    The columns are `topic` (its name, or None), `name`, `description`, `questions`, `error_rate` (over all
    students, without items that are left out; NaN without responses) and `approved`.
    """
    pairs = np.array([(kc, item) for item, kcs in model.tags.items() for kc in kcs], int).reshape(-1, 2)
    tagged = pd.DataFrame(pairs, columns=["kc", "item"]).join(items.load(store), on="item", how="inner")
    tagged["responses"] = tagged.responses.mask(tagged["item"].isin(left_out.load(store)), 0)
    by_kc = tagged.assign(errors=tagged.error_rate * tagged.responses).groupby("kc")
    topic_of = {kc_id: model.topics[kc.topic].name for kc_id, kc in model.kcs.items() if kc.topic is not None}
    # Items are numbered as the course first meets them, so this is the order of its syllabus.
    place = by_kc["item"].median().reindex(list(model.kcs), fill_value=np.inf).to_dict()
    topic_place = tagged["item"].groupby(tagged.kc.map(topic_of)).median().to_dict()
    order = sorted(
        model.kcs,
        key=lambda kc: (
            kc not in topic_of,
            topic_place.get(topic_of.get(kc), np.inf),
            topic_of.get(kc, ""),
            place[kc],
            kc,
        ),
    )
    kcs = [model.kcs[kc] for kc in order]
    columns = {
        "topic": pd.Series([topic_of.get(kc) for kc in order], order, object),
        "name": pd.Series([kc.name for kc in kcs], order, str),
        "description": pd.Series([kc.description for kc in kcs], order, str),
        "questions": by_kc.group.nunique().reindex(order, fill_value=0),
        "error_rate": (by_kc.errors.sum() / by_kc.responses.sum()).reindex(order),
        "approved": pd.Series([kc.approved for kc in kcs], order, bool),
    }
    return pd.DataFrame(columns, index=order)
