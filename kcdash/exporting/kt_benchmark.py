"""The layout of the knowledge-tracing benchmark of Gervet et al. (2020), learner-performance-prediction."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.history import History


def write(
    responses: Responses, tagging: Tagging, path: Path, student_order: NDArray[np.intp] | None = None
) -> None:
    """A zip of the responses that have a KC, with the test students that kcdash's own tracing holds out.

    `student_order` gives each student's place in the file, from which their `user_id` follows.
    """
    from scipy import sparse

    history = History.of(responses, tagging)
    history = history.only(tagging.covered.take(history.source_row))
    student = history.student if student_order is None else student_order[history.student]
    user, item, skill = (
        np.unique(ids, return_inverse=True)[1] for ids in (student, history.item, history.skill)
    )
    seconds = (history.time - history.time.min()).astype(np.int64)
    table = pd.DataFrame(
        {
            "user_id": user,
            "item_id": item,
            "timestamp": seconds,
            "correct": history.correct,
            "skill_id": skill,
        }
    )
    test = history.hold_out_students(np.ones(len(history), bool), seed=0)

    q_matrix = sparse.lil_matrix((item.max() + 1, tagging.n_kcs))
    for item_id, joint_skill in (
        pd.DataFrame({"item": item, "skill": history.skill}).drop_duplicates().to_numpy()
    ):
        q_matrix[item_id, list(history.kcs_of_skill[joint_skill])] = 1
    matrix_file = io.BytesIO()
    sparse.save_npz(matrix_file, q_matrix.tocsr())

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("q_mat.npz", matrix_file.getvalue())
        for suffix, part in (("", table), ("_train", table[~test]), ("_test", table[test])):
            with archive.open(f"preprocessed_data{suffix}.csv", "w") as file:
                part.sort_values("user_id", kind="stable").to_csv(
                    file, sep="\t", index=False, lineterminator="\n"
                )
