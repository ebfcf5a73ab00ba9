import json
import subprocess
import sys

import psutil
import pytest

from kcdash import Course
from kcdash.locations import SAMPLE_FOLDER
from tests.app.map_actions import kcs_shown
from tests.support.browser import export, first_table, go_to, running_app, settle, watch_requests
from tests.support.network import Offline

pytestmark = pytest.mark.browser


def by_step(course, model):
    items = course.items()
    return {
        tuple(items.loc[item, ["problem", "step"]]): kcs for item, kcs in course.model(model).labels().items()
    }


def upload(page, url, files):
    page.goto(url)
    page.locator("input[type=file]").set_input_files(files)
    # Streamlit loses files that are dropped in the very instant that a rerun starts.
    page.locator("button[kind=primary]", has_text="Create course").wait_for()
    page.get_by_role("textbox", name="Course name").fill("Mine")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Create course").click()
    page.get_by_role("slider").wait_for()
    settle(page)


@pytest.mark.parametrize(("name", "rival"), [("sample", "Topics"), ("databases", "Instructors")])
def test_from_upload_to_export(name, rival, page, tmp_path, request):
    folder = SAMPLE_FOLDER if name == "sample" else request.getfixturevalue("reference") / name
    home = tmp_path / "home"
    with running_app(home) as (url, _):
        upload(page, url, sorted(folder.iterdir()))
        k = kcs_shown(page) + 2
        for _ in range(2):
            page.get_by_role("slider").press("ArrowRight")
            settle(page)
        assert kcs_shown(page) == k

        go_to(page, "Compare")
        verdict = page.get_by_test_id("stMain").locator("h3").first.inner_text()
        assert "My KCs" in verdict and rival in verdict
        shown = first_table(page)
        export(page, "Student-step file", tmp_path / "export.txt")

        command = [sys.executable, "-m", "kcdash", "info", home / "Mine.duckdb", "--json"]
        assert json.loads(subprocess.check_output(command))["models"]["My KCs"] == k

    with running_app(home) as (url, _):
        page.goto(f"{url}/compare")
        assert page.locator("h3", has_text=rival).inner_text() == verdict

    course = Course(home / "Mine.duckdb")
    scored = {row["model"]: row["transfer"] for row in course.scores.compare(learners=["transfer"])}
    assert {"My KCs", rival, "Single-KC"} <= shown.keys()
    assert shown == pytest.approx(scored, abs=1e-4)
    again = Course(tmp_path / "again.duckdb", create=True)
    again.import_files([tmp_path / "export.txt"])
    assert by_step(again, "My KCs") == by_step(course, "My KCs")


@pytest.mark.usefixtures("clustered_sample")  # downloads the embedding model
def test_with_the_built_in_extractor_nothing_leaves_the_machine(page, tmp_path):
    (tmp_path / "questions.csv").write_text(
        "Problem Name,Question\n"
        + "".join(
            f"p{number},What is the {topic} of the sample? <img src=http://pictures.invalid/{number}.png>\n"
            for number, topic in enumerate(
                ["median", "mean", "variance", "range", "standard deviation", "mode"]
            )
        )
    )
    offline, hosts = Offline(tmp_path), watch_requests(page)
    with running_app(tmp_path / "home", env=offline.env) as (url, server):
        upload(page, url, [tmp_path / "questions.csv"])
        for title in ("Data", "Questions", "Compare", "Export"):
            go_to(page, title)
        sockets = psutil.Process(server.pid).net_connections()
    assert Course(tmp_path / "home" / "Mine.duckdb").extraction.recipe()["extractor"] == "builtin"
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert hosts == {"127.0.0.1"}
    assert offline.refused() == set()
