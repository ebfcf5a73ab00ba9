import pytest

from tests.support.openai_server import OpenAIServer, completion, echo, text_of
from tests.support.pages import app_at, settled
from tests.support.replays import batch_queue


@pytest.fixture
def page(course, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    return app_at("extract")


@pytest.fixture
def settle(course, page):
    return lambda: settled(page, course)


@pytest.fixture
def click(page, settle):
    def press(label):
        next(button for button in page.button if button.label == label).click()
        settle()

    return press


def shown(elements):
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def test_an_empty_course_is_sent_to_the_data_page(page):
    assert [button.label for button in page.run().button] == ["Add the questions"]


def test_without_a_key_the_built_in_extractor_is_offered(ask, page, click, quick_encoder):
    ask("What causes spring tides?", "Which acid turns litmus red?")
    assert "not a language model" in shown(page.run().markdown)
    click("Find key phrases for 2 questions")
    assert "2 of 2 questions have raw KCs" in shown(page.success)


def test_try_run_and_retry_with_a_key_from_the_secrets(model, page, click, server):
    page.secrets["OPENAI_API_KEY"] = "sk-from-the-secrets"
    server.answer = lambda body: completion(None, refusal="No.") if "topic 5" in text_of(body) else echo(body)
    assert f"127.0.0.1:{server.server_port} on this computer" in shown(page.run().info)
    assert not server.calls
    click("Try it on five questions")
    assert "Skill of topic 3" in shown(page.markdown)
    click("Extract 1 question")
    assert "1 question failed" in shown(page.warning)
    server.answer = echo
    click("Retry 1 question")
    assert "from a language model" in shown(page.success)
    assert "700 tokens in and 140 out" in shown(page.caption)
    assert {call.headers["authorization"] for call in server.calls} == {"Bearer sk-from-the-secrets"}


def test_a_typed_key_does_not_follow_to_another_address(model, page, click, server, tmp_path):
    def field(label):
        return next(widget for widget in page.text_input if widget.label == label)

    page.session_state["extract-way"] = "Language model"
    page.run()
    field("API key").set_value("sk-typed-for-the-first").run()
    click("Try it on five questions")
    assert server.calls[0].headers["authorization"] == "Bearer sk-typed-for-the-first"
    with OpenAIServer() as other:
        field("Address").set_value(other.url).run()
        click("Try it on five questions")
    assert len(other.calls) == 5
    assert "sk-typed" not in repr(other.calls) + (tmp_path / "home" / "preferences.json").read_text()


def test_a_batch_is_collected_on_coming_back(model, page, server, settle):
    model.send_batch()
    server.end_batch("batch-0")
    settle()
    assert "6 of 6 questions have raw KCs" in shown(page.success)


def test_an_upload_and_a_bad_one(model, page):
    page.session_state["extract-way"] = "From a file"
    page.run().file_uploader[0].upload("notes.txt", b"hello").run()
    assert "holds no raw KCs" in shown(page.error)
    line = b'{"id": "q1", "knowledge_components": [{"name": "Sums"}]}'
    page.file_uploader[0].clear().run()
    page.file_uploader[0].upload("kcs.jsonl", line).run()
    assert "1 of 6 questions have raw KCs" in shown(page.info)


def test_choosing_an_endpoints_embeddings(course, model, page, click, server):
    page.run().selectbox[0].set_value("An API, such as OpenAI's").run()
    click("Use this model")
    assert course.embeddings.model == f"text-embedding-3-large at {server.url}"


def test_a_batch_that_was_too_large_is_offered_in_parts(model, page, server, settle, click):
    server.intercept = batch_queue(server, most_requests=3, stated_limit=1000)
    model.send_batch()
    settle()
    assert "too large for your account's queue" in shown(page.warning)
    for _ in range(2):
        click("Send the next 3 questions as a batch")
        click("Check the batch")
    assert "6 of 6 questions have raw KCs" in shown(page.success)
    assert not page.warning
