import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from kcdash.evaluation.learner_list import LEARNERS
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
    assert records["item-rate"] in scores.compare(["Planted"], ["item-rate"])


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


def test_every_imported_library_is_a_declared_dependency():
    """The tests of installs borrow this environment's libraries, so they would not miss one."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = {dependency.split(">=")[0] for dependency in project["dependencies"]}
    imported = {
        (node.module if isinstance(node, ast.ImportFrom) else alias.name).split(".")[0]
        for pattern in ("app.py", "pages/*.py", "kcdash/**/*.py")
        for path in ROOT.glob(pattern)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    providers = packages_distributions()
    undeclared = [
        module
        for module in imported - sys.stdlib_module_names - {"kcdash"}
        if not declared & {name.lower().replace("_", "-") for name in providers.get(module, [])}
    ]
    assert undeclared == []
