"""The paper's path on a real OLI course, with simulated students and a stand-in for the language model."""

import csv
import json
import re
from datetime import datetime, timedelta

import numpy as np

from kcdash import Course
from kcdash.llm.endpoint import Endpoint
from tests.support.content import table
from tests.support.openai_server import OpenAIServer, completion, text_of

STUDENTS = 12
TERMS = re.compile("cluster|regression|feature|variable|business|requirement|model|visual|data")
HEADER = ["Anon Student Id", "Time", "Student Response Type", "Level (Unit)", "Problem Name", "Problem View"]


def simulated_transactions(steps):
    """Every student tries every step, and tries again after a mistake."""
    random, rows = np.random.default_rng(0), []
    for student in range(STUDENTS):
        for number, (unit, problem, step) in enumerate(steps):
            outcomes = ["CORRECT"] if random.random() < 0.7 else ["INCORRECT", "CORRECT"]
            for attempt, outcome in enumerate(outcomes, 1):
                time = datetime(2026, 9, 1) + timedelta(minutes=number, seconds=attempt)
                rows.append([f"Stu_{student}", time, "ATTEMPT", unit, problem, 1, step, attempt, outcome])
    return table([*HEADER, "Step Name", "Attempt At Step", "Outcome"], *rows, delimiter="\t")


def first_terms(request):
    terms = list(dict.fromkeys(TERMS.findall(text_of(request).lower())))[:2] or ["other"]
    kcs = [{"name": f"Knowing {term}", "description": f"Facts about {term}."} for term in terms]
    return completion(json.dumps({"knowledge_components": kcs}))


def test_from_transactions_and_problem_content_to_a_kc_model_export(course, reference, tmp_path):
    folder = reference / "problem_content"
    expected = json.loads((folder / "expected_data_science.json").read_text(encoding="utf-8"))
    steps = [
        (problem["hierarchy"][1], problem["name"], field["step_name"])
        for problem in expected["problems"]
        for question in problem["questions"]
        for field in question["inputs"]
    ]
    transactions, export = tmp_path / "transactions.txt", tmp_path / "kc_model.txt"
    transactions.write_bytes(simulated_transactions(steps))

    course.import_files([transactions, folder / "data_science_problem_content.zip"])
    info = course.info()
    assert (info["items"], info["matched_items"], info["responses"]) == (262, 262, 262 * STUDENTS)

    with OpenAIServer() as server:
        server.answer = first_terms
        course.extraction.language_model(Endpoint(server.url)).run()
    assert len(server.chats) == len({question.digest for question in course.content.questions().values()})
    assert not any(b"Stu_" in call.raw for call in server.calls)

    course.clusters.configure(method="paper")
    model = course.clusters.generate("silhouette")
    (score,) = (row for row in course.scores.compare([model.name], ["afm"]) if row["model"] == model.name)
    assert score["rows"] == info["responses"]

    course.exports.write(model.name, "kc-model", export)
    with export.open(encoding="utf-8", newline="") as file:
        assert len(list(csv.DictReader(file, delimiter="\t"))) == 262
    again = Course(tmp_path / "again.duckdb", create=True)
    again.import_files([transactions, export])
    assert again.model(model.name).labels() == model.labels()
    assert len(model.tags) == 262
    assert len(model.kcs) > 1
