import pytest

from tests.support.openai_server import OpenAIServer, completion, echo, text_of
from tests.support.pages import app_at, labelled, opened, press, settled
from tests.support.replays import batch_queue

PANEL = "Raw KCs and the clustering method-False"


@pytest.fixture
def page(course, server, monkeypatch, quick_encoder):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    page = app_at("kcs")
    page.query_params["view"] = "More ways to draft"
    return page


@pytest.fixture
def settle(course, page):
    return lambda: settled(page, course, **{PANEL: True, "raw-kcs": "From a language model, as in the paper"})


@pytest.fixture
def click(page, settle):
    def press(label):
        next(button for button in page.button if button.label == label).click()
        settle()

    return press


def questions_sent(server):
    return [call for call in server.calls if call.path.endswith("/chat/completions")]


def shown(elements):
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def test_an_empty_course_is_sent_to_the_data_page(page):
    assert [button.label for button in page.run().button] == ["Add the questions"]


def test_without_a_key_the_built_in_extractor_has_run(ask, page, settle):
    ask("What causes spring tides?", "Which acid turns litmus red?")
    assert "only key words" in shown(settle().markdown)
    assert "2 of 2 questions have raw KCs" in shown(page.markdown)


def test_try_run_and_retry_with_a_key_from_the_secrets(model, page, click, server, settle):
    page.secrets["OPENAI_API_KEY"] = "sk-from-the-secrets"
    server.answer = lambda body: completion(None, refusal="No.") if "topic 5" in text_of(body) else echo(body)
    assert f"127.0.0.1:{server.server_port} on this computer" in shown(settle().info)
    assert not questions_sent(server)
    click("Try it on five questions")
    assert "Skill of topic 3" in shown(page.markdown)
    click("Extract 1 question")
    assert "1 question failed" in shown(page.warning)
    server.answer = echo
    click("Retry 1 question")
    assert "from a language model" in shown(page.markdown)
    assert "700 tokens in and 140 out" in shown(page.caption)
    assert {call.headers["authorization"] for call in questions_sent(server)} == {
        "Bearer sk-from-the-secrets"
    }


def test_a_typed_key_does_not_follow_to_another_address(model, page, click, server, settle, tmp_path):
    def field(label):
        return next(widget for widget in page.text_input if widget.label == label)

    settle()
    field("API key").set_value("sk-typed-for-the-first")
    settle()
    click("Try it on five questions")
    assert questions_sent(server)[0].headers["authorization"] == "Bearer sk-typed-for-the-first"
    with OpenAIServer() as other:
        field("Address").set_value(other.url)
        settle()
        click("Try it on five questions")
    assert len(questions_sent(other)) == 5
    assert "sk-typed" not in repr(other.calls) + (tmp_path / "home" / "preferences.json").read_text()


def test_a_batch_is_collected_on_coming_back(model, page, server, settle):
    model.send_batch()
    server.end_batch("batch-0")
    settle()
    assert "6 of 6 questions have raw KCs" in shown(page.markdown)


def test_raw_kcs_are_uploaded_on_the_data_page(course, model):
    page = opened("data", course)
    page.file_uploader[0].upload("kcs.jsonl", b'{"id": "q1", "knowledge_components": [{"name": "Sums"}]}')
    assert "Imported" in shown(press(page.run(), course, "Import").success)
    assert [kc.name for kc in course.extraction.raw_kcs()["q1"]] == ["Sums"]


def test_choosing_an_endpoints_embeddings(course, model, page, server):
    def settle():
        return settled(page, course, **{"Embedding model-False": True})

    labelled(settle().selectbox, "Embedding model").set_value("An API, such as OpenAI's")
    labelled(settle().button, "Use this model").click()
    settle()
    assert course.embeddings.model == f"text-embedding-3-large at {server.url}"


def test_a_batch_that_was_too_large_is_offered_in_parts(model, page, server, settle, click):
    server.intercept = batch_queue(server, most_requests=3, stated_limit=1000)
    model.send_batch()
    settle()
    assert "too large for your account's queue" in shown(page.warning)
    for _ in range(2):
        click("Send the next 3 questions as a batch")
        click("Check the batch")
    assert "6 of 6 questions have raw KCs" in shown(page.markdown)
    assert not page.warning
