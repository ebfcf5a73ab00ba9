import json

import pytest

from kcdash.domain.kc_model import KC, KCModel, Topic
from kcdash.llm.endpoint import Endpoint
from tests.support.content import table
from tests.support.openai_server import OpenAIServer, completion, text_of

QUESTIONS = {
    "tides": ["Why are tides highest at full moon?", "How many high tides are there in a day?"],
    "acids": ["What colour is litmus in an acid?", "What forms when an acid meets a base?"],
    "verbs": ["Put the verbs in the past tense.", "Which of these verbs is irregular?"],
}


@pytest.fixture
def draft(course, tmp_path):
    """A generated model named Draft, with a KC for each key of QUESTIONS and the first two in a topic."""
    texts = [text for texts in QUESTIONS.values() for text in texts]
    rows = [[f"q{number}", text] for number, text in enumerate(texts)]
    (tmp_path / "questions.csv").write_bytes(table(["Problem Name", "Question"], *rows))
    course.import_files([tmp_path / "questions.csv"])
    kcs = {
        number: KC(f"Phrase {word}", topic=7 if number < 2 else None) for number, word in enumerate(QUESTIONS)
    }
    tags = {item: (item // 2,) for item in range(len(texts))}
    recipe = {"extraction": {"extractor": "builtin"}}
    return course.add_model(KCModel("Draft", "generated", kcs, tags, recipe=recipe, topics={7: Topic("Old")}))


def name_by_subject(body):
    text = text_of(body)
    word = "science" if "Sections:" in text else next(word for word in QUESTIONS if word[:-1] in text)
    kc = {"name": f"{word} (basics)", "description": f"About {word}."}
    return completion(json.dumps({"knowledge_components": [kc]}))


@pytest.fixture
def server():
    with OpenAIServer() as running:
        running.answer = name_by_subject
        yield running


@pytest.fixture
def endpoint(server):
    return Endpoint(server.url, concurrency=1)
