"""Which questions are suspects, and leaving some out of scores and mastery."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kcdash.content.titles import item_titles
from kcdash.domain.question import Question, plain_text
from kcdash.domain.quiz import text_key
from kcdash.errors import KcdashError
from kcdash.insights.suspects import (
    TELLS_NOTHING,
    Choices,
    Flag,
    ItemStatistics,
    find_suspects,
    item_statistics,
)
from kcdash.store import doubted_keys, items, left_out, questions, quizzes, responses
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count, shorten

THIRDS = ("Weakest third", "Middle third", "Strongest third")
RIGHT, WRONG = "Right", "Wrong"
OTHER_RIGHT, OTHER_WRONG = "Another right answer", "Another answer, or none"
MOST_OPTIONS = 5  # named in `answers`, beside the right ones
ENOUGH_STUDENTS = 100  # to find 9 in 10 wrong keys in simulated multiple-choice questions


class QuestionChecks:
    """Checks of each item on all students of the terms in use. They need no KC model."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def table(self) -> pd.DataFrame:
        """A row for each item, by id, from each student's first answer to it.

        The columns are `problem`, `step`, `title`, `students`, `error_rate`, `discrimination` (both NaN if
        unknown), `flags` and `evidence` (lists, with a sentence for each flag) and `left_out`.
        """
        return _table(self._store)

    def suspects(self, *, with_left_out: bool = False) -> pd.DataFrame:
        """The rows of `table` that have a flag and are not left out, the most serious first.

        `with_left_out` adds every item that is left out: in its place if it has a flag, and else at the end.
        """
        rows = self.table().loc[list(dict.fromkeys([*_flags(self._store), *self.left_out()]))]
        return rows if with_left_out else rows[~rows.left_out]

    def summary(self) -> str:
        """Sentences on how many questions are suspects, have too few students to tell, or are left out."""
        table, suspects = self.table(), len(self.suspects())
        students = table.students[(table.students > 0) & ~table.left_out]
        few, sentences = int((students < ENOUGH_STUDENTS).sum()), []
        if suspects:
            are = "is a suspect" if suspects == 1 else "are suspects"
            sentences += [
                f"{suspects:,} of {count(len(students), 'question')} {are}.",
                "Odd answers can come from a wrong key, unclear wording or a common misconception, so read a "
                "suspect before you change it.",
            ]
        else:
            sentences.append("No question is a suspect.")
        if few:
            which = "Every question" if few == len(students) else f"{few:,} of the questions"
            sentences.append(
                f"{which} had fewer than {ENOUGH_STUDENTS} students, where a fault can go unseen."
            )
        if number := len(self.left_out()):
            sentences.append(f"You left {count(number, 'question')} out of scores and mastery.")
        return " ".join(sentences)

    def answers(self, item: int) -> pd.DataFrame:
        """How an item's weakest, middle and strongest students first answered it.

        A row for each `answer` (an option's text, or else Right or Wrong) has `is_right`, and the number of
        students in a column for each of `THIRDS`. Right answers come first, then the most chosen.
        """
        [item] = self._known([item])
        thirds, choices = _statistics(self._store).thirds(item), _choices(self._store)
        is_right = thirds.correct > 0
        answer = np.where(is_right, RIGHT, WRONG).astype(object)
        if choices and ((option := choices.option[thirds.rows]) >= 0).any():
            unknown = np.where(is_right, OTHER_RIGHT, OTHER_WRONG)
            commonest = pd.Series(option[option >= 0]).value_counts().index[:MOST_OPTIONS]
            is_named = (option >= 0) & (is_right | np.isin(option, commonest))
            answer = np.where(is_named, np.array(choices.texts, object)[option], unknown)
        given = pd.DataFrame(np.eye(3, dtype=int)[thirds.third], columns=THIRDS)
        counts = given.assign(answer=answer, is_right=is_right).groupby(["answer", "is_right"]).sum()
        ranked = counts.assign(total=counts.sum(axis=1)).sort_values(["is_right", "total"], ascending=False)
        return ranked.drop(columns="total").reset_index()

    def labels(self) -> pd.Series:
        """By item id: its quiz and its number there, or else its problem, and its step among several."""
        return _labels(self._store)

    def question(self, item: int) -> Question | None:
        """An item's question, with the key by which the terms in use were marked. None if it has no text."""
        asked = questions.load(self._store).get(questions.links(self._store).get(item, ""))
        chosen = _chosen(self._store)
        chosen = chosen[chosen.item == item]
        if asked is None or chosen.empty:
            return asked
        keys, answer = chosen.option[chosen.correct].tolist(), text_key(asked.answer)
        if answer in map(text_key, keys) or (answer and answer not in map(text_key, chosen.option)):
            return asked
        return replace(asked, answer=" or ".join(keys))

    def left_out(self) -> list[int]:
        """The ids of the course's items that are left out."""
        return [item for item in left_out.load(self._store) if item in items.steps(self._store)]

    def leave_out(self, item_ids: Iterable[int]) -> None:
        """Keep these items' responses out of scores, curves and mastery. Nothing is deleted."""
        chosen, table = self._known(item_ids), items.load(self._store)
        answered = set(table.index[table.responses > 0])
        with self._store.write():
            every = chosen.union(left_out.load(self._store))
            if answered and answered <= every:
                raise KcdashError("That would leave out every question that has answers. Keep at least one.")
            left_out.save(self._store, every)

    def bring_back(self, item_ids: Iterable[int]) -> None:
        """Let these items' responses count again."""
        chosen = self._known(item_ids)
        with self._store.write():
            left_out.save(self._store, set(left_out.load(self._store)) - chosen)

    def named(self, problem: str, step: str | None = None) -> list[int]:
        """The ids of a problem's items, or of those with that step name."""
        found = [
            item
            for item, names in items.steps(self._store).items()
            if names.problem == problem and step in (None, names.step)
        ]
        if not found:
            with_step = "" if step is None else f' with the step "{step}"'
            raise KcdashError(f'This course has no problem "{problem}"{with_step}.')
        return found

    def _known(self, item_ids: Iterable[int]) -> set[int]:
        chosen = set(item_ids)
        if unknown := chosen - items.steps(self._store).keys():
            raise KcdashError(f"This course has no item {min(map(repr, unknown))}.")
        return set(map(int, chosen))


