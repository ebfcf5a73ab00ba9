"""Training for DKT and SAKT, stopped early on validation students."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from itertools import chain, count

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from kcdash.errors import KcdashError
from kcdash.evaluation.learners.history import History, Mask
from kcdash.evaluation.learners.neural.networks import Chunks, Tracer
from kcdash.progress import Progress, silent

BATCH_SIZE, CHUNK_LENGTH = 32, 50  # a step reads this many students, and this many rows of each
LEARNING_RATE, WEIGHT_DECAY = 0.01, 0.3
AVERAGED_STEPS = 100
FEWEST_STEPS, MOST_STEPS = 20, 400  # in a round, which is otherwise one pass over the training rows
MOST_ROUNDS, PATIENCE, MIN_DELTA = 30, 3, 1e-4
PRIOR_ANSWERS = 5  # pull a rarely answered item's starting difficulty towards the course's


def predict(
    history: History, kind: type[Tracer], train: Mask, *, seed: int = 0, progress: Progress = silent
) -> NDArray[np.float64]:
    """Fit on the rows where `train` is true. Gives each row's probability of a right answer, (n_rows,).

    A fifth of the training students decide when to stop.
    """
    validation = history.hold_out_students(train, seed)
    train = train & ~validation
    if not train.any():
        raise KcdashError(
            "DKT and SAKT need three students at least: to learn from, to stop on and to test on."
        )
    training = _train(kind(history, _item_logits(history, train), seed), history, train, seed)
    steps = int(np.clip(train.sum() // (BATCH_SIZE * CHUNK_LENGTH), FEWEST_STEPS, MOST_STEPS))
    validation_mask, best_loss, best_round = torch.tensor(validation), np.inf, 0
    for number in range(MOST_ROUNDS):
        # Nobody knows when training will stop; ten rounds are usual.
        report = partial(progress, 1 - 0.85**number, f"Training, round {number + 1}")
        for _ in range(steps):
            report()
            network = next(training)
        loss = log_loss(
            _logits(network, history, validation, report)[validation_mask], network.correct[validation_mask]
        ).item()
        if loss < best_loss - MIN_DELTA:
            best_loss, best_round, best_weights = loss, number, deepcopy(network.state_dict())
        elif number - best_round == PATIENCE:
            break
    network.load_state_dict(best_weights)
    return _logits(network, history, np.ones(len(history), bool), report).double().sigmoid().numpy()


def _item_logits(history: History, train: Mask) -> Tensor:
    """Each item's smoothed log odds of a right answer, (n_items,): the initial item biases."""
    item, correct = history.item[train], history.correct[train]
    overall = (correct.sum() + 1) / (len(correct) + 2)
    wins = np.bincount(item, correct, history.n_items) + PRIOR_ANSWERS * overall
    return torch.tensor(wins / (np.bincount(item, minlength=history.n_items) + PRIOR_ANSWERS)).logit().float()


def _train(network: Tracer, history: History, train: Mask, seed: int) -> Iterator[Tracer]:
    """Take steps for ever. After each, yield the running average of the weights, which predicts better."""
    averaged = deepcopy(network).eval().requires_grad_(False)
    groups = [
        {"params": [weights], "weight_decay": WEIGHT_DECAY if weights.dim() > 1 else 0}
        for weights in network.parameters()
    ]
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
    students, random = _students(history, train), np.random.default_rng(seed)
    train_mask, memory = torch.tensor(train), None
    for step, chunks in enumerate(
        _chunks(chain.from_iterable(random.permutation(students) for _ in count()))
    ):
        logits, memory = network(chunks, memory)
        optimiser.zero_grad()
        log_loss(logits, network.correct[chunks.rows], train_mask[chunks.rows] & chunks.unpadded).backward()
        optimiser.step()
        for mean, weights in zip(averaged.parameters(), network.parameters(), strict=True):
            mean.lerp_(weights.detach(), 1 / min(1 + step / 4, AVERAGED_STEPS))
        yield averaged


def _logits(network: Tracer, history: History, rows: Mask, report: Callable[[], None]) -> Tensor:
    """Logits of shape (n_rows,) for the students who have one of `rows`, and 0 for the others."""
    logits, memory = torch.zeros(len(history)), None
    longest_first = sorted(_students(history, rows), key=lambda span: span[0] - span[1])
    for chunks in _chunks(iter(longest_first)):
        report()
        found, memory = network(chunks, memory)
        logits[chunks.places[chunks.unpadded]] = found[chunks.unpadded]
    return logits


def _students(history: History, rows: Mask) -> NDArray[np.int64]:
    """The first row, and one past the last, of each student who has one of `rows`."""
    first = history.first_rows
    return np.column_stack([first, np.append(first[1:], len(history))])[np.logical_or.reduceat(rows, first)]


def _chunks(students: Iterator[NDArray[np.int64]]) -> Iterator[Chunks]:
    """Batches in which each line reads one student to the end and then the next, to keep padding low."""
    first = np.zeros((BATCH_SIZE, 1), np.int64)
    start, end = first + 1, first + 1
    while True:
        for line, span in zip(np.flatnonzero(start >= end), students, strict=False):
            first[line], end[line] = span
            start[line] = first[line]
        if (start >= end).all():
            return
        yield Chunks(torch.tensor(start) + torch.arange(CHUNK_LENGTH), torch.tensor(first), torch.tensor(end))
        start += CHUNK_LENGTH
