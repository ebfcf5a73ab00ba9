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
from kcdash.learners.history import History, Mask
from kcdash.learners.neural.networks import Pieces, Tracer
from kcdash.progress import Progress, silent

LANES, PIECE = 32, 50  # a step reads this many students, and this many rows of each
LEARNING_RATE, WEIGHT_DECAY = 0.01, 0.3
AVERAGED_STEPS = 100
FEWEST_STEPS, MOST_STEPS = 20, 400  # in a round, which is otherwise one pass over the training rows
MOST_ROUNDS, PATIENCE, LEAST_GAIN = 30, 3, 1e-4
PRIOR_ANSWERS = 5  # pull a rarely answered item's starting difficulty towards the course's


def predict(
    history: History, kind: type[Tracer], train: Mask, *, seed: int = 0, progress: Progress = silent
) -> NDArray[np.float64]:
    """Fit on the training rows, and give the chance of a right answer on every row."""
    validation = history.hold_out_students(train, seed)
    train = train & ~validation
    if not train.any():
        raise KcdashError(
            "DKT and SAKT need three students at least: to learn from, to stop on and to test on."
        )
    training = _train(kind(history, _item_logits(history, train), seed), history, train, seed)
    steps = int(np.clip(train.sum() // (LANES * PIECE), FEWEST_STEPS, MOST_STEPS))
    judged, least_loss, best_round = torch.tensor(validation), np.inf, 0
    for number in range(MOST_ROUNDS):
        # Nobody knows when training will stop; ten rounds are usual.
        report = partial(progress, 1 - 0.85**number, f"Training, round {number + 1}")
        for _ in range(steps):
            report()
            network = next(training)
        loss = log_loss(_logits(network, history, validation, report)[judged], network.correct[judged]).item()
        if loss < least_loss - LEAST_GAIN:
            least_loss, best_round, best_weights = loss, number, deepcopy(network.state_dict())
        elif number - best_round == PATIENCE:
            break
    network.load_state_dict(best_weights)
    return _logits(network, history, np.ones(len(history), bool), report).double().sigmoid().numpy()


def _item_logits(history: History, train: Mask) -> Tensor:
    """Starting from each item's difficulty leaves the network only the students to learn."""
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
    counted, memory = torch.tensor(train), None
    for step, pieces in enumerate(
        _pieces(chain.from_iterable(random.permutation(students) for _ in count()))
    ):
        logits, memory = network(pieces, memory)
        optimiser.zero_grad()
        log_loss(logits, network.correct[pieces.rows], counted[pieces.rows] & pieces.real).backward()
        optimiser.step()
        for mean, weights in zip(averaged.parameters(), network.parameters(), strict=True):
            mean.lerp_(weights.detach(), 1 / min(1 + step / 4, AVERAGED_STEPS))
        yield averaged


def _logits(network: Tracer, history: History, rows: Mask, report: Callable[[], None]) -> Tensor:
    """For every row of the students who have one of `rows`, and 0 elsewhere."""
    logits, memory = torch.zeros(len(history)), None
    longest_first = sorted(_students(history, rows), key=lambda span: span[0] - span[1])
    for pieces in _pieces(iter(longest_first)):
        report()
        found, memory = network(pieces, memory)
        logits[pieces.places[pieces.real]] = found[pieces.real]
    return logits


def _students(history: History, rows: Mask) -> NDArray[np.int64]:
    """The first row, and one past the last, of each student who has one of `rows`."""
    first = history.first_rows
    return np.column_stack([first, np.append(first[1:], len(history))])[np.logical_or.reduceat(rows, first)]


def _pieces(students: Iterator[NDArray[np.int64]]) -> Iterator[Pieces]:
    """Each lane reads one student to the end and then takes the next, so little of a step is padding."""
    first = np.zeros((LANES, 1), np.int64)
    start, end = first + 1, first + 1
    while True:
        for lane, span in zip(np.flatnonzero(start >= end), students, strict=False):
            first[lane], end[lane] = span
            start[lane] = first[lane]
        if (start >= end).all():
            return
        yield Pieces(torch.tensor(start) + torch.arange(PIECE), torch.tensor(first), torch.tensor(end))
        start += PIECE
