import pytest


@pytest.mark.parametrize(
    ("name", "against_order"),
    [("databases", "better"), ("fractions", "better"), ("pictures", "better"), ("java", "worse")],
)
def test_the_human_model_against_its_shuffle_and_the_courses_order(course, reference, name, against_order):
    course.import_files([reference / name / "student_step.zip"])
    verdict = course.scores.verdict(course.default_model(), "Shuffled", second_opinion=False)
    assert (verdict.outcome, verdict.course_order.lead.outcome) == ("better", against_order)
    if name == "java":  # its five assignments
        assert "5 stretches, without reading a question, gives 2.29, which beats Experts" in verdict.summary
