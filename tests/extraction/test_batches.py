import pytest
from click.testing import CliRunner

from kcdash.cli import kcdash
from kcdash.errors import KcdashError
from kcdash.llm import batches
from tests.support.openai_server import echo, error, text_of
from tests.support.replays import batch_queue


def test_unordered_answers_find_their_questions_at_half_price(course, model, server, endpoint, names):
    model.send_batch()
    assert model.collect_batches() == (0, 6)
    model.send_batch()
    model.run()
    assert (len(server.batches), server.chats) == (1, []), "what waits in a batch is not sent again"
    server.end_batch("batch-0")
    course.close()
    course.extraction.set_prompt("A prompt changed meanwhile loses nothing.")
    assert course.extraction.language_model(endpoint).collect_batches() == (0, 0)
    assert names() == {f"q{number}": [f"Skill of topic {number}"] for number in range(6)}
    assert course.extraction.usage() == (600, 120, pytest.approx(0.00006))


def test_an_expired_batch_keeps_its_answers_and_only_the_rest_is_sent_again(model, server, names):
    server.answer = lambda body: error(400, "Too big.") if "topic 1" in text_of(body) else echo(body)
    model.send_batch()
    server.end_batch("batch-0", "expired", answered=4)
    model.collect_batches()
    failures = model.plan().failures
    assert (list(names()), list(failures)) == (["q0", "q2", "q3"], ["q1", "q4", "q5"])
    assert "Too big." in failures["q1"]
    assert "expired" in failures["q4"]
    model.send_batch()
    assert len(server.batch_lines("batch-1")) == 3


def test_a_cancelled_batch_keeps_its_answers(model, server, names):
    model.send_batch()
    assert model.collect_batches(cancel=True) == (0, 6)
    assert server.batches["batch-0"]["status"] == "cancelling"
    server.end_batch("batch-0", "cancelled", answered=2)
    model.collect_batches()
    assert list(names()) == ["q0", "q1"]


def test_a_batch_that_fails_validation_says_why(model, server):
    model.send_batch()
    server.batches["batch-0"].update(status="failed", errors={"data": [{"message": "No such model."}]})
    model.collect_batches()
    assert "No such model." in model.plan().failures["q0"]


def test_batches_are_split_at_both_limits(model, server, monkeypatch):
    requests = model.plan().to_send
    ((_, whole),) = batches.split(requests, model.endpoint)
    monkeypatch.setattr(batches, "MOST_REQUESTS", 4)
    assert [len(keys) for keys, _ in batches.split(requests, model.endpoint)] == [4, 2]
    monkeypatch.setattr(batches, "MOST_BYTES", len(whole) // 3)
    model.send_batch()
    assert [len(server.batch_lines(batch)) for batch in server.batches] == [2, 2, 2]
    assert b"".join(server.files.values()) == whole


@pytest.mark.parametrize("started", [True, False])
def test_a_lost_confirmation_never_makes_two_batches(model, server, started):
    def lose(call):
        if call.path == "/v1/batches":
            if started:
                server.route(call)
            return error(502)
        return None

    server.intercept = lose
    with pytest.raises(KcdashError, match="502"):
        model.send_batch()
    server.intercept = lambda call: None
    model.send_batch()
    assert (len(server.batches), model.collect_batches()) == (1, (0, 6))


def test_a_batch_that_is_gone_is_kept_until_cancelled(model, server):
    model.send_batch()
    server.batches.clear()
    with pytest.raises(KcdashError, match="Use the key that sent it"):
        model.collect_batches()
    model.collect_batches(cancel=True)
    assert len(model.plan().to_send) == 6


def test_a_server_without_batches(model, server):
    server.intercept = lambda call: error(404)
    with pytest.raises(KcdashError, match="has no Batch API"):
        model.send_batch()


def sizes(server):
    return [len(server.batch_lines(batch)) for batch in server.batches]


def wait_for_batches(course, server):
    options = ["--extractor", "openai", "--base-url", server.url, "--wait"]
    return CliRunner().invoke(kcdash, ["extract", str(course.path), *options])


def test_a_batch_past_the_queues_limit_goes_in_parts_one_after_another(course, model, server, names):
    # A question is estimated at 256 tokens, so four fifths of this limit hold two.
    server.intercept = batch_queue(server, most_requests=2, stated_limit=700)
    model.send_batch()
    assert model.collect_batches() == (0, 0)
    assert (sizes(server), model.plan().failures) == ([6], {}), "collecting sends nothing"
    assert model.plan().sentence(batch=True).startswith("2 questions")
    server.intercept = lambda call: None
    model.send_batch()
    model.send_batch()
    assert sizes(server) == [6, 2], "the next part waits for this one"
    server.intercept = batch_queue(server, most_requests=2, stated_limit=700)
    assert "too large for your account's queue" in wait_for_batches(course, server).output
    assert (sizes(server), len(names()), model.plan().batch_tokens) == ([6, 2, 2, 2], 6, None)


def test_a_batch_under_the_limit_is_halved_when_others_fill_the_queue(course, model, server, names):
    server.intercept = batch_queue(server, most_requests=3, stated_limit=2_000_000)
    assert wait_for_batches(course, server).exit_code == 0
    assert (sizes(server), len(names())) == ([6, 3, 3], 6)


def test_a_queue_with_no_room_at_all_ends_the_command(course, model, server):
    server.intercept = batch_queue(server, most_requests=0, stated_limit=2_000_000)
    assert "no room for even one question" in str(wait_for_batches(course, server).exception)
    assert (sizes(server), len(model.plan().next_batch)) == ([6, 3, 1], 6)


def test_extracting_without_a_batch_ends_the_talk_of_parts(model, server):
    server.intercept = batch_queue(server, most_requests=2, stated_limit=700)
    model.send_batch()
    model.collect_batches()
    server.answer = lambda body: error(400) if "topic 1" in text_of(body) else echo(body)
    model.run()
    assert (len(model.plan().to_send), model.plan().goes_in_parts) == (1, False)
