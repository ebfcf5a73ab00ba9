"""How close a language-model run comes to the time that the server itself needs."""

import tempfile
import time
from pathlib import Path

from benchmarks.table import Table, main, seconds
from kcdash import Course
from kcdash.llm.endpoint import Endpoint
from tests.support.openai_server import Answer, OpenAIServer, echo

QUESTIONS = 2000
CONCURRENCY = 40
LATENCY = 1.0


def _slow(body: dict) -> Answer:
    time.sleep(LATENCY)
    return echo(body)


def run() -> Table:
    with tempfile.TemporaryDirectory() as folder, OpenAIServer() as server:
        server.answer = _slow
        questions = Path(folder) / "questions.csv"
        rows = (f"q{number},What is {number} plus {number + 7}?\n" for number in range(QUESTIONS))
        questions.write_text("Problem Name,Question\n" + "".join(rows))
        course = Course(Path(folder) / "course.duckdb", create=True)
        course.import_files([questions])
        model = course.extraction.language_model(Endpoint(server.url, concurrency=CONCURRENCY))
        taken = seconds(model.run)
        calls, answered = len(server.calls), len(course.extraction.raw_kcs())
        again = seconds(model.run)
        course.close()
    ideal = QUESTIONS * LATENCY / CONCURRENCY
    if answered != QUESTIONS:
        raise RuntimeError(f"Only {answered} of {QUESTIONS} questions were answered.")
    return Table(
        "Extraction by a language model",
        f"{QUESTIONS:,} distinct questions, {CONCURRENCY} at a time, through the SDK to a loopback server "
        f"that takes {LATENCY:g} s for each. Every reply is committed to the course as it arrives.",
        ["Run", "Calls", "Seconds", "Ideal seconds", "Ratio"],
        [
            ["First", calls, f"{taken:.1f}", f"{ideal:.0f}", f"{taken / ideal:.2f}"],
            ["Again", len(server.calls) - calls, f"{again:.1f}", "", ""],
        ],
    )


if __name__ == "__main__":
    main(run)
