import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import lxml.html
import pytest

from kcdash.ui.shell import PAGES
from tests.support.browser import export, go_to, running_app, settle

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]

pytestmark = pytest.mark.integration


def installed(source, folder):
    """The `kcdash` command of a new environment, which borrows only the libraries of this one."""
    venv.create(folder, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python = Path(paths["scripts"], "python")
    subprocess.run(
        [python, *PIP[1:], "install", "--no-deps", "--no-build-isolation", "--ignore-installed", source],
        check=True,
    )
    return Path(paths["scripts"], "kcdash")


@pytest.fixture(params=["wheel", "git"])
def command(request, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    if request.param == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT], check=True)
        [source] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    return installed(source, tmp_path / "env")


@pytest.mark.browser
def test_an_install_does_the_whole_job_outside_the_checkout(command, page, tmp_path):
    def kcdash(*arguments):
        return subprocess.check_output([command, *arguments], text=True)

    where = "from kcdash.locations import SAMPLE_FOLDER; print(SAMPLE_FOLDER)"
    sample = Path(subprocess.check_output([command.with_name("python"), "-c", where], text=True).strip())
    assert sample.is_relative_to(tmp_path / "env")

    kcdash("run", *sorted(sample.iterdir()), "-o", "home")
    scores = json.loads(Path("home/scores.json").read_text())
    assert {"Generated", "Topics", "Single-KC"} <= {row["model"] for row in scores}
    assert "KC (Generated)" in Path("home/kc_model.txt").read_text()
    insights = json.loads(kcdash("insights", "home/course.duckdb", "Generated", "--json"))
    assert insights["kcs"] and len(insights["questions"]) > 100
    assert insights["kcs"][0]["kc"] in lxml.html.parse("home/report.html").getroot().text_content()

    with running_app(tmp_path / "home", [command]) as (url, _):
        page.goto(f"{url}/data")
        settle(page)
        theme_color = page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).color")
        assert (theme_color, page.get_by_test_id("stAppDeployButton").count()) == ("rgb(31, 41, 51)", 0)
        for one in list(PAGES.values())[1:]:
            go_to(page, one.title)
            assert page.locator("[data-testid=stException], [data-testid=stAlertContentError]").count() == 0
        table = export(page, "Table of questions and KCs", tmp_path / "kcs.csv")
        assert table.read_bytes() == Path("home/kcs.csv").read_bytes()

        page.get_by_test_id("stSidebar").get_by_role("link", name="Courses").click()
        page.get_by_role("button", name="Open the sample course").click()
        page.get_by_text("The students of this course are simulated").wait_for()
