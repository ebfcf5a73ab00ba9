"""A new format is one file, as the top half of this one is, and one line in the list of readers."""

import json

from kcdash import Course
from kcdash.domain.outcome import Outcome
from kcdash.domain.question import Part, Question, RawKC
from kcdash.domain.step import Step
from kcdash.importing.files.tables import read_small_table
from kcdash.importing.formats import response_table
from kcdash.importing.formats.log import read_log
from kcdash.importing.formats.reader import Contents, KCFile, KCRow, table_reader
from kcdash.importing.formats.readers import READERS
from kcdash.importing.formats.reading import read_files
from kcdash.store import responses
from tests.support.content import picture, table, zipped


def read_cards(file, upload, progress):
    """A row for each turn of a flash card: who turned it, its front, its deck and whether they knew it."""
    roles = {"student": "Player", "question": "Card", "correct": "Knew"}
    cards = {card: (front, deck) for _, card, front, deck, _ in read_small_table(file).rows}
    decks = [KCRow("", Step("", card, ""), {"Decks": (deck,)}) for card, (_, deck) in cards.items()]
    return Contents(
        logs=[read_log(file, response_table.layout(file, roles), progress)],
        questions=[Question(card, (Part("text", front),), card) for card, (front, _) in cards.items()],
        kc_files=[KCFile(file.name, ["Decks"], decks, from_datashop=False)],
        raw_kcs={card: [RawKC(card, deck, front)] for card, (front, deck) in cards.items()},
        notes=["The backs of the cards were left out."],
    )


CARDS = table_reader("flash cards", lambda file, upload: file.column("Deck") is not None, read_cards)


def test_one_new_reader_brings_responses_questions_and_kc_models(tmp_path):
    (tmp_path / "cards.csv").write_bytes(
        table(
            ["Player", "Card", "Front", "Deck", "Knew"],
            ["ann", "c1", "Capital of Peru?", "Capitals", "yes"],
            ["ann", "c2", "Longest river?", "Rivers", "no"],
            ["bob", "c2", "Longest river?", "Rivers", "yes"],
        )
    )
    course = Course(tmp_path / "course.duckdb", create=True)
    READERS.insert(0, CARDS)
    try:
        report = course.import_files([tmp_path / "cards.csv"])
    finally:
        READERS.remove(CARDS)
    assert (report.files, report.notes) == (
        {"cards.csv": ["flash cards"]},
        ["The backs of the cards were left out."],
    )
    counts = {"students": 2, "items": 2, "responses": 3, "questions": 2, "matched_items": 2}
    assert course.info() == {**counts, "models": {"Decks": 2}}
    assert responses.load(course.store).correct.tolist() == [
        Outcome.CORRECT,
        Outcome.INCORRECT,
        Outcome.CORRECT,
    ]
    assert course.has_raw_kcs


def test_each_given_file_has_one_record_with_the_media_that_its_questions_show(tmp_path):
    raw = json.dumps({"id": "p", "knowledge_components": [{"name": "Colours"}]})
    questions = table(["Problem Name", "Question", "Image"], ["p", "Which colour?", "a.png"])
    inner = zipped(tmp_path, {"raw.jsonl": raw}).read_bytes()
    archive = zipped(tmp_path, {"questions.csv": questions, "inner.zip": inner})
    (tmp_path / "a.png").write_bytes(picture())
    loose, packed = read_files([tmp_path / "a.png", archive])
    assert (loose.name, loose.kinds, loose.is_empty) == ("a.png", ["question content"], True)
    assert (packed.name, packed.kinds) == (archive.name, ["question content", "raw KCs"])
    assert list(packed.media) == [packed.questions[0].stem[1].media]
    assert list(packed.raw_kcs) == ["p"]
