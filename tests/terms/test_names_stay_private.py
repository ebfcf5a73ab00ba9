"""Whatever students type or pick, no name, address or id from the class list leaves the course."""

import re
import zipfile

import pytest
from click.testing import CliRunner

from kcdash import Course
from kcdash.cli import kcdash
from kcdash.domain.quiz import Person
from kcdash.importing.privacy import Roster
from kcdash.llm.endpoint import Endpoint
from tests.support import chatbot
from tests.support.content import table
from tests.support.openai_server import OpenAIServer
from tests.support.wordy_course import SUBJECTS

GIVEN = ["Zorya", "Quillon", "Ysolde", "Xanthe", "Évariste", "Okoro"]
PEOPLE = [(given, family) for given in GIVEN for family in ("Vantongeren", "Przybylski", "Featherstone")]
LATECOMER = ("Thandeka", "Mbatha")
SECRET = re.compile(
    "zorya|quillon|ysolde|xanthe|variste|okoro|vantong|przyb|featherst|thandeka|mbatha|88100", re.I
)
# For each kind of question, what the students who get it right and those who get it wrong answer.
PLANTED = [
    ("Zorya Vantongeren", "Quillon Przybylski"),
    ("zorya", "nobody"),
    ("the moon", "I asked evariste and he said so"),
    ("the sun", "PRZYBYLSKI, Okoro"),
    ("the wind", "okoro.featherstone@example.edu"),
    ("the rain", "881003"),
    ("the sea", "Thandeka"),
    ("high tide,Xanthe", "low tide"),
    ("a long essay.\nYsolde helped me.", "another essay by Ysolde"),
    ("spring tide", "neap tide"),
]
WORDS = " ".join(SUBJECTS).split()


def results(folder, platform, week, people):
    texts = [f"How does the {WORDS[n + 10 * week]} affect the {WORDS[n]}?" for n in range(len(PLANTED))]
    time, rows = f"2026-03-0{week + 1} 10:00:00", []
    for number, (given, family) in enumerate(people):
        answers = [(pair[(number + n) % 2], 1 - (number + n) % 2) for n, pair in enumerate(PLANTED)]
        address, lead = f"{given}.{family}@example.edu", [f"{given} {family}", 881000 + number, time, 1]
        rows.append(
            {
                "classic": [*lead, *(cell for answer in answers for cell in answer)],
                "new": [
                    *lead,
                    *(
                        cell
                        for n, one in enumerate(answers)
                        for cell in (10 * week + n, "choice", *one, "Graded")
                    ),
                ],
                "moodle": [family, given, 881000 + number, address, "Finished", time, time, "1 min", 1]
                + [
                    cell
                    for text, one, pair in zip(texts, answers, PLANTED, strict=True)
                    for cell in (text, one[0], "the moon")
                ],
            }[platform]
        )
    lead = ["name", "id", "submitted", "attempt"]
    header = {
        "classic": [
            *lead,
            *(cell for n, text in enumerate(texts) for cell in (f"{10 * week + n}: {text}", "1.0")),
        ],
        "new": [
            *lead,
            *(cell for text in texts for cell in ("ItemID", "ItemType", text, "EarnedPoints", "Status")),
        ],
        "moodle": [
            "Last name",
            "First name",
            "ID number",
            "Email address",
            "State",
            "Started",
            "Completed",
            "Duration",
            "Grade/9",
        ]
        + [f"{word} {n}" for n in range(len(texts)) for word in ("Question", "Response", "Right answer")],
    }[platform]
    (folder / f"Week {week}.csv").write_bytes(table(header, *rows))
    return folder / f"Week {week}.csv"


def imported(path, platform):
    """The latecomer is named in the first quiz, and first listed in the second."""
    course = Course(path, create=True)
    for week, people in enumerate([PEOPLE, [*PEOPLE, LATECOMER]]):
        course.import_files([results(path.parent, platform, week, people)])
    return course


@pytest.mark.parametrize("platform", ["classic", "new", "moodle"])
def test_no_question_and_no_chosen_option_holds_a_name(tmp_path, platform):
    course = imported(tmp_path / "course.duckdb", platform)
    assert course.info()["responses"] == 370
    options = set(course.responses().option.dropna())
    assert options == {"spring tide", "neap tide"}
    assert not SECRET.search(repr(course.content.questions()))


def test_no_prompt_report_kc_name_or_datashop_file_holds_a_name(tmp_path):
    course = imported(tmp_path / "course.duckdb", "classic")

    def run(*arguments):
        return CliRunner().invoke(kcdash, list(map(str, arguments)), catch_exceptions=False).output

    prompt = run("chatbot", course.path)
    run("run", tmp_path / "Week 1.csv", "-o", tmp_path)
    model = course.default_model()
    for name in ("transactions", "kt-benchmark"):
        course.exports.write(model, name, tmp_path / f"{name}.out")
    with zipfile.ZipFile(tmp_path / "kt-benchmark.out") as archive:
        written = [archive.read(name).decode("latin-1") for name in archive.namelist()]
    names = (
        "report.html",
        "kc_model.txt",
        "student_step.txt",
        "transactions.out",
        "kcs.csv",
        "raw_kcs.jsonl",
    )
    written += [(tmp_path / name).read_text() for name in names]
    written += [prompt, repr(course.model(model).kcs)]
    assert "neap tide" in prompt
    # A pseudonym is random hexadecimal digits, which may hold any number.
    assert not SECRET.search(re.sub(r"[0-9a-f]{32}|base64,[^\"')]+|\d*\.\d+", "", "\n".join(written)))


def test_no_request_to_an_endpoint_holds_a_name(tmp_path):
    course = imported(tmp_path / "course.duckdb", "classic")
    with OpenAIServer() as server:
        endpoint = Endpoint(server.url, "any")
        course.extraction.language_model(endpoint).run()
        course.clusters.generate()
        server.answer = chatbot.answer
        course.naming("Generated", endpoint).run()
        course.chatbot.afresh().ask(endpoint)
    sent = "\n".join(call.raw.decode() for call in server.calls)
    assert "neap tide" in sent
    assert not SECRET.search(sent)


@pytest.mark.parametrize(
    ("answer", "is_private"),
    [
        ("it will fail", False),
        ("will", True),
        ("Will did it", True),
        ("12", False),
        ("组长是王芳", True),
        ("w.o-2", False),
        ("wo_2024", True),
    ],
)
def test_an_ordinary_word_is_no_name_in_the_middle_of_an_answer(answer, is_private):
    people = [Person("12", username="wo.2024", name="Will Ode"), Person(name="芳 王")]
    assert Roster(people, "What will happen?").is_in(answer) == is_private
