"""How soon DKT reaches its AUC, beside a plain LSTM over whole sequences."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from benchmarks.gervet_split import read_split
from benchmarks.table import Table, against, main, reference_data
from benchmarks.tracing import PUBLISHED, held_out_auc
from kcdash.learners.history import History, Mask

GOAL = PUBLISHED["dkt"] - 0.005  # the lowest AUC that rounds to the published one
GIVE_UP = 15  # times kcdash's time
BATCH = 100


class PlainDKT(nn.Module):
    def __init__(self, history: History) -> None:
        super().__init__()
        self.items, self.skills = (
            nn.Embedding(history.n_items, 100),
            nn.Embedding(len(history.kcs_of_skill), 100),
        )
        self.lstm = nn.LSTM(400, 200, batch_first=True)
        self.head = nn.Sequential(
            nn.Dropout(0.5), nn.Linear(400, 200), nn.Dropout(0.5), nn.ReLU(), nn.Linear(200, 1)
        )

    def forward(self, students: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The logits and the answers of all their rows."""
        item, skill, correct, real = pad_sequence(students, batch_first=True).unbind(-1)
        query = torch.cat([self.items(item), self.skills(skill)], -1)
        answered = torch.cat([query * correct[..., None], query * (1 - correct[..., None])], -1)
        states, _ = self.lstm(nn.functional.pad(answered[:, :-1], (0, 0, 1, 0)))
        return self.head(torch.cat([states, query], -1)[real == 1]).squeeze(-1), correct[real == 1].float()


def run() -> Table:
    responses, tagging, train = read_split(reference_data() / "statics" / "gervet_split.zip")
    torch.optim.Adam(
        nn.Linear(1, 1).parameters()
    )  # the first optimiser imports much of torch, for both sides
    start = time.perf_counter()
    our_auc = held_out_auc("dkt", responses, tagging, train)
    ours = time.perf_counter() - start

    theirs, their_auc, epochs = 0.0, 0.0, 0
    for took, found in _plain_epochs(History.of(responses, tagging), train):
        theirs, their_auc, epochs = theirs + took, max(their_auc, found), epochs + 1
        if their_auc >= GOAL or theirs > GIVE_UP * ours:
            break
    bound = "" if their_auc >= GOAL else "over "
    met = our_auc >= GOAL and theirs >= 3 * ours
    return Table(
        "DKT: time to its AUC",
        "Statics 2011, on the split of Gervet et al. (2020). kcdash is timed to the end: training, early "
        "stopping and predictions. The plain LSTM has that benchmark's settings (200 units, embeddings of "
        "100, dropout 0.5, batches of 100 whole sequences, Adam at 0.01) and the same training students. "
        f"Only its training is timed, up to the first epoch with a test AUC of {GOAL:.3f}, which rounds to "
        f"the published figure, or until it has had {GIVE_UP} times as long as kcdash.",
        ["Network", "Test AUC", "Time", "Ratio"],
        [
            [
                "kcdash",
                f"{our_auc:.4f}",
                f"{ours:.1f} s",
                f"{bound}{theirs / ours:.1f}x ({against('3x', met)})",
            ],
            [f"Plain LSTM, {epochs} epochs", f"{their_auc:.4f}", f"{theirs:.1f} s", ""],
        ],
    )


def _plain_epochs(history: History, train: Mask) -> Iterator[tuple[float, float]]:
    """Each epoch's training time and test AUC."""
    torch.manual_seed(0)
    rows = torch.tensor(
        np.column_stack([history.item, history.skill, history.correct, np.ones(len(history), int)])
    )
    sequences = rows.tensor_split(history.first_rows[1:].tolist())
    training, test = (
        [sequences[student] for student in np.flatnonzero(side[history.first_rows])]
        for side in (train & ~history.hold_out_students(train, seed=0), ~train)
    )
    network = PlainDKT(history)
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    while True:
        start = time.perf_counter()
        for batch in torch.randperm(len(training)).split(BATCH):
            optimiser.zero_grad()
            logits, correct = network.train()([training[student] for student in batch])
            nn.functional.binary_cross_entropy_with_logits(logits, correct).backward()
            optimiser.step()
        took = time.perf_counter() - start
        with torch.no_grad():
            logits, correct = network.eval()(test)
        yield took, roc_auc_score(correct.numpy(), logits.numpy())


if __name__ == "__main__":
    main(run)
