import re

import pytest
from click.testing import CliRunner

from kcdash.cli import kcdash
from tests.support.openai_server import completion, echo, text_of


@pytest.fixture
def run(course, model, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-environment")
    return lambda *options, command="extract": CliRunner().invoke(
        kcdash, [command, str(course.path), *options]
    )


def test_nothing_is_spent_unless_asked_for(run, ask, server, quick_encoder):
    ask(*(f"Describe the {thing}." for thing in ("tide", "moon", "acid", "verb", "chord", "cell")))
    assert re.search("6 of 6 questions have raw KCs: .* from the built-in extractor", run().output)
    assert "6 questions with 0 pictures" in run("--extractor", "openai", "--dry-run").output
    assert run("--batch").exit_code == 2
    assert not server.chats


def test_a_run_shows_the_estimate_and_then_the_use(run):
    output = run("--extractor", "openai").output
    assert output.index("Estimate:") < output.index("600 tokens in and 120 out")
    assert "from a language model" in output


def test_a_trial_with_its_own_prompt_and_key(run, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "another-key")
    (tmp_path / "prompt.txt").write_text("Be brief.")
    options = ["--prompt", str(tmp_path / "prompt.txt"), "--about", "Bees", "--key-variable", "OTHER_KEY"]
    assert run("--extractor", "openai", "--try", *options).output.count("Skill of topic") == 5
    assert server.chats[0]["messages"][0]["content"].startswith("Be brief.\n\nAbout the course: Bees")
    assert server.calls[0].headers["authorization"] == "Bearer another-key"


def test_failures_are_listed_and_fail_the_command(run, server):
    server.answer = lambda body: completion(None, refusal="No.") if "topic 3" in text_of(body) else echo(body)
    result = run("--extractor", "openai")
    assert result.exit_code == 1
    assert "q3: The model refused: No." in result.stderr


def test_the_same_command_sends_a_batch_and_later_collects_it(run, server):
    assert "The batch has done 0 of 6." in run("--extractor", "openai", "--batch").output
    server.end_batch("batch-0")
    assert "6 of 6 questions have raw KCs" in run("--extractor", "openai", "--wait").output
    assert len(server.batches) == 1


def test_a_file(run, tmp_path):
    (tmp_path / "kcs.jsonl").write_text('{"id": "q1", "knowledge_components": [{"name": "Sums"}]}')
    assert "1 of 6 questions have raw KCs" in run("--from", str(tmp_path / "kcs.jsonl")).output


def test_choosing_an_endpoints_embeddings(run, server):
    assert run("small", "--api", command="embeddings").output == f"small at {server.url}\n"
