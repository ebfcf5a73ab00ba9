"""Simulated multiple-choice answers, to sound questions and to one with a wrong key."""

from dataclasses import replace

import numpy as np

from kcdash.insights.suspects import Choices

OPTIONS = 4


def picks(responses, *, seed=0):
    """An option for each response. Those who were right know that it is option 0, and the others guess."""
    guesses = np.random.default_rng([seed, OPTIONS]).integers(OPTIONS, size=len(responses))
    return np.where(responses.correct, 0, guesses)


def multiple_choice(responses, *, miskeyed=None, seed=0):
    """The responses as picks among four options, and their `Choices`. A miskeyed item's key is option 1."""
    picked, keys = picks(responses, seed=seed), (np.arange(responses.n_items) == miskeyed).astype(int)
    marked = replace(responses, correct=(picked == keys[responses.item]).astype(np.int8))
    choices = Choices(
        (responses.item * OPTIONS + picked).astype(np.int32),
        list("ABCD") * responses.n_items,
        (np.arange(OPTIONS) != keys[:, None]).ravel(),
    )
    return marked, choices


def miskey(responses, item, *, seed=0):
    """Only that item's outcomes change: those who knew are marked wrong, and a guess is right 1 time in 4."""
    right = np.where(responses.item == item, picks(responses, seed=seed) == 1, responses.correct)
    return replace(responses, correct=right.astype(np.int8))
