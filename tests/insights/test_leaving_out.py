import numpy as np
import pytest

from kcdash import Course
from kcdash.errors import KcdashError
from kcdash.insights import suspects
from kcdash.insights.questions import THIRDS, QuestionChecks
from kcdash.store import responses
from tests.support.faulty_questions import miskey
from tests.support.platforms import canvas_file, simulated_papers
from tests.support.simulate import simulate_skills, write_student_step

SIMULATED = simulate_skills(students=120, questions=24, kcs=3)
LOG = miskey(SIMULATED.responses, 3)


@pytest.fixture
def steps(tmp_path):
    return write_student_step(tmp_path / "steps.txt", LOG, [SIMULATED.model])


@pytest.fixture
def checks(course, steps):
    course.import_files([steps])
    return QuestionChecks(course.store)


def transfer(course):
    return course.scores.compare(["Planted"], ["transfer"])[0]["transfer"]


def test_scores_are_those_of_a_course_that_never_had_the_question(course, checks, tmp_path):
    other = Course(tmp_path / "other.duckdb", create=True)
    without = LOG.only_rows(LOG.item != 3)
    other.import_files([write_student_step(tmp_path / "without.txt", without, [SIMULATED.model])])
    before, figures, item = transfer(course), checks.table(), checks.named("q3")
    assert checks.suspects().index[0] == item[0]

    checks.leave_out(item)
    checks.leave_out(item)
    assert transfer(course) == pytest.approx(transfer(other), rel=1e-4) != before
    assert len(course.responses()) == len(without)
    ours, theirs = (one.review("Planted").kc_table().error_rate.tolist() for one in (course, other))
    assert ours == pytest.approx(theirs)
    assert course.scores.basis().endswith("You left out the responses to 1 question.")
    assert checks.left_out() == item
    assert item[0] not in checks.suspects().index
    assert checks.table().loc[item].equals(figures.loc[item].assign(left_out=True))

    checks.bring_back(item)
    assert (transfer(course), course.basis(), checks.left_out()) == (before, "", [])


@pytest.mark.parametrize("format", ["student-step", "kt-benchmark", "table"])
def test_exports_stay_whole(course, checks, tmp_path, format):
    def exported():
        report = course.exports.write("Planted", format, tmp_path / "export")
        return (tmp_path / "export").read_bytes(), report

    before = exported()
    checks.leave_out(checks.named("q3"))
    assert exported() == before


def test_the_choice_outlasts_the_file(course, checks, steps, tmp_path):
    checks.leave_out(checks.named("q3"))
    course.remove_source(steps.name)
    assert (checks.left_out(), course.basis(), len(checks.table())) == ([], "", 0)
    shorter = LOG.only_rows(LOG.item != 0)
    course.import_files([write_student_step(tmp_path / "again.txt", shorter, [SIMULATED.model])])
    assert checks.table().loc[checks.left_out()].problem.tolist() == ["q3"]


def test_a_student_with_nothing_left_goes_and_the_others_keep_their_ids_and_logged_kcs(course, tmp_path):
    rows = ["Ann\tq1\tcorrect\tX", "Bo\tq1\tincorrect\tY", "Bo\tq2\tcorrect\tX", "Cy\tq2\tincorrect\tY"]
    header = "Anon Student Id\tProblem Name\tFirst Attempt\tKC (Logged)\tStep Name\tProblem Hierarchy\n"
    (tmp_path / "steps.txt").write_text(header + "".join(f"{row}\ts\tUnit 1\n" for row in rows))
    course.import_files([tmp_path / "steps.txt"])
    checks, model = QuestionChecks(course.store), course.model("Logged")
    halves = responses.load(course.store).is_drafting
    checks.leave_out(checks.named("q1"))
    log, tagging = responses.load(course.store), responses.tagging(course.store, model)
    assert responses.students(course.store) == ["Bo", "Cy"]
    assert (log.student.tolist(), log.correct.tolist()) == ([0, 1], [1, 0])
    assert log.is_drafting.tolist() == halves[1:].tolist()
    kcs = tagging.kc_ids[tagging.columns[tagging.starts[tagging.row_set]]]
    assert [model.kcs[kc].name for kc in kcs] == ["X", "Y"]


def test_what_cannot_be_left_out_changes_nothing(checks):
    for wanted, message in (([0, 999], "no item 999"), (checks.table().index, "Keep at least one")):
        with pytest.raises(KcdashError, match=message):
            checks.leave_out(wanted)
    with pytest.raises(KcdashError, match='no problem "q3" with the step "other"'):
        checks.named("q3", "other")
    assert checks.left_out() == []


def test_a_quiz_shows_the_option_that_strong_students_prefer(course, tmp_path):
    [paper] = simulated_papers(quizzes=1, questions=12, students=90)
    random, (faulty, *sound) = np.random.default_rng(0), paper.questions
    for sitting in paper.sittings:
        is_strong = sitting.student % 2 == 1  # and when wrong, picks "maybe"
        sitting.right = {one.id: random.random() < 0.4 + 0.45 * is_strong for one in sound}
        sitting.right[faulty.id] = sitting.student % 3 == 0
    course.import_files([canvas_file(tmp_path, paper)])
    checks = QuestionChecks(course.store)
    [row] = checks.suspects().itertuples()
    assert row.problem == faulty.text
    assert row.flags[0] == suspects.WRONG_OPTION
    answers = checks.answers(row.Index).set_index("answer")
    assert answers.is_right.to_dict() == {"yes": True, "no": False, "maybe": False}
    assert answers[list(THIRDS)].sum().tolist() == answers[list(THIRDS)].sum(axis=1).tolist() == [30] * 3
    weak, _, strong = answers.loc["maybe", list(THIRDS)] / 30
    right = answers.loc["yes", THIRDS[2]] / 30
    assert row.evidence[0] == (
        f"“maybe” is marked wrong, yet {strong:.0%} of the strongest third chose it, against {weak:.0%} of "
        f"the weakest third. Of the strongest third, {right:.0%} were marked right."
    )
