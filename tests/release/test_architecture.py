import ast
from pathlib import Path

import pytest

from kcdash.evaluation.learners import LEARNERS
from tests.support.toy_learner import LEARNER

ROOT = Path(__file__).parents[2]


@pytest.fixture
def toy_learner():
    LEARNERS.append(LEARNER)
    yield
    LEARNERS.remove(LEARNER)


def test_a_learner_is_one_file_and_one_line(build, toy_learner):
    scores = build.with_students().scores
    records = {record["learner"]: record for record in scores.compare(["Planted"], ["irt", "item-rate"])}
    assert records["item-rate"]["auc"] == pytest.approx(records["irt"]["auc"], abs=0.01)
    assert records["item-rate"] in scores.stored(["Planted"])


def test_pages_and_commands_never_touch_the_store():
    """import-linter sees neither `course.store` nor the scripts outside the package."""
    patterns = ("app.py", "pages/*.py", "kcdash/library.py", "kcdash/ui/**/*.py", "kcdash/cli/*.py")
    touching = [
        f"{path.name}:{node.lineno}"
        for pattern in patterns
        for path in ROOT.glob(pattern)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if (isinstance(node, ast.Attribute) and node.attr == "store")
        or (isinstance(node, ast.ImportFrom) and node.module.startswith("kcdash.store"))
    ]
    assert touching == []
