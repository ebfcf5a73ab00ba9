import pytest

from kcdash.domain.kc_model import KCModel
from tests.support.pages import opened
from tests.support.platforms import canvas_file, simulated_papers


@pytest.fixture
def quizzes(course, tmp_path):
    """Two Canvas quizzes and a model. Nobody gets the first two questions of Week 2 right."""
    papers = simulated_papers(quizzes=2, students=80)
    for sitting in papers[1].sittings:
        sitting.right[2000] = sitting.right[2001] = False
    course.import_files([canvas_file(tmp_path, paper) for paper in papers])
    course.add_model(
        KCModel.from_labels("Units", {item: [unit] for item, unit in course.items().unit.items()})
    )
    return course


def test_a_suspect_is_found_by_its_quiz(quizzes):
    first, second, *_ = (
        one for one in quizzes.insights("Units").findings() if one.kind == "suspect question"
    )
    assert {first.title, second.title} == {
        f"Check the key and wording of Week 2, question {n}" for n in (1, 2)
    }
    assert {first.evidence[:8], second.evidence[:8]} == {"“Is 2000", "“Is 2001"}


def test_the_export_page_starts_with_a_file_that_needs_no_datashop(quizzes):
    app = opened("export", quizzes)
    assert app.radio[0].value == "table"
