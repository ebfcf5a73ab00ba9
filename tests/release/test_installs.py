import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.browser import CHROMIUM, browser_page, running_app, settle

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


@pytest.mark.browser
@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(kind, tmp_path):
    if kind == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT], check=True)
        [source] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    command = installed(source, tmp_path / "env")
    with running_app(tmp_path / "home", [command], cwd=tmp_path) as (url, _), browser_page() as page:
        page.goto(url)
        settle(page)
        assert (
            page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).color") == "rgb(31, 41, 51)"
        )
        assert page.get_by_test_id("stAppDeployButton").count() == 0
        page.get_by_role("button", name="Open the sample course").click()
        page.get_by_text("The students of this course are simulated").wait_for()
    files = (tmp_path / "env").glob("**/kcdash/_app/data/sample/*")
    subprocess.run([command, "run", *files, "-o", "out"], cwd=tmp_path, check=True)
    scores = json.loads((tmp_path / "out" / "scores.json").read_text())
    assert {"Generated", "Topics", "Single-KC"} <= {row["model"] for row in scores}
    assert all((tmp_path / "out" / name).stat().st_size for name in ("kc_model.txt", "report.html"))
