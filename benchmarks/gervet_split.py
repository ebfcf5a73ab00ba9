"""The train and test students of Statics 2011, as the benchmark of Gervet et al. (2020) split them."""

import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.history import Mask


def read_split(path: Path) -> tuple[Responses, Tagging, Mask]:
    """The responses, their KCs and the training rows of any zip in the benchmark's layout."""
    with zipfile.ZipFile(path) as archive:
        parts = [
            pd.read_csv(archive.open(f"preprocessed_data_{part}.csv"), sep="\t").assign(train=part == "train")
            for part in ("train", "test")
        ]
        q_matrix = sparse.load_npz(archive.open("q_mat.npz")).tocsr()
    table = pd.concat(parts).sort_values("user_id", kind="stable")
    student, item = table.user_id.to_numpy(np.int32), table.item_id.to_numpy(np.int32)
    time = table.timestamp.to_numpy(np.float64) if table.timestamp.any() else None
    responses = Responses(
        student, item, table.correct.to_numpy(np.int8), student.max() + 1, q_matrix.shape[0], time=time
    )
    kcs = [q_matrix.indices[low:high] for low, high in pairwise(q_matrix.indptr)]
    return responses, Tagging.from_sets(item, kcs), table.train.to_numpy()
