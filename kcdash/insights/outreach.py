"""What one student should do next, and a draft message that says so. No language model sees it."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd

from kcdash.insights.kc_advice import MOST_SHOWN
from kcdash.insights.standing import Standing
from kcdash.words import count, listed, shorten

MISSED_NAMED = 2  # questions of each KC, to keep a message short


class Need(NamedTuple):
    """A KC that a student is behind on."""

    kc: str
    right: int
    answers: int
    missed: list[int]  # items whose last answer was wrong, the easiest for the class first
    start_with: list[int]  # those of them that the message names


@dataclass(frozen=True)
class HelpPlan:
    missed_quizzes: list[str]
    blanks: dict[str, int]  # by quiz
    needs: list[Need]
    practice: list[int]  # items
    message: str  # empty if the student needs none


def help_plan(standing: Standing, student: int, questions: pd.DataFrame) -> HelpPlan:
    """`student` is a number in the roll, and `questions` is `questions.missed`."""
    work, log = standing.work, standing.responses
    missed_quizzes = [work.units[unit].name for unit in np.flatnonzero(work.missed[student])]
    blanks = {
        work.units[unit].name: int(work.blanks[student, unit])
        for unit in np.flatnonzero(work.blanks[student])
    }
    rows = slice(*log.student.searchsorted(np.array([student, student + 1], log.student.dtype)))
    was_right = dict(zip(log.item[rows].tolist(), log.correct[rows].tolist(), strict=True))
    # Nobody is sent to a question whose key may be wrong, or shown a quiz that they may yet make up.
    in_missed_quiz = np.isin(work.unit_of_item[questions.index], np.flatnonzero(work.missed[student]))
    easiest_first = questions.index.to_numpy()[~questions.suspect.to_numpy() & ~in_missed_quiz][::-1]

    needs, named, on_these_kcs = [], set(), []
    for kc, right, answers in standing.needs.get(student, ()):
        own = easiest_first[np.isin(easiest_first, standing.items[kc])].tolist()
        missed = [item for item in own if was_right.get(item) == 0]
        first = [item for item in missed if item not in named][:MISSED_NAMED]
        needs.append(Need(standing.model.kcs[kc].name, right, answers, missed, first))
        named.update(first)
        on_these_kcs.append(own)
    # Questions that are new to the student, then more that they missed, then those that they got right.
    in_turn = dict.fromkeys(chain.from_iterable(zip_longest(*on_these_kcs)))
    others = [item for item in in_turn if item is not None and item not in named]
    practice = sorted(others, key=lambda item: was_right.get(item, -1))[:MOST_SHOWN]
    paragraphs = [*_about_missing_work(missed_quizzes, blanks), *_about_needs(needs, practice, questions)]
    return HelpPlan(missed_quizzes, blanks, needs, practice, _letter(work.roll["name"][student], paragraphs))


def _about_missing_work(missed_quizzes: list[str], blanks: dict[str, int]) -> list[str]:
    sentences = [f"I have no answers from you for {listed(missed_quizzes)}."] if missed_quizzes else []
    if blanks:
        places = [f"{count(number, 'question')} blank in {quiz}" for quiz, number in blanks.items()]
        sentences.append(f"You left {listed(places)}.")
    offer = "If something got in the way, please tell me, and we can work out how you can catch up."
    return [" ".join([*sentences, offer])] if sentences else []


def _about_needs(needs: list[Need], practice: list[int], questions: pd.DataFrame) -> list[str]:
    labels, titles = questions.label, questions.title

    def lines(items: list[int]) -> str:
        names = ((labels.at[item], shorten(titles.at[item], 100)) for item in items)
        return "".join(
            f"\n- {label}" + ("" if title.startswith(label) else f": {title}") for label, title in names
        )

    if not needs:
        return []
    what = "this topic is" if len(needs) == 1 else "these topics are"
    return [
        f"Your answers suggest that {what} worth another look.",
        *(
            f"{need.kc} ({need.right} of {need.answers} right)"
            + (f". Start by going over:{lines(need.start_with)}" if need.start_with else "")
            for need in needs
        ),
        *([f"Then try these for practice:{lines(practice)}"] if practice else []),
        "I am glad to go through any of it with you. Just reply to this message.",
    ]


def _letter(name: str, paragraphs: list[str]) -> str:
    given_first = " ".join(part.strip() for part in reversed(name.split(",", 1)))
    return "\n\n".join([f"Hello {given_first}," if name else "Hello,", *paragraphs]) if paragraphs else ""
