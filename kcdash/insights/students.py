"""Students' mastery as tables. These hold their own ids and names."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kcdash.errors import KcdashError
from kcdash.insights import estimates
from kcdash.insights.struggling import KCS_NAMED
from kcdash.store import kc_models, marks, responses
from kcdash.store.cache import cached
from kcdash.store.database import Store


@cached
def roll(store: Store) -> pd.DataFrame:
    """`student`, the id, and `name`, which is empty unless a quiz file gave it. By student number."""
    ids = responses.students(store)
    names = {student: person.name for _, student, person in marks.persons(store) if person.name}
    return pd.DataFrame({"student": ids, "name": [names.get(student, "") for student in ids]})


@cached
def students(store: Store, name: str) -> pd.DataFrame:
    mastery, struggling = estimates.mastery(store, name), estimates.struggling(store, name)
    everyone, kc_names = roll(store), _kc_names(store, name)

    def total(values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(mastery.student, values, len(everyone))

    behind = np.flatnonzero(struggling.behind)
    needs: list[list[str]] = [[] for _ in range(len(everyone))]
    # Of two KCs with the same gap, the one with more answers is the surer.
    for pair in behind[
        np.argsort(-(struggling.gap * np.sqrt(mastery.answers))[behind], kind="stable")
    ].tolist():
        if len(own := needs[mastery.student[pair]]) < KCS_NAMED:
            own.append(kc_names[mastery.column[pair]])
    table = everyone.assign(
        answers=np.bincount(responses.load(store).student, minlength=len(everyone)),
        kcs=total().astype(int),
        mastery=total(mastery.chance) / np.where(total() > 0, total(), np.nan),
        kcs_behind=total(struggling.behind).astype(int),
        needs_help_with=needs,
    )
    shortfall = total(struggling.gap * struggling.behind)
    return table.iloc[np.lexsort((table.mastery, -shortfall))]


def mastery_rows(store: Store, name: str, numbers: Sequence[int] | None = None) -> pd.DataFrame:
    """Of the students with these numbers, by default all."""
    mastery = estimates.mastery(store, name)
    pairs = slice(None) if numbers is None else np.flatnonzero(np.isin(mastery.student, numbers))
    column = mastery.column[pairs]
    return pd.DataFrame(
        {
            "student": pd.Categorical.from_codes(mastery.student[pairs], roll(store).student),
            "kc": pd.Categorical.from_codes(column, _kc_names(store, name)),
            "mastery": mastery.chance[pairs],
            "low": mastery.low[pairs],
            "high": mastery.high[pairs],
            "answers": mastery.answers[pairs],
            "right": mastery.right[pairs],
            "class_median": mastery.class_median[column],
            "behind": estimates.struggling(store, name).behind[pairs],
        }
    )


def numbers_of(store: Store, ids: Sequence[str]) -> list[int]:
    numbers = pd.Index(roll(store).student).get_indexer(ids).tolist()
    if -1 in numbers:
        raise KcdashError(f'No student "{ids[numbers.index(-1)]}" has responses that count.')
    return numbers


def _kc_names(store: Store, name: str) -> list[str]:
    """By KC column."""
    kcs = kc_models.load(store, name).kcs
    return [kcs[kc].name for kc in estimates.mastery(store, name).kc_ids.tolist()]
