import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from kcdash.cli import kcdash
from kcdash.evaluation.learner_list import LEARNERS
from kcdash.locations import SAMPLE_FOLDER

ROOT = Path(__file__).parents[2]
PAGES = sorted((ROOT / "docs").glob("*.md"))
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples_by_page():
    """Those of today's manual, and those of 0.1.0's pages where they differ."""
    today = {page.name: EXAMPLE.findall(page.read_text(encoding="utf-8")) for page in PAGES}
    released = Path(__file__).with_name("examples_0.1.0.md").read_text(encoding="utf-8").split("\n## ")[1:]
    earlier = {f"0.1.0/{section.split()[0]}": EXAMPLE.findall(section) for section in released}
    changed = {name: examples for name, examples in earlier.items() if examples not in today.values()}
    return [pytest.param(examples, id=name) for name, examples in (today | changed).items() if examples]


@pytest.mark.parametrize("examples", examples_by_page())
def test_the_examples_run(examples, sample, tmp_path, monkeypatch):
    monkeypatch.chdir(sample.path.parent)
    shutil.copytree(SAMPLE_FOLDER, "sample")
    names = {}
    for language, code in examples:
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
