"""A course's quizzes or units in order of time, and who has done their work."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.store import items, marks, quizzes, responses, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store

SET_WORK = 2 / 3  # of a class. What fewer did may be optional, a resit or still open, so nobody has missed it


class Unit(NamedTuple):
    """A quiz, or a unit of responses that came from no quiz file."""

    name: str
    date: datetime | None  # only of a quiz
    items: list[int]
    is_quiz: bool


@dataclass(frozen=True, eq=False)
class Work:
    """Arrays have the shape (n_students, n_units). Students are numbered as in `roll`."""

    units: list[Unit]
    roll: pd.DataFrame  # `student`, the id, with `name` and `address`, empty unless a file gave them
    took: NDArray[np.bool_]
    missed: NDArray[np.bool_]
    blanks: NDArray[np.intp]  # 0 for a lone blank, which is no missing work
    unit_of_item: NDArray[np.int16]  # by item id: its place in `units`, or -1
    marked_blanks: pd.DataFrame  # the `student` number and `item` of each blank that counts as a wrong answer

    def up_to(self, unit: int) -> "Work":
        """Without the units after that place."""
        took, missed, blanks = (
            self.took[:, : unit + 1],
            self.missed[:, : unit + 1],
            self.blanks[:, : unit + 1],
        )
        unit_of_item = np.where(self.unit_of_item <= unit, self.unit_of_item, -1).astype(np.int16)
        marked = self.marked_blanks[unit_of_item[self.marked_blanks.item] >= 0]
        return Work(self.units[: unit + 1], self.roll, took, missed, blanks, unit_of_item, marked)


@cached
def work(store: Store) -> Work:
    """Of the terms in use. Left-out questions count, since answering one is still work done."""
    units, roll, answers = _units(store), _roll(store), quizzes.answers(store)
    ids, log = pd.Index(roll.student), responses.load(store, whole=True)
    unit_of_item = np.full(log.n_items, -1, np.int16)
    for place, unit in enumerate(units):
        unit_of_item[unit.items] = place
    took, blanks = np.zeros((len(roll), len(units)), bool), np.zeros((len(roll), len(units)), np.intp)
    took[ids.get_indexer(responses.students(store, whole=True))[log.student], unit_of_item[log.item]] = True

    answers = answers.assign(student=ids.get_indexer(answers.student), unit=unit_of_item[answers.item])
    # Blanks that a later attempt filled in are no longer missing.
    fewest = answers.groupby(["student", "unit", "attempt"]).blank.sum().groupby(["student", "unit"]).min()
    sat = tuple(fewest.index.get_level_values(level).to_numpy(np.intp) for level in (0, 1))
    took[sat], blanks[sat] = True, fewest.where(fewest > 1, 0)

    missed = np.zeros_like(took)
    for members in _classes(store, ids):
        missed[members] = ~took[members] & (took[members].mean(axis=0) >= SET_WORK)
    marked_blanks = answers.loc[answers.blank & answers.counts, ["student", "item"]]
    return Work(units, roll, took, missed, blanks, unit_of_item, marked_blanks)


def _units(store: Store) -> list[Unit]:
    """Other units by where their items come in students' work, and then the quizzes by date."""
    dated = [Unit(quiz.id, quiz.date, quiz.items, True) for quiz in quizzes.load(store)]
    table = items.load(store)
    table = table[(table.responses > 0) & ~table.index.isin([item for unit in dated for item in unit.items])]
    by_unit = table.assign(place=table.position * table.responses).groupby("unit", sort=False)
    order = (by_unit.place.sum() / by_unit.responses.sum()).sort_values(kind="stable").index
    return [Unit(name or "The course", None, by_unit.groups[name].tolist(), False) for name in order] + dated


def _roll(store: Store) -> pd.DataFrame:
    """Students by their number in the responses, and after them those who have no answer that counts."""
    everyone = responses.students(store), responses.students(store, whole=True), _quiz_takers(store, None)
    ids = list(dict.fromkeys(student for some in everyone for student in some))
    persons = marks.persons(store)
    names = {student: person.name for _, student, person in persons if person.name}
    addresses = {student: person.address for _, student, person in persons if person.address}
    rows = [(student, names.get(student, ""), addresses.get(student, "")) for student in ids]
    return pd.DataFrame(rows, columns=["student", "name", "address"], dtype=str)


def _classes(store: Store, ids: pd.Index) -> list[NDArray[np.intp]]:
    """The numbers of each term's students, since nobody misses another term's quiz."""
    in_use = [(term,) for term in sorted({log.term for log in terms.term_logs(store) if log.in_use})]
    if len(in_use) == 1:
        return [np.arange(len(ids))]
    members = ({*responses.students(store, term, whole=True), *_quiz_takers(store, term)} for term in in_use)
    return [np.flatnonzero(ids.isin(own)) for own in members if own]


def _quiz_takers(store: Store, of_terms: responses.TermNumbers) -> list[str]:
    answers = quizzes.answers(store) if of_terms is None else quizzes.answers(store, of_terms)
    return answers.student.cat.categories.tolist()
