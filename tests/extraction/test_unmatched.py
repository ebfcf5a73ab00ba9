import pytest
from click.testing import CliRunner

from kcdash.cli import kcdash
from tests.support.content import student_steps, table
from tests.support.openai_server import text_of


@pytest.fixture
def model(course, endpoint, tmp_path):
    """Two questions, of which students answered only the first."""
    (tmp_path / "steps.txt").write_bytes(student_steps(("asked", "s", 2)))
    (tmp_path / "bank.csv").write_bytes(
        table(["Problem Name", "Question"], ["asked", "One"], ["spare", "Two"])
    )
    course.import_files([tmp_path / "steps.txt", tmp_path / "bank.csv"])
    return course.extraction.language_model(endpoint)


def test_a_question_without_an_item_is_sent_only_when_asked_for(course, model, server, names):
    assert "Not sent, for lack of an item: 1 question." in model.plan().sentence()
    model.run()
    assert [text_of(chat) for chat in server.chats] == ["Question:\nOne"]
    options = ["--extractor", "openai", "--base-url", server.url, "--include-unmatched"]
    CliRunner().invoke(kcdash, ["extract", str(course.path), *options], catch_exceptions=False)
    assert (len(server.chats), names()["spare"]) == (2, ["Skill of Two"])
    assert model.plan().sentence() == "There is nothing left to send."


def test_a_batch_s_answers_for_unmatched_questions_are_kept(model, server, names):
    model.including_unmatched().send_batch()
    server.end_batch("batch-0")
    model.collect_batches()
    assert set(names()) == {"asked", "spare"}
