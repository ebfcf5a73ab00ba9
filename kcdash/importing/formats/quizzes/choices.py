"""Telling the options that students chose from answers that they wrote. Files of results do not say which."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.quiz import QuizQuestion
from kcdash.importing.formats.quizzes.marks import answer_parts

LONGEST_OPTION = 300
LONGEST_PHRASE = 150
USUAL_WRONG_OPTIONS = 4
SHARED = 0.75  # of the answers to a closed choice, at least this share were also given by someone else
MOST_OPTIONS = 32  # five boxes can be ticked in as many ways


def with_choices(
    question: QuizQuestion,
    texts: Sequence[str],
    answers: NDArray[np.int32],
    students: NDArray[np.int32],
    full_marks: NDArray[np.bool_],
) -> tuple[QuizQuestion, NDArray[np.int32]]:
    """The question with its `chosen`, and each response's place among those, or -1.

    The arrays have a value for each response to the question. `answers` indexes `texts`, where 0 is none.
    An answer is an option if the file lists it as one, or calls the question a choice. Otherwise it takes a
    question that is plainly closed, and several students who gave that answer word for word.
    """
    pairs = np.unique(answers.astype(np.int64) << 32 | students)
    givers = Counter((pairs >> 32).tolist())
    del givers[0]
    if question.options:
        options = {code: text for code in givers if (text := _as_listed(texts[code], question.options))}
    elif question.is_choice is not None:
        options = {code: texts[code] for code in givers if question.is_choice}
    else:
        options = {code: texts[code] for code in givers if givers[code] > 1 and _is_short(texts[code])}
        shared = sum(givers[code] for code in options) >= SHARED * givers.total()
        # Where any answer earns the points, as in a survey, students wrote what they liked.
        few_right = len(options.keys() & set(answers[full_marks].tolist())) <= max(len(options) / 2, 1)
        if len(options) > MOST_OPTIONS or not shared or not few_right:
            options = {}
    places = np.full(len(answers), -1, np.int32)
    chosen = tuple(sorted(set(options.values())))
    for code, text in options.items():
        places[answers == code] = bisect_left(chosen, text)
    right = [text for place, text in enumerate(chosen) if full_marks[places == place].all()]
    answer = question.answer or (right[0] if len(right) == 1 else "")
    return replace(question, chosen=chosen, answer=answer), places


def are_written(question: QuizQuestion, texts: Sequence[str], answers: NDArray[np.int32]) -> bool:
    """Whether the answers are plainly no options: a few short ones might be, though each was given once."""
    given = [texts[code] for code in np.unique(answers[answers > 0])]
    is_prose = any(len(text) > LONGEST_PHRASE or "\n" in text for text in given)
    is_varied = is_prose or len(given) > USUAL_WRONG_OPTIONS
    return (is_varied and not question.chosen) if question.is_choice is None else not question.is_choice


def _as_listed(answer: str, options: Sequence[str]) -> str:
    """The options that make up the answer, in their listed order. Empty if anything else is in it."""
    parts = answer_parts(answer)
    found = {option: its for option in options if (its := answer_parts(option)) <= parts}
    whole = [option for option, its in found.items() if its == parts]
    return "; ".join(whole[:1] or found) if frozenset().union(*found.values()) == parts else ""


def _is_short(text: str) -> bool:
    return len(text) <= LONGEST_OPTION and "\n" not in text
