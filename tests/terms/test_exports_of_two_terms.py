import pytest

from kcdash.errors import ForeignFile
from tests.support.datashop import STEP_HEADER, write_rows


def export(path, students, problem="p"):
    return write_rows(path, [STEP_HEADER, *([one, "Unit 1", problem, 1, "x", "correct"] for one in students)])


def test_two_terms_come_in_one_upload_and_a_copy_of_either_is_not_needed(course, tmp_path):
    files = [export(tmp_path / f"{number}.txt", ids) for number, ids in enumerate(["abc", "cdef", "cdef"])]
    report = course.import_files(files)
    assert [(term.students, term.in_use) for term in course.terms()] == [(3, False), (4, True)]
    assert "2.txt is in the course already." in report.notes
    assert course.info()["items"] == 1


def test_another_course_in_the_same_upload_is_asked_about(course, tmp_path):
    files = [export(tmp_path / "one.txt", "abc"), export(tmp_path / "two.txt", "def", "other")]
    with pytest.raises(ForeignFile, match=r"two\.txt"):
        course.import_files(files)
    assert course.terms() == []
