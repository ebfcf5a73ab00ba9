from dataclasses import replace

import pytest
from click.testing import CliRunner

from kcdash import Course
from kcdash.cli import kcdash
from kcdash.curation import edits
from kcdash.curation.studio import Conflict
from kcdash.errors import KcdashError
from kcdash.importing.formats.objective_list import Objective
from kcdash.llm.endpoint import Endpoint
from kcdash.store import responses
from tests.support import chatbot
from tests.support.openai_server import OpenAIServer
from tests.support.pages import labelled, opened, press
from tests.support.wordy_course import SUBJECTS

TIDES, ACIDS = 0, 1
CODES = [f"LO{number}" for number in range(6)]  # objectives whose wording tells nothing


def main_kcs(model):
    return [model.tags[item][0] for item in sorted(model.tags)]


@pytest.fixture
def wordy(build, subjects):
    return build.add(subjects)


def test_each_question_gets_the_objective_that_it_is_about(wordy):
    model = wordy.objectives.tag(map(Objective, CODES, SUBJECTS), "Mine")
    assert main_kcs(model) == [item % 6 for item in range(48)]
    assert (model.name, model.shaped, len(model.unchecked_items)) == ("Mine", False, 48)
    assert all(kc.kept for kc in model.kcs.values())
    queue = wordy.objectives.check("Mine").queue()
    assert {one.question: one.choices[0] for one in queue} == {f"q{n}": n % 6 for n in range(48)}
    assert all(len(set(one.choices)) == 3 and not one.fits_none for one in queue)


def test_a_few_answers_teach_the_rest_survive_a_restart_and_can_be_undone(wordy):
    first = wordy.objectives.tag(CODES)
    assert main_kcs(first) != [item % 6 for item in range(48)]
    for _ in range(8):
        checking = wordy.objectives.check("Objectives")
        question = checking.queue()[0].question
        checking.answer(question, [int(question[1:]) % 6])
    wordy.close()
    checking = Course(wordy.path).objectives.check("Objectives")
    assert main_kcs(checking.model) == [item % 6 for item in range(48)]
    assert checking.counts() == {"unchecked": 40, "checked": 8, "new": 0}
    assert [model.name for model in wordy.models()] == ["Objectives"]
    for _ in range(8):
        checking.studio.undo()
    assert checking.model == first


def test_no_answer_overwrites_a_tag_that_was_set_or_approved_elsewhere(wordy):
    wordy.objectives.tag(SUBJECTS)
    wordy.studio("Objectives").apply(edits.MoveItems((2,), TIDES), edits.Approve(ACIDS))
    checking = wordy.objectives.check("Objectives")
    model = checking.answer("q1", [5])
    assert model.tags[2] == (TIDES,)
    assert model.items_of[ACIDS][:7] == tuple(range(7, 48, 6))
    assert checking.counts()["checked"] == 9


def test_an_answer_from_a_stale_tab_is_refused(wordy):
    wordy.objectives.tag(SUBJECTS)
    stale = wordy.objectives.check("Objectives")
    wordy.objectives.check("Objectives").answer("q0", [ACIDS])
    with pytest.raises(Conflict):
        stale.answer("q1", [TIDES])


def test_a_new_list_keeps_answers_and_no_other_model_is_replaced(wordy):
    first = wordy.objectives.tag(SUBJECTS[:3])
    assert wordy.objectives.tag(SUBJECTS[:3]) == first
    answered = wordy.objectives.check("Objectives").answer("q0", [TIDES])
    model = wordy.objectives.tag(SUBJECTS[2:])
    assert [kc.name for kc in model.kcs.values()] == [SUBJECTS[TIDES], *SUBJECTS[2:]]
    assert model.labels()[5] == (SUBJECTS[5],)
    assert wordy.studio("Objectives").undo() == answered
    wordy.clusters.generate(6)
    with pytest.raises(KcdashError, match="already has a model named “Generated”"):
        wordy.objectives.tag(SUBJECTS, "Generated")


def test_a_single_objective_that_is_too_long_for_a_name_stays_whole(wordy):
    model = wordy.objectives.tag([text := " ".join(SUBJECTS * 3)])
    assert (model.kcs[0].description, len(model.tags)) == (text, 48)


