"""The raw-KC file, and which raw KCs are in use."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcdash.domain.question import Part, Question, RawKC
from kcdash.drafting.key_phrases import builtin
from kcdash.errors import KcdashError
from kcdash.importing.files.uploads import unpack
from kcdash.importing.formats.json_lines import format_line, read_raw_kcs
from kcdash.store import questions, raw_kcs


def line(question, name):
    return format_line(question, [RawKC(question, name, "A description.")])


def read(folder, content):
    (folder / "kcs.jsonl").write_bytes(content)
    with unpack([folder / "kcs.jsonl"]) as (source,):
        return read_raw_kcs(source)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mine.jsonl"
    path.write_text(line("q0", "Imported") + line("q9", "Stray"), encoding="utf-8")
    return path


@pytest.fixture
def phrases(monkeypatch):
    """The built-in extractor without its model: these tests are about what is kept."""
    monkeypatch.setattr(
        builtin, "extract", lambda asked, embed: {q.id: [RawKC(q.id, "Phrase", "d")] for q in asked}
    )


LINES = line("q1", "Passé composé") + line("q2", "Élision")
SPELLINGS = {
    "plain": LINES.encode(),
    "byte order mark": LINES.encode("utf-8-sig"),
    "UTF-16": LINES.encode("utf-16"),
    "blank lines and CRLF": ("\n" + LINES).replace("\n", "\r\n\r\n").encode(),
    "one indented list": json.dumps([json.loads(text) for text in LINES.splitlines()], indent=2).encode(),
    "a line twice": (LINES * 2).encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_alike(tmp_path, spelling):
    assert read(tmp_path, SPELLINGS[spelling]) == {
        "q1": [RawKC("q1", "Passé composé", "A description.")],
        "q2": [RawKC("q2", "Élision", "A description.")],
    }


@pytest.mark.parametrize("content", [b"Problem Name,Question\n", b'{"id": 1, "question": {}}', b"\x89PNG"])
def test_other_files_are_left_alone(tmp_path, content):
    assert read(tmp_path, content) is None


@pytest.mark.parametrize(
    ("third", "fault"),
    [
        ('{"id": "q3", "knowledge_comp', "is not complete, valid JSON"),
        ('{"knowledge_components": []}', "has no id"),
        ('{"id": "q3"}', "has no list"),
        ('{"id": "q3", "knowledge_components": [{}]}', "has a knowledge component without a name"),
        (line("q1", "Other"), "gives q1 other raw KCs"),
    ],
)
def test_a_bad_line_is_named(tmp_path, third, fault):
    with pytest.raises(KcdashError, match=f"Line 3 of kcs.jsonl {fault}"):
        read(tmp_path, (LINES + third).encode())


WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@given(st.dictionaries(WORDS, st.lists(st.tuples(WORDS, WORDS), max_size=3), min_size=1, max_size=4))
def test_what_is_written_is_read_back(tmp_path_factory, listed):
    lines = {question: [RawKC(question, *kc) for kc in kcs] for question, kcs in listed.items()}
    written = "".join(format_line(*entry) for entry in lines.items())
    assert read(tmp_path_factory.getbasetemp(), written.encode()) == lines


def test_a_file_for_another_course_is_refused(course, ask, tmp_path):
    ask("one")
    (tmp_path / "other.jsonl").write_text(line("p7", "Stray"))
    with pytest.raises(KcdashError, match="ids like p7, the course like q0"):
        course.extraction.import_file(tmp_path / "other.jsonl")


def test_the_built_in_extractor_destroys_nothing(course, ask, file, phrases, names):
    ask("one", "two")
    assert course.extraction.import_file(file) == ["q9"]
    course.extraction.ensure()
    assert names() == {"q0": ["Imported"], "q1": ["Phrase"]}
    course.extraction.run_builtin()
    assert names() == {"q0": ["Phrase"], "q1": ["Phrase"]}
    assert course.extraction.status().spare == {"file": 1}
    course.extraction.use("file")
    assert names() == {"q0": ["Imported"], "q1": ["Phrase"]}


@pytest.mark.parametrize("file_first", [True, False])
def test_a_changed_question_sets_its_raw_kcs_aside_and_says_so(course, ask, file, phrases, names, file_first):
    if file_first:
        course.import_files([file])
    ask("one")
    if not file_first:
        course.import_files([file])
    assert names() == {"q0": ["Imported"]}
    ask("something else")
    assert (names(), course.extraction.status().outdated) == ({}, ["q0"])
    course.extraction.ensure()
    assert (names(), course.extraction.status().outdated) == ({"q0": ["Phrase"]}, ["q0"])
    course.extraction.keep_outdated()
    assert (names(), course.extraction.status().outdated) == ({"q0": ["Imported"]}, [])


def test_only_a_changed_question_is_paid_for_again(course, model, ask, server, names):
    model.run()
    ask("new topic")
    model.run()
    assert (len(server.chats), names()["q0"], len(names())) == (7, ["Skill of new topic"], 6)


def test_a_transcript_does_not_outdate_a_file(course, file, names):
    questions.replace_all(course.store, [Question("q0", (Part("audio", "", "key"),))], {"key": b"sound"})
    course.extraction.import_file(file)
    questions.save_transcript(course.store, "key", questions.INSTRUCTOR, "bonjour")
    assert names() == {"q0": ["Imported"]}


def test_a_real_file_comes_back_as_it_went_in(course, reference):
    folder = reference / "databases"
    course.import_files([folder / "llm_kcs.jsonl", folder / "questions.csv"])
    given_lines = map(json.loads, (folder / "llm_kcs.jsonl").read_text(encoding="utf-8").splitlines())
    written = map(json.loads, course.extraction.raw_kc_lines())
    assert {entry["id"]: entry for entry in written} == {entry["id"]: entry for entry in given_lines}
    assert len(raw_kcs.load(course.store)) == 212
