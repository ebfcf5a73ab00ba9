import pytest

from kcdash import Course
from kcdash.evaluation import baselines, cohorts
from kcdash.evaluation.transfer.comparison import compare
from kcdash.evaluation.transfer.gain import transfer
from tests.support.simulate import stretches
from tests.support.transfer import drafted_without_kcs


@pytest.mark.parametrize("name", ["databases", "fractions", "pictures"])
def test_the_human_model_beats_its_shuffle_and_stretches_of_the_course(name, reference, tmp_path):
    course = Course(tmp_path / "course.duckdb", create=True)
    course.import_files([reference / name / "student_step.zip"])
    everyone, human = cohorts.cohort(course.store, "all"), course.model(course.models()[0].name)
    log = everyone.responses
    rivals = [baselines.shuffled(human, log), *(stretches(log, count) for count in (3, 7, 10, 20))]
    own, *others = (
        transfer(everyone.base, cohorts.tagging(course.store, one, "all")) for one in (human, *rivals)
    )
    course.close()
    assert {compare(own, other).outcome for other in others} == {"better"}


def test_a_draft_shaped_by_students_without_kcs_wins_no_verdict(tmp_path_factory, quick_encoder):
    runs = [drafted_without_kcs(tmp_path_factory.mktemp("null"), seed) for seed in range(4)]
    assert sum(standing.difference for standing, _ in runs) > sum(verdict.difference for _, verdict in runs)
    assert all(verdict.on_test_students and verdict.outcome != "better" for _, verdict in runs)
