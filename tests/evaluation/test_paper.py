import zipfile
from dataclasses import replace

import lxml.etree
import pandas as pd
import pytest
from click.testing import CliRunner

from kcdash.cli import kcdash
from kcdash.evaluation.learners import neural
from tests.support.pages import opened, press
from tests.support.simulate import simulate, write_student_step


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr(neural, "FEWEST_STEPS", 2)
    monkeypatch.setattr(neural, "MOST_ROUNDS", 1)


def test_each_result_comes_as_csv_and_as_a_figure_with_the_figures_of_compare(build):
    course = build.with_students()
    name = course.clusters.generate(8, "Costs $5 or $6").name
    command = ["paper", str(course.path), name, "-o", str(build.folder / "paper.zip")]
    CliRunner().invoke(kcdash, command, catch_exceptions=False)
    archive = zipfile.ZipFile(build.folder / "paper.zip")
    tables = {
        file[:-4]: pd.read_csv(archive.open(file)) for file in archive.namelist() if file.endswith(".csv")
    }
    assert list(tables) == [
        *("table_2_sizes", "table_3_afm_error", "table_4_tracing_auc"),
        *("figure_3_silhouette", "figure_6_error_by_k"),
    ]
    assert all(lxml.etree.parse(archive.open(f"{file}.svg")).getroot().tag.endswith("svg") for file in tables)
    _, errors, aucs, silhouettes, by_k = tables.values()
    assert list(errors["KC model"]) == list(aucs["KC model"]) == [name, "Planted", "Shuffled"]
    assert list(aucs)[1:] == ["IRT", "PFA", "DAS3H", "SAKT", "DKT"]
    afm, pfa = (course.scores.compare([name, "Planted"], [learner])[1] for learner in ("afm", "pfa"))
    assert aucs.PFA[1] == pytest.approx(pfa["auc"])
    assert errors["RMSE, unseen items"][1] == pytest.approx(afm["rmse_item"])
    assert list(by_k["RMSE, unseen items: Planted"]) == pytest.approx([afm["rmse_item"]] * len(by_k))
    assert set(by_k.k) <= set(silhouettes.k) and by_k.RMSE.nunique() > 1


def test_a_tiny_course_without_questions_says_what_is_missing(course, tmp_path):
    simulated = simulate(students=2, questions=12, kcs=3)
    model = replace(simulated.model, name="Only")
    course.import_files([write_student_step(tmp_path / "steps.txt", simulated.responses, [model])])
    found = course.paper_results("Only")
    assert [result.name for result in found.results] == ["table_2_sizes", "table_3_afm_error"]
    assert "this course has none" in found.notes[-1]

    app = opened("compare", course, view="The paper's results")
    assert not app.get("download_button")
    labels = [
        button.label for button in press(app, course, "Compute the paper's results").get("download_button")
    ]
    assert labels == ["Download all", "CSV", "Figure", "CSV", "Figure"]
