"""DKT and SAKT in torch, stopped early on validation students.

Both read a student's rows in chunks, so memory does not grow with length. They share their input and output
layers, and differ in how they summarise earlier answers.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from itertools import chain, count
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from kcdash.errors import KcdashError
from kcdash.evaluation.learners.history import History, Mask
from kcdash.progress import Progress, silent

WIDTH = 32  # of embeddings and states; wider networks were slower and no better on validation students
DROPOUT = 0.15
EMBEDDING_STD = 0.4
HEADS = 4
LOOK_BACK = 100  # rows before its chunk that SAKT attends to

Memory = tuple[Tensor, ...] | None

BATCH_SIZE, CHUNK_LENGTH = 32, 50  # a step reads this many students, and this many rows of each
LEARNING_RATE, WEIGHT_DECAY = 0.01, 0.3
AVERAGED_STEPS = 100
FEWEST_STEPS, MOST_STEPS = 20, 400  # in a round, which is otherwise one pass over the training rows
MOST_ROUNDS, PATIENCE, MIN_DELTA = 30, 3, 1e-4
PRIOR_ANSWERS = 5  # pull a rarely answered item's starting difficulty towards the course's


class Chunks(NamedTuple):
    """A batch of consecutive rows of the history, one student to each line."""

    places: Tensor  # (batch, length) row indices, which may run past the student's last
    first: Tensor  # (batch, 1), the student's first row
    end: Tensor  # (batch, 1), one past their last

    @property
    def unpadded(self) -> Tensor:
        """Which places are rows of the student, (batch, length)."""
        return self.places < self.end

    @property
    def rows(self) -> Tensor:
        """Row indices, (batch, length), padded by repeating the student's first or last row."""
        return self.places.clamp(self.first, self.end - 1)


class Tracer(nn.Module, ABC):
    """Predicts a row from its item and skill, and from a summary of the student's earlier answers."""

    def __init__(self, history: History, item_logits: Tensor, seed: int) -> None:
        super().__init__()
        # Jobs run in threads, which would disturb each other's draws from torch's shared generator.
        self.generator = torch.Generator().manual_seed(seed)
        self.item, self.skill = torch.tensor(history.item), torch.tensor(history.skill)
        self.correct, self.known_until = (
            torch.tensor(history.correct).float(),
            torch.tensor(history.known_until),
        )
        self.items = nn.Embedding(history.n_items, WIDTH)
        self.skills = nn.Embedding(len(history.kcs_of_skill), WIDTH)
        self.core = self.build_core()
        self.hidden = nn.Linear(2 * WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, 1)
        for layer in self.modules():
            for weights in layer.parameters(recurse=False):
                std = EMBEDDING_STD if isinstance(layer, nn.Embedding) else weights.shape[-1] ** -0.5
                nn.init.normal_(weights, std=std if weights.dim() > 1 else 0, generator=self.generator)
        self.item_logits = nn.Parameter(item_logits)

    @abstractmethod
    def build_core(self) -> nn.Module:
        """The layer that reads earlier answers."""

    @abstractmethod
    def summarise_past(self, chunks: Chunks, query: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """Summarise the answers known before each row, as a tensor of shape (batch, length, WIDTH)."""

    def forward(self, chunks: Chunks, memory: Memory) -> tuple[Tensor, Memory]:
        """The rows' logits, (batch, length), and the memory to pass in with the next chunks."""
        query = self.question(chunks.rows)
        past, memory = self.summarise_past(chunks, query, memory)
        hidden = self.hidden(torch.cat([self.dropout(past), query], -1)).relu()
        return self.output(self.dropout(hidden)).squeeze(-1) + self.item_logits[
            self.item[chunks.rows]
        ], memory

    def question(self, rows: Tensor) -> Tensor:
        """The sum of the rows' item and skill embeddings, (batch, length, WIDTH)."""
        return self.dropout(self.items(self.item[rows]) + self.skills(self.skill[rows]))

    def interaction(self, rows: Tensor, question: Tensor) -> Tensor:
        """Encode answers as (batch, length, 2 * WIDTH): [question, 0] if right, [0, question] if wrong."""
        correct = self.correct[rows, None]
        return torch.cat([question * correct, question * (1 - correct)], -1)

    def dropout(self, values: Tensor) -> Tensor:
        """Dropout that draws from this network's own generator."""
        if not self.training:
            return values
        return values * ((torch.rand(values.shape, generator=self.generator) > DROPOUT) / (1 - DROPOUT))


class DKT(Tracer):
    """An LSTM whose state carries over from chunk to chunk, though gradients do not."""

    def build_core(self) -> nn.Module:
        return nn.LSTM(2 * WIDTH, WIDTH, batch_first=True)

    def summarise_past(self, chunks: Chunks, query: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        start = chunks.places[:, :1]
        carried = memory or tuple(torch.zeros(3, len(start), WIDTH))
        same_student = start > chunks.first
        carried_past, hidden, cell = (torch.where(same_student, part.detach(), 0) for part in carried)
        states, (last_hidden, last_cell) = self.core(
            self.interaction(chunks.rows, query), (hidden[None], cell[None])
        )
        # A submission that began in an earlier chunk still knows only the summary that it had there.
        states = torch.cat([carried_past[:, None], hidden[:, None], states], 1)
        past = states.take_along_dim((self.known_until[chunks.rows] - start + 1).clamp(min=0)[..., None], 1)
        return past, (past[:, -1], last_hidden[0], last_cell[0])


class SAKT(Tracer):
    """One layer of attention from the question to recent answers."""

    def build_core(self) -> nn.Module:
        self.queries = nn.Linear(WIDTH, WIDTH)
        return nn.Linear(2 * WIDTH, 2 * WIDTH)

    def summarise_past(self, chunks: Chunks, query: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        places = chunks.places[:, :1] + torch.arange(-LOOK_BACK, chunks.places.shape[1])
        rows = chunks._replace(places=places).rows
        keys, values = self.core(self.interaction(rows, self.question(rows))).chunk(2, -1)
        age = self.known_until[chunks.rows][:, :, None] - places[:, None, :]
        known = (age > 0) & (places >= chunks.first)[:, None, :]
        # Each head's attention fades with age at its own rate. A row with no past gets zeros.
        decay = 4.0 ** -torch.arange(1, HEADS + 1)[:, None, None]
        attention_bias = torch.where(known, -age, -torch.inf)[:, None] * decay
        heads = [
            part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (self.queries(query), keys, values)
        ]
        past = nn.functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], attention_bias)
        return past.transpose(1, 2).flatten(2), None


NETWORKS: dict[str, type[Tracer]] = {"dkt": DKT, "sakt": SAKT}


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
