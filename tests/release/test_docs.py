import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from kcdash.cli import kcdash
from kcdash.evaluation.learners import LEARNERS
from kcdash.locations import SAMPLE_FOLDER

ROOT = Path(__file__).parents[2]
PAGES = sorted((ROOT / "docs").glob("*.md"))
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(page, sample, tmp_path, monkeypatch):
    monkeypatch.chdir(sample.path.parent)
    shutil.copytree(SAMPLE_FOLDER, "sample")
    names = {}
    for language, code in EXAMPLE.findall(page.read_text()):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if not line.startswith("kcdash "):
                subprocess.run(line, shell=True, check=True)
            else:
                words = shlex.split(line, comments=True)
                expanded = [
                    str(path)
                    for word in words[1:]
                    for path in (sorted(Path().glob(word)) if "*" in word else [word])
                ]
                result = CliRunner().invoke(kcdash, expanded, catch_exceptions=False)
                assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.mark.parametrize("name", kcdash.commands)
def test_every_command_and_option_is_documented(name):
    rows = (ROOT / "docs" / "command-line.md").read_text().splitlines()
    [row] = [row for row in rows if row.startswith(f"| `kcdash {name} ")]
    for option in kcdash.commands[name].params:
        if option.opts[0].startswith("-"):
            assert any(re.search(rf"(?<![\w-]){spelling}\b", row) for spelling in option.opts), option.opts


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.name)
def test_every_learner_is_documented(learner):
    assert any(f"| `{learner.name}`" in page.read_text() for page in PAGES)
