import pytest
from click.testing import CliRunner
from streamlit.testing.v1 import AppTest

from kcdash.cli.insights import leave_out
from tests.insights.test_leaving_out import LOG, SIMULATED
from tests.support.simulate import write_student_step


@pytest.fixture
def miskeyed(course, tmp_path):
    course.import_files([write_student_step(tmp_path / "steps.txt", LOG, [SIMULATED.model])])
    return course


def section(path):
    from kcdash import Course
    from kcdash.ui.insights.questions import show_questions

    show_questions(Course(path))


def test_the_first_suspect_is_open_and_can_be_left_out_and_brought_back(miskeyed):
    checks = miskeyed.question_checks
    [item] = checks.named("q3")
    page = AppTest.from_function(section, args=[miskeyed.path], default_timeout=60).run()
    assert page.markdown[0].value.startswith("1 of 24 questions is a suspect.")
    assert any(
        line.value.startswith(f"**{checks.table()['flags'][item][0].capitalize()}") for line in page.markdown
    )

    page.button(f"suspect-leave-out-{item}").click().run()
    assert checks.left_out() == [item]
    assert page.markdown[0].value.startswith("No question is a suspect.")
    assert page.markdown[0].value.endswith("You left 1 question out of scores and mastery.")

    assert page.dataframe[0].value.notes.iloc[0].startswith("left out, ")
    page.button(f"suspect-bring-back-{item}").click().run()
    assert checks.left_out() == [] and not page.exception


def test_the_command_leaves_out_lists_and_brings_back(miskeyed):
    def run(*arguments):
        return CliRunner().invoke(leave_out, [str(miskeyed.path), *arguments])

    assert run("q3", "q5").output.startswith("2 questions left out.")
    assert run("q5", "--step", "answer", "--bring-back").exit_code == 0
    assert run("q7", "nothing").exit_code == 1
    assert run("--bring-back").exit_code == 2
    assert run().output == "1 question left out.\nq3\tanswer\tq3 answer\n"