def how_it_went(row: Any) -> str:
    """A row of `missed`, in words."""
    wrong = f"{row.wrong:,} of {row.students:,} got it wrong"
    return (
        f"{wrong}, and {row.chosen_by:,} chose “{shorten(row.wrong_answer, 100)}”."
        if row.chosen_by
        else f"{wrong}."
    )


def options_to_pick_from(question: Question | None) -> int:
    """Among how many options a student picks one. 0 for a typed answer, or if several must be picked.

    Options that are known only from answers count too: where nearly everyone is wrong, few stay unseen.
    """
    if question is None:
        return 0
    options = {text_key(plain_text(option)) for option in question.options}
    is_list = ";" in question.answer or "\n" in question.answer
    return 0 if is_list and text_key(question.answer) not in options else len(question.options)


@cached
def missed(store: Store) -> pd.DataFrame:
    """A row for each item that has answers and is not left out, by id, the most missed first.

    `label` says where it is. `students` and `wrong` count first answers, and `chosen_by` those that were
    `wrong_answer`, the commonest wrong option, which is empty if unknown. `suspect` means a doubtful key.
    """
    table, chosen = _table(store), _chosen(store)
    table = table[(table.students > 0) & ~table.left_out]
    commonest = chosen[~chosen.correct].drop_duplicates("item").set_index("item").reindex(table.index)
    wrong = (table.students * table.error_rate).round().astype(int)
    rows = table[["title", "students", "error_rate"]].assign(
        label=_labels(store),
        wrong=wrong,
        wrong_answer=commonest.option.fillna(""),
        chosen_by=commonest.students.fillna(0).astype(int),
        suspect=table["flags"].map(lambda flags: bool(set(flags) - {TELLS_NOTHING})).astype(bool),
    )
    # Two more students in the divisor keep a question that one student met, and missed, from coming first.
    return rows.iloc[np.argsort(-(wrong / (table.students + 2)).to_numpy(), kind="stable")]


@cached
def _labels(store: Store) -> pd.Series:
    table = items.load(store)
    names = table.problem.where(~table.problem.duplicated(keep=False), table.problem + " " + table.step)
    numbered = {
        item: f"{quiz.id}, question {number}"
        for quiz in quizzes.load(store)
        for number, item in enumerate(quiz.items, 1)
    }
    return pd.Series([numbered.get(item, name) for item, name in names.items()], table.index, str)


@cached
def _chosen(store: Store) -> pd.DataFrame:
    """`item`, `option`, `correct` and its number of `students` at first attempts, the most chosen first."""
    answers = quizzes.answers(store)
    first = answers[answers.attempt == 1].groupby(["item", "option", "correct"], observed=True)
    counts = first.size().sort_values(ascending=False, kind="stable").reset_index(name="students")
    return counts.astype({"option": str, "correct": bool})


@cached
def _statistics(store: Store) -> ItemStatistics:
    answers = responses.load(store, whole=True)
    return item_statistics(answers, ~np.isin(np.arange(answers.n_items), left_out.load(store)))


@cached
def _choices(store: Store) -> Choices | None:
    chosen = responses.chosen_options(store)
    if chosen is None:
        return None
    option, texts, share = chosen
    known = option >= 0
    return Choices(option, texts, np.bincount(option[known], share[known], len(texts)) == 0)


@cached
def _flags(store: Store) -> dict[int, list[Flag]]:
    asked, n_options = questions.load(store), np.zeros(responses.n_items(store), int)
    for item, question in questions.links(store).items():
        n_options[item] = options_to_pick_from(asked.get(question))
    doubts = {item: why for item, why in doubted_keys.by_item(store).items() if item in items.steps(store)}
    return find_suspects(_statistics(store), n_options, _choices(store), doubts)


@cached
def _table(store: Store) -> pd.DataFrame:
    table, statistics, flags = items.load(store), _statistics(store), _flags(store)
    ids = table.index.to_numpy()
    return table[["problem", "step"]].assign(
        title=item_titles(store).title,
        students=statistics.students[ids],
        error_rate=statistics.error_rate[ids],
        discrimination=statistics.discrimination[ids],
        flags=pd.Series([[flag.name for flag in flags.get(item, ())] for item in ids], ids, object),
        evidence=pd.Series([[flag.evidence for flag in flags.get(item, ())] for item in ids], ids, object),
        left_out=np.isin(ids, left_out.load(store)),
    )
