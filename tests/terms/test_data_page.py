import pytest

from kcdash import Course, KcdashError, library
from tests.support.pages import labelled, opened, press
from tests.support.platforms import canvas_file, moodle_bank, moodle_files, simulated_papers


def test_a_moodle_course_is_helped_in_its_own_words_and_linked_in_one_step(course, tmp_path):
    papers = simulated_papers(2)
    course.import_files(
        [*(moodle_files(tmp_path, paper)[0] for paper in papers), moodle_bank(tmp_path, papers)]
    )
    page = opened("data", course)
    help_text = labelled(page.expander, "How to get the questions").markdown[0].value
    assert ("Moodle" in help_text, "DataShop" in help_text) == (True, False)
    for _ in papers:
        press(page, course, "Link these 4")
    assert list(course.items().question) == course.content.bank()


def test_a_file_is_set_aside_brought_back_and_moved(course, tmp_path):
    course.import_files([canvas_file(tmp_path, paper) for paper in simulated_papers(2)])
    page = press(opened("data", course), course, "Set aside instead")
    assert course.info()["responses"] == 48
    press(page, course, "Bring back")
    assert course.info()["responses"] == 96
    labelled(page.radio, "Term").set_value("A new term")
    press(page, course, "Move to this term")
    assert [(term.responses, term.in_use) for term in course.terms()] == [(48, False), (48, True)]


def test_a_course_is_renamed_whole_but_never_over_another(course, tmp_path):
    course.import_files([canvas_file(tmp_path, simulated_papers(1)[0])])
    library.create("Other")
    with pytest.raises(KcdashError, match="Another course"):
        library.rename(course.path, "other")
    assert Course(library.rename(course.path, "Tides: 2026")).info()["responses"] == 48
    assert {path.stem for path in library.course_paths()} == {"Other", "Tides 2026"}
