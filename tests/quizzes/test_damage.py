"""Damaged quiz files load or fail with one of our own messages. KCDASH_FUZZ_RUNS makes it a long run."""

import random
import zipfile
from contextlib import suppress

import pytest

from kcdash import KcdashError
from kcdash.importing.formats.quizzes import results, sheet
from kcdash.importing.formats.reading import read_files
from tests.datashop.test_fuzz import RUNS, damaged
from tests.support import platforms
from tests.support.content import picture, table

WIDE = [
    ["Email", "Timestamp", "1: A (2 pts)", "Why?", "Why? [Score]"],
    ["a@b", "2026/02/13 3:24:00 PM EST", 1, "x", "1 / 2"],
]
LONG = [
    ["Username", "Attempt #", "Quiz", "Q Text", "Answer", "Answer Match", "Score", "Out Of", "Date", "Skill"],
    *([f"s{n // 2}", 1, "A", "Why?", n % 2, "Checked", 1, 2, "2026-02-13", "k"] for n in range(4)),
]


@pytest.fixture(scope="module")
def uploads(tmp_path_factory):
    """The bytes of each upload's files."""
    folder = tmp_path_factory.mktemp("quizzes")
    (paper,) = platforms.simulated_papers(1, questions=2, students=3)
    paper.questions[0].picture = picture()
    grades, responses = (path.read_bytes() for path in platforms.moodle_files(folder, paper))
    with zipfile.ZipFile(platforms.qti_package(folder, [paper])) as package:
        qti = package.read("q0/q0.xml")
    return {
        "canvas": [platforms.canvas_file(folder, paper).read_bytes()],
        "grades": [grades, responses],
        "responses": [responses],
        "both": [responses, grades],
        "blackboard": [platforms.blackboard_file(folder, paper).read_text("utf-16").encode()],
        "wide": [table(*WIDE)],
        "long": [table(*LONG)],
        "qti": [qti],
        "bank": [platforms.moodle_bank(folder, [paper]).read_bytes()],
    }


@pytest.mark.parametrize(
    "kind", ["canvas", "grades", "responses", "both", "blackboard", "wide", "long", "qti", "bank"]
)
def test_only_our_own_errors_escape(uploads, tmp_path, kind):
    first, *others = uploads[kind]
    paths = [tmp_path / str(number) for number in range(len(uploads[kind]))]
    for seed in range(RUNS):
        for path, data in zip(paths, [damaged(first, random.Random(seed)), *others], strict=True):
            path.write_bytes(data)
        with suppress(KcdashError):
            for contents in read_files(paths, columns={} if seed % 4 else None):
                for quiz in contents.quizzes:
                    share = quiz.marks["share"].to_numpy()
                    assert ((share >= 0) & (share <= 1)).all()
                    assert set(quiz.marks["question"].to_pylist()) == set(range(len(quiz.questions)))


@pytest.mark.parametrize(
    ("module", "limit"),
    [(sheet, "MAX_RESULTS_MB"), (sheet, "MAX_COLUMNS"), (sheet, "MAX_CELLS"), (results, "MAX_QUESTIONS")],
)
def test_input_past_a_limit_is_refused(uploads, tmp_path, monkeypatch, module, limit):
    (tmp_path / "quiz.csv").write_bytes(uploads["canvas"][0])
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(KcdashError, match="the limit of 0"):
        read_files([tmp_path / "quiz.csv"])
