"""What changed between two terms of a course."""

from dataclasses import dataclass

import pandas as pd

from kcdash.domain.term import Term
from kcdash.errors import KcdashError
from kcdash.importing.terms import numbers
from kcdash.insights.term_changes import FEWEST_STUDENTS, compare_terms
from kcdash.store import kc_models, responses, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count


@dataclass(frozen=True, eq=False)
class TermChanges:
    """`kcs`, `course` and `items` are those of `insights.term_changes.Changes`, and each KC has its `name`.

    If the terms share no question, `kcs` is empty and `course` is None.
    """

    earlier: Term
    later: Term
    kcs: pd.DataFrame
    course: pd.Series | None
    items: pd.DataFrame

    @property
    def sentence(self) -> str:
        """The change over the whole course."""
        if self.course is None:
            both = f"{self.earlier.name} and {self.later.name}"
            return f"{both} have no question that several students of each answered."
        shared = count(self.course.questions, "question")
        return f"On the {shared} that both terms share, errors {self._went(self.course)}"

    def sentence_for(self, kc: int) -> str:
        """One KC's change, and whether the rest of the course explains it."""
        row = self.kcs.loc[kc]
        change = f"On {count(row.questions, 'shared question')}, errors {self._went(row)}"
        return f"{change} The rest of the course does not explain that." if row.stands_out else change

    def most_notable_first(self) -> pd.DataFrame:
        """`kcs`: those that stand out, then those with a clear change, each by the size of the change."""
        ranked = self.kcs.sort_values("change", key=abs, ascending=False)
        return ranked.sort_values(["stands_out", "clear"], ascending=False, kind="stable")

    def _went(self, row: pd.Series) -> str:
        first = f"{row.error_earlier:.0%} in {self.earlier.name}"
        second = f"{row.error_later:.0%} in {self.later.name}"
        if pd.isna(row.low):
            return f"were {first} and {second}. A comparison needs {FEWEST_STUDENTS} students in each term."
        interval = f"95% interval: {100 * row.low:+.1f} to {100 * row.high:+.1f} points"
        if not row.clear:
            return f"were {first} and {second}, which is no clear change ({interval})."
        return f"{'rose' if row.change > 0 else 'fell'} from {first} to {second} ({interval})."


def term_changes(
    store: Store, model_name: str, earlier: int | str | None = None, later: int | str | None = None
) -> TermChanges | None:
    """Terms go by number or name. `later` defaults to the newest, and `earlier` to the one before `later`.

    The change always runs from the older to the newer. Returns None if the course has fewer than two terms.
    """
    known = len(terms.load(store))
    if known < 2:
        return None
    second = known if later is None else numbers(store, [later])[0]
    first = second - 1 if earlier is None else numbers(store, [earlier])[0]
    if first in (0, second):
        raise KcdashError("Choose two different terms to compare.")
    return _term_changes(store, model_name, *sorted((first, second)))


@cached
def _term_changes(store: Store, model_name: str, earlier: int, later: int) -> TermChanges:
    model, known = kc_models.load(store, model_name), {term.number: term for term in terms.load(store)}
    changes = compare_terms(
        responses.load(store, (earlier,)), responses.load(store, (later,)), model.items_of
    )
    kcs = changes.kcs.assign(name=[model.kcs[kc].name for kc in changes.kcs.index])
    return TermChanges(known[earlier], known[later], kcs, changes.course, changes.items)
