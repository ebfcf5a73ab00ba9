import zipfile

import numpy as np
import pytest
from scipy import sparse

from benchmarks.gervet_split import read_split
from benchmarks.tracing import held_out_auc
from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.evaluation import tracing
from kcdash.evaluation.learner_list import find_learner
from kcdash.exporting import kt_benchmark
from tests.support.tracing import random_course, stored_out_of_order

RESPONSES = Responses(
    student=np.array([0, 0, 0, 1, 2, 2], np.int32),
    item=np.array([3, 0, 1, 1, 4, 0], np.int32),
    correct=np.array([1, 0, 1, 1, 0, 1], np.int8),
    n_students=3,
    n_items=5,
    attempt_order=np.array([1, 0, 2, 3, 4, 5], np.int32),
    time=np.array([1060, 1000, 1090, 500, 1200, 1230], float),
)


def test_a_course_worked_by_hand(tmp_path):
    tagging = Tagging.from_sets(RESPONSES.item, [[7, 9], [], [], [9], [9, 7]])
    kt_benchmark.write(RESPONSES, tagging, tmp_path / "kt.zip")
    with zipfile.ZipFile(tmp_path / "kt.zip") as archive:
        whole, train, test = (
            archive.read(f"preprocessed_data{part}.csv").decode().splitlines()
            for part in ("", "_train", "_test")
        )
        assert sparse.load_npz(archive.open("q_mat.npz")).toarray().tolist() == [[1, 1], [0, 1], [1, 1]]
    assert [line.split("\t") for line in whole] == [
        ["user_id", "item_id", "timestamp", "correct", "skill_id"],
        ["0", "0", "0", "0", "0"],
        ["0", "1", "60", "1", "1"],
        ["1", "2", "200", "0", "0"],
        ["1", "0", "230", "1", "0"],
    ]
    assert sorted([train, test]) == [whole[:3], whole[:1] + whole[3:]]


def test_the_export_scores_as_the_course_does(tmp_path):
    responses, tagging = stored_out_of_order(*random_course())
    kt_benchmark.write(responses, tagging, tmp_path / "kt.zip")
    method = vars(find_learner("das3h").score)
    own = tracing.score(responses, tagging, np.arange(responses.n_items), **method, rows=tagging.covered)
    assert held_out_auc("das3h", *read_split(tmp_path / "kt.zip")) == pytest.approx(own["auc"])


def test_a_model_without_responses_is_refused(course, tmp_path):
    (tmp_path / "questions.csv").write_text("Problem Name,Question\nq0,What is a mean?\n")
    course.import_files([tmp_path / "questions.csv"])
    course.add_model(KCModel.from_labels("Mine", {0: ["Means"]}))
    with pytest.raises(KcdashError, match="this course has none"):
        course.exports.write("Mine", "kt-benchmark", tmp_path / "kt.zip")
    assert not (tmp_path / "kt.zip").exists()
