"""Question banks, and joining them to results."""

import gzip

import pytest

from kcdash import KcdashError
from kcdash.content.matching import Matcher
from kcdash.domain.question import Part, Question, plain_text
from kcdash.domain.quiz import QuizQuestion
from tests.support import platforms
from tests.support.content import picture, read, zipped
from tests.support.platforms import Asked, Paper, Sitting

BANKS = [platforms.qti_package, platforms.moodle_bank]


def whole(name, text, *options, answer=""):
    passages = tuple((Part("text", option),) for option in options)
    return Question(f"id-{name}", (Part("text", text),), name, options=passages, answer=answer)


def joined(bank, **seen):
    found = Matcher([*bank, QuizQuestion("Q. 1", **seen).content("item")]).candidates("item", "")
    return [question.problem for question in found]


@pytest.mark.parametrize("write", BANKS)
def test_a_bank_gives_text_pictures_options_and_keys(tmp_path, write):
    contents = read(write(tmp_path, [Paper("A", [Asked(1, "Is x < 2?", ("a & b", "c"), picture())])]))
    (question,) = contents.questions
    assert (plain_text(question.stem), question.answer) == ("Is x < 2?", "a & b")
    assert list(map(plain_text, question.options)) == ["a & b", "c"]
    assert list(contents.media) == [question.stem[1].media]
    assert not contents.notes


def test_qti_keys_leave_out_what_must_not_be_ticked(tmp_path):
    labels = "".join(
        f'<response_label ident="{n}"><material><mattext>{n}</mattext></material></response_label>'
        for n in "234"
    )
    stem = '&lt;img src="https://example.edu/e" data-equation-content="x^2"&gt; is even for'
    test = '<varequal respident="r">{}</varequal>'.format
    (tmp_path / "q.xml").write_text(
        f'<questestinterop><item ident="i"><presentation><material><mattext texttype="text/html">{stem}'
        f'</mattext></material><response_lid ident="r">{labels}</response_lid></presentation>'
        f"<respcondition><conditionvar>{test(3)}</conditionvar></respcondition>"
        f"<respcondition><conditionvar><and>{test(2)}<not>{test(3)}</not>{test(4)}</and></conditionvar>"
        "<setvar>100</setvar></respcondition></item></questestinterop>"
    )
    (question,) = read(tmp_path / "q.xml").questions
    assert (plain_text(question.stem), question.answer) == ("$$x^2$$ is even for", "2; 4")


def test_moodle_cloze_and_matching(tmp_path):
    (tmp_path / "q.xml").write_text(
        '<quiz><question type="cloze"><questiontext><text>2 + 2 is {1:MC:3~=4#Yes}.</text></questiontext>'
        '</question><question type="matching"><questiontext><text>Match</text></questiontext>'
        "<subquestion><text>H</text><answer><text>1</text></answer></subquestion></question></quiz>"
    )
    found = [(plain_text(one.stem), one.answer) for one in read(tmp_path / "q.xml").questions]
    assert found == [("2 + 2 is ____.", "4"), ("Match", "H → 1")]


def test_gift_and_backups_get_advice(tmp_path):
    (tmp_path / "q.txt").write_text("::One:: Red, green, or blue? {\n=red\n~green\n}\n")
    (tmp_path / "course.mbz").write_bytes(gzip.compress(bytes(999)))
    backup = zipped(tmp_path, {"moodle_backup.xml": "<moodle_backup/>", "log.txt": "a,b,c\n" * 99})
    for path, kind in ((tmp_path / "q.txt", "GIFT"), (tmp_path / "course.mbz", "backup"), (backup, "backup")):
        with pytest.raises(KcdashError, match=f"{kind}.*Moodle XML"):
            read(path)


def test_text_is_matched_however_an_export_spaces_it_but_not_across_operators():
    bank = [whole("list", "Sort these:\n1. H₂O\n2. salt"), whole("plus", "What is 2 + 3?")]
    assert joined(bank, text="SORT these:H2Osalt") == ["list"]
    assert joined(bank, text="What is 2+3? [a picture]") == ["plus"]
    assert joined(bank, text="What is 2 - 3?") == ["item"]


def test_options_and_keys_decide_between_equal_texts():
    bank = [whole(key, "Which?", *options, answer=key) for options in ("ab", "cd") for key in options]
    assert joined(bank, text="Which?", chosen=("c", "d"), answer="d") == ["d"]
    assert joined(bank, text="Which?", chosen=("c", "d")) == ["item"]
    assert joined(bank[:1], text="Which?", chosen=("x", "y")) == ["item"]


def test_results_without_text_join_by_name_or_id():
    matcher = Matcher([whole("Keys", "Which are keys?")])
    assert matcher.candidates("keys", "") == matcher.candidates("id-Keys", "") != []


@pytest.mark.parametrize(("write", "order"), [(BANKS[0], 1), (BANKS[1], -1)])
def test_the_bank_takes_the_place_of_bare_text_in_either_order(course, tmp_path, write, order):
    (paper,) = platforms.simulated_papers(1, questions=2)
    paper.questions[0].picture = picture()
    for path in [platforms.canvas_file(tmp_path, paper), write(tmp_path, [paper])][::order]:
        course.import_files([path])
    questions = course.content.questions()
    assert set(course.items()["question"]) == set(questions)
    assert [[part.kind for part in one.stem] for one in questions.values()] == [["text", "image"], ["text"]]


def test_questions_that_differ_only_in_their_pictures_are_joined_by_their_order(course, tmp_path):
    shown = [("Name it.", "red"), ("", "green"), ("Name it.", "blue")]
    asked = [Asked(n, text, picture=picture(colour=colour)) for n, (text, colour) in enumerate(shown, 1)]
    paper = Paper("Maps", asked, [Sitting(1, {1: True, 2: True, 3: False})])
    course.import_files([platforms.canvas_file(tmp_path, paper)])
    assert course.content.matching().matched_items == 2
    course.import_files([platforms.qti_package(tmp_path, [paper])])
    assert list(course.items()["question"]) == ["g1", "g2", "g3"]
