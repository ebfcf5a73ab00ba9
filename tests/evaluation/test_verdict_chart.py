import pytest

from kcdash.evaluation.judgement import baseline_meaning
from kcdash.ui.compare.verdict import verdict_figure
from tests.support.simulate import corrupt, simulate_skills, write_student_step


@pytest.mark.parametrize("rival", ["Corrupted", "Course-order"])
def test_the_chart_has_the_rival_and_the_baseline_that_came_closest(course, tmp_path, rival):
    simulated = simulate_skills()
    models = simulated.model, corrupt(simulated, 0.8, seed=0)
    course.import_files([write_student_step(tmp_path / "steps.txt", simulated.responses, models)])
    verdict = course.scores.verdict("Planted", rival, second_opinion=False)
    closest = verdict.closest_baseline
    assert all(closest.evidence <= baseline.evidence for baseline in verdict.baselines)
    assert verdict_figure(verdict).layout.yaxis.ticktext == (
        f"Better than<br><b>{rival}</b>",
        f"Better than<br><b>{closest.rival}</b>",
    )
    assert closest.rival != rival


def test_a_baseline_is_explained_even_when_a_saved_model_has_its_name():
    assert baseline_meaning("Course-order (baseline)").endswith("it cuts the course into ten stretches.")