def test_gaps_are_listed_and_kcs_drafted_for_questions_that_fit_none(build, subjects):
    course = build.add([*subjects, *["bread yeast dough oven"] * 2])
    course.objectives.tag([*SUBJECTS[:5], "bread yeast dough oven"])
    checking = course.objectives.check("Objectives")
    checking.answer("q5", [])
    assert checking.misfits() == [f"q{n}" for n in range(5, 48, 6)]
    (draft,) = checking.drafts()
    assert set(draft.name.split()) & set(SUBJECTS[5].split())
    model = checking.add(draft)
    assert model.items_of[6] == tuple(range(5, 48, 6))
    assert checking.misfits() == []
    checking.accept_rest()
    checking.studio.apply(edits.Create("Knots"))
    assert checking.coverage().head(3).to_numpy().tolist() == [
        ["Knots", 0, 0, "none"],
        ["bread yeast dough oven", 2, 2, "too few"],
        [SUBJECTS[0], 8, 8, ""],
    ]


def test_next_terms_questions_are_tagged_in_any_model(build, subjects):
    course = build.add(subjects)
    before = course.clusters.generate(6)
    build.add([*subjects, *SUBJECTS[:2]])
    checking = course.objectives.check("Generated")
    assert checking.counts()["new"] == 2
    after = checking.propose()
    assert after.tags == {**before.tags, 48: before.tags[0][:1], 49: before.tags[1][:1]}
    assert {one.question for one in checking.queue()} == {"q48", "q49"}


def test_proposals_read_no_answers(build):
    def scores(course, name):
        assert not course.objectives.tag(SUBJECTS, name).shaped
        return course.objectives.check(name)._now.proposals.scores.tolist()

    course = build.with_students()
    before, log = scores(course, "Before"), responses.load(course.store)
    build.with_students(replace(build.simulated.responses, correct=1 - log.correct))
    assert not (responses.load(course.store).correct == log.correct).all()
    assert scores(course, "After") == before


def test_a_language_model_chooses_once_after_its_cost_is_shown(wordy):
    wordy.objectives.tag(SUBJECTS)
    wordy.objectives.check("Objectives").answer("q0", [ACIDS])
    with OpenAIServer() as server:
        server.answer, endpoint = chatbot.answer, Endpoint(server.url, "chooser")
        choosing = wordy.objectives.check("Objectives").choosing(endpoint)
        assert "will be sent to chooser" in choosing.sentence() and not server.chats
        model = choosing.run()
        assert main_kcs(model) == [ACIDS, *(item % 6 for item in range(1, 48))]
        assert not model.unchecked_items
        assert "nothing left" in wordy.objectives.check("Objectives").choosing(endpoint).sentence()


def test_the_command_tags_asks_and_reports(wordy, tmp_path):
    (path := tmp_path / "list.txt").write_text("\n".join(SUBJECTS))
    command = ["tag", str(wordy.path), str(path), "--name", "Mine", "--ask"]
    output = CliRunner().invoke(kcdash, command, input="1\nwhat\n1\n\n", catch_exceptions=False).output
    assert "Saved “Mine”: 6 KCs, on 48 items." in output
    assert "--ask: 46 questions." in output
    assert main_kcs(wordy.model("Mine")) == [item % 6 for item in range(48)]


def test_the_page_takes_a_list_and_an_answer(wordy):
    def choose(label):
        assert not press(page, wordy, label).error

    page = opened("kcs", wordy, view="Your objectives")
    labelled(page.text_area, "Paste your objectives, one a line").set_value("\n".join(SUBJECTS))
    choose("Tag the questions")
    first, second, *_ = wordy.objectives.check("Objectives").queue()
    choose("Skip")
    choose(SUBJECTS[second.choices[1]])
    model = wordy.model("Objectives")
    assert model.seen_items - model.unchecked_items == {item := int(second.question[1:])}
    assert model.tags[item] == second.choices[1:2]
    choose("Undo")
    assert wordy.objectives.check("Objectives").queue()[0] == first
