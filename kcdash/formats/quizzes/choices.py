"""Telling the options that students chose from answers that they wrote. Files of results do not say which."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.quiz import QuizQuestion
from kcdash.formats.quizzes.marks import answer_parts

LONGEST_OPTION = 300
LONGEST_PHRASE = 150
USUAL_WRONG_OPTIONS = 4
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
    An answer is an option if the file lists it as one. Without a list, it is one if several students gave it
    word for word, and most answers to the question are like that.
    """
    pairs = np.unique(answers.astype(np.int64) << 32 | students)
    givers = Counter((pairs >> 32).tolist())
    del givers[0]
    if question.options:
        listed = frozenset().union(*map(answer_parts, question.options))
        options = [code for code in givers if answer_parts(texts[code]) <= listed]
    else:
        options = [code for code, number in givers.items() if number > 1 and _is_short(texts[code])]
        if len(options) > MOST_OPTIONS or 2 * sum(givers[code] for code in options) <= givers.total():
            options = []
    places = np.full(len(answers), -1, np.int32)
    options.sort(key=texts.__getitem__)
    for place, code in enumerate(options):
        places[answers == code] = place
    chosen = tuple(texts[code] for code in options)
    right = [text for place, text in enumerate(chosen) if full_marks[places == place].all()]
    answer = question.answer or (right[0] if len(right) == 1 else "")
    return replace(question, chosen=chosen, answer=answer), places


def are_written(question: QuizQuestion, texts: Sequence[str], answers: NDArray[np.int32]) -> bool:
    """Whether the answers are plainly no options: a few short ones might be, though each was given once."""
    given = [texts[code] for code in np.unique(answers[answers > 0])]
    is_prose = any(len(text) > LONGEST_PHRASE or "\n" in text for text in given)
    return not question.chosen and (is_prose or len(given) > USUAL_WRONG_OPTIONS)


def _is_short(text: str) -> bool:
    return len(text) <= LONGEST_OPTION and "\n" not in text
