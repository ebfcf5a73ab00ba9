"""DKT and SAKT in torch. Both read a student's rows a piece at a time, so memory does not grow with length.

They share their input and output layers, and differ in how they sum up the past.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kcdash.learners.history import History

WIDTH = 32  # of embeddings and states; wider networks were slower and no better on validation students
DROPOUT = 0.15
EMBEDDING_SPREAD = 0.4
HEADS = 4
LOOK_BACK = 100  # rows before its piece that SAKT attends to

Memory = tuple[Tensor, ...] | None


class Pieces(NamedTuple):
    """Consecutive rows of several students, a line for each student."""

    places: Tensor  # row numbers, which may run past the student's last
    first: Tensor  # the student's first row, as a column
    end: Tensor  # one past their last

    @property
    def real(self) -> Tensor:
        return self.places < self.end

    @property
    def rows(self) -> Tensor:
        """Padded with the student's own rows."""
        return self.places.clamp(self.first, self.end - 1)


class Tracer(nn.Module, ABC):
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
                spread = EMBEDDING_SPREAD if isinstance(layer, nn.Embedding) else weights.shape[-1] ** -0.5
                nn.init.normal_(weights, std=spread if weights.dim() > 1 else 0, generator=self.generator)
        self.item_logits = nn.Parameter(item_logits)

    @abstractmethod
    def build_core(self) -> nn.Module: ...

    @abstractmethod
    def recall(self, pieces: Pieces, query: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """For each row, a summary of the student's answers that were known before it."""

    def forward(self, pieces: Pieces, memory: Memory) -> tuple[Tensor, Memory]:
        """The logits of the pieces' rows, and what to hand in with the next pieces."""
        query = self.question(pieces.rows)
        past, memory = self.recall(pieces, query, memory)
        hidden = self.hidden(torch.cat([self.drop(past), query], -1)).relu()
        return self.output(self.drop(hidden)).squeeze(-1) + self.item_logits[self.item[pieces.rows]], memory

    def question(self, rows: Tensor) -> Tensor:
        return self.drop(self.items(self.item[rows]) + self.skills(self.skill[rows]))

    def interaction(self, rows: Tensor, question: Tensor) -> Tensor:
        """The question in one half of the vector if it was answered right, and in the other if not."""
        correct = self.correct[rows, None]
        return torch.cat([question * correct, question * (1 - correct)], -1)

    def drop(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        return values * ((torch.rand(values.shape, generator=self.generator) > DROPOUT) / (1 - DROPOUT))


class DKT(Tracer):
    """An LSTM whose state carries over from piece to piece, though gradients do not."""

    def build_core(self) -> nn.Module:
        return nn.LSTM(2 * WIDTH, WIDTH, batch_first=True)

    def recall(self, pieces: Pieces, query: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        start = pieces.places[:, :1]
        carried = memory or 3 * (torch.zeros(len(start), WIDTH),)
        recalled, hidden, cell = (part.detach() * (start > pieces.first) for part in carried)
        states, (last_hidden, last_cell) = self.core(
            self.interaction(pieces.rows, query), (hidden[None], cell[None])
        )
        # A submission that began in an earlier piece still knows only what was recalled for it there.
        states = torch.cat([recalled[:, None], hidden[:, None], states], 1)
        past = states.take_along_dim((self.known_until[pieces.rows] - start + 1).clamp(min=0)[..., None], 1)
        return past, (past[:, -1], last_hidden[0], last_cell[0])


class SAKT(Tracer):
    """One layer of attention from the question to recent answers."""

    def build_core(self) -> nn.Module:
        self.queries = nn.Linear(WIDTH, WIDTH)
        return nn.Linear(2 * WIDTH, 2 * WIDTH)

    def recall(self, pieces: Pieces, query: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        places = pieces.places[:, :1] + torch.arange(-LOOK_BACK, pieces.places.shape[1])
        rows = pieces._replace(places=places).rows
        keys, values = self.core(self.interaction(rows, self.question(rows))).chunk(2, -1)
        age = self.known_until[pieces.rows][:, :, None] - places[:, None, :]
        known = (age > 0) & (places >= pieces.first)[:, None, :]
        # Each head's attention fades with age at its own pace. A row with no past gets zeros.
        pace = 4.0 ** -torch.arange(1, HEADS + 1)[:, None, None]
        fading = torch.where(known, -age, -torch.inf)[:, None] * pace
        heads = [
            part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (self.queries(query), keys, values)
        ]
        past = nn.functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], fading)
        return past.transpose(1, 2).flatten(2), None


NETWORKS: dict[str, type[Tracer]] = {"dkt": DKT, "sakt": SAKT}
