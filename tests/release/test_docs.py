import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from kcdash import Course
from kcdash.cli import kcdash
from kcdash.content.content import Content
from kcdash.evaluation.learner_list import LEARNERS
from kcdash.locations import SAMPLE_FOLDER

ROOT = Path(__file__).parents[2]
PAGES = sorted((ROOT / "docs").glob("*.md"))
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Members of `Course` that only the pages need.
FOR_THE_APP = {"default_model", "delete_file", "has_raw_kcs", "item_titles", "simulated", "watch"}


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def examples_by_page():
    """Those of today's manual, and those of 0.2.0's pages where they differ."""
    today = {page.name: EXAMPLE.findall(read(page)) for page in PAGES}
    released = read(Path(__file__).with_name("examples_0.2.0.md")).split("\n## ")[1:]
    earlier = {f"0.2.0/{section.split()[0]}": EXAMPLE.findall(section) for section in released}
    changed = {name: examples for name, examples in earlier.items() if examples not in today.values()}
    return [pytest.param(examples, id=name) for name, examples in (today | changed).items() if examples]


@pytest.mark.parametrize("examples", examples_by_page())
def test_the_examples_run(examples, sample, tmp_path, monkeypatch):
    monkeypatch.chdir(sample.path.parent)
    shutil.copytree(SAMPLE_FOLDER, "sample")
    monkeypatch.setattr(Content, "untranscribed", lambda _: 0)  # Whisper is slow, and has tests of its own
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
    page = read(ROOT / "docs" / "command-line.md")
    [row] = [row for row in page.splitlines() if row.startswith(f"| `kcdash {name} ")]
    for group, options in re.findall(r"^- (\w+ options): (.*)", page, re.MULTILINE):
        row = re.sub(group, options, row, flags=re.IGNORECASE)
    for option in kcdash.commands[name].params:
        if option.opts[0].startswith("-"):
            assert any(re.search(rf"(?<![\w-]){spelling}\b", row) for spelling in option.opts), option.opts


def test_every_member_of_course_is_documented():
    documented = set(re.findall(r"`(\w+)[(`.]", read(ROOT / "docs" / "python-api.md")))
    assert {name for name in vars(Course) if not name.startswith("_")} - documented == FOR_THE_APP


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_pages_that_code_names_exist():
    files = [file for folder in ("kcdash", "pages", "benchmarks") for file in (ROOT / folder).rglob("*.py")]
    named = {page for file in files for page in re.findall(r"\bdocs/[\w-]+\.md", read(file))}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.name)
def test_every_learner_is_documented(learner):
    assert any(f"| `{learner.name}`" in read(page) for page in PAGES)


def test_the_readme_quotes_the_benchmarks():
    def figures(page):
        return [re.findall(r"\| (\d+\.\d+)(?= \|)", line) for line in read(page).splitlines()]

    quoted, measured = figures(ROOT / "README.md"), figures(ROOT / "docs" / "benchmarks.md")
    assert any(quoted) and [row for row in quoted if row not in measured] == []
