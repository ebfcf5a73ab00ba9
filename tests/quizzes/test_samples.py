"""Real exports, and made-up rows under real headers, give the counts that were worked out for them."""

import pytest

from kcdash import KcdashError
from kcdash.importing.formats.reading import read_files

INVENTED = ("brightspace_attempts", "google_forms", "gradescope_scores", "prairielearn_instance_questions")


@pytest.mark.parametrize(
    ("name", "counts", "note"),
    [
        ("canvas_student_analysis", (5, 2, 12, 1, 1), "3 questions that nobody has marked"),
        ("moodle_grades", (272, 9, 2483, 0, 1046), "39 unfinished attempts and 1 summary row"),
        ("blackboard_results_by_user", (1, 16, 7, 6, 3), ""),
        *((f"invented/{name}", (4, 2, 4, 1, 3), "") for name in INVENTED),
    ],
)
def test_results(reference, name, counts, note):
    (contents,) = read_files([reference / "lms" / f"{name}.csv"], columns={} if "/" in name else None)
    (quiz,) = contents.quizzes
    share = quiz.marks["share"].to_numpy()
    if name == "moodle_grades":  # its dashes are counted apart from its zeros
        share = share[~quiz.marks["blank"].to_numpy()]
    marks = (share == 1).sum(), ((share > 0) & (share < 1)).sum(), (share == 0).sum()
    assert (len(quiz.students), len(quiz.questions), *marks) == counts
    assert note in " ".join(contents.notes)


@pytest.mark.parametrize(
    ("name", "questions", "with_keys"),
    [("canvas_classic_qti.zip", 2, 1), ("canvas_newquiz_qti.zip", 30, 30), ("moodle_bank.xml", 4, 3)],
)
def test_banks(reference, name, questions, with_keys):
    found = read_files([reference / "lms" / name])[0].questions
    assert (len(found), sum(bool(one.answer) for one in found)) == (questions, with_keys)


def test_gift(reference):
    with pytest.raises(KcdashError, match=r"GIFT.*Moodle XML"):
        read_files([reference / "lms" / "moodle_gift.txt"])
