"""One prompt drafts a course, by every route."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from kcdash import KcdashError
from kcdash.cli import kcdash
from kcdash.curation import edits
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.language_models import Room
from kcdash.store import doubted_keys
from tests.support import chatbot, replays
from tests.support.chatbot import converse, questions_in, reply_to
from tests.support.content import table
from tests.support.openai_server import Answer, OpenAIServer, completion, echo, error, text_of
from tests.support.wordy_course import SUBJECTS


@pytest.fixture
def wordy(build, subjects):
    return build.add(subjects)


@pytest.fixture
def server():
    with OpenAIServer() as running:
        running.answer = chatbot.answer
        yield running


def is_right(model, subjects):
    return model.labels() == {item: (f"Explain {subject}",) for item, subject in enumerate(subjects)}


def run(*words):
    return CliRunner().invoke(kcdash, [*map(str, words)], catch_exceptions=False)


def test_one_prompt_and_one_reply_give_the_model(wordy, subjects):
    [prompt] = wordy.chatbot.prompts()
    assert prompt.questions == len(questions_in(prompt.text)) == 48
    pasted = wordy.chatbot.paste(reply_to(prompt.text))
    assert pasted.sentence == "Took 6 skills and tags for 48 questions from the reply."
    model = wordy.clusters.generate()
    assert is_right(model, subjects) and not model.shaped
    assert {topic.name for topic in model.topics.values()} == {"Odd", "Even"}
    assert {kc.description for kc in model.kcs.values()} == {"Can do it."}
    assert wordy.chatbot.prompts() == []


def test_a_larger_course_takes_the_list_first_and_then_tags_in_parts(wordy, subjects):
    room, task = Room(20, 100_000), wordy.chatbot
    [listing] = task.prompts(room=room)
    assert task.paste(reply_to(listing.text)).sentence.startswith("Took 6 skills from the reply.")
    parts = task.prompts(room=room)
    assert [part.questions for part in parts] == [16, 16, 16]
    for part in reversed(parts):
        task.paste(reply_to(part.text))
    assert is_right(wordy.clusters.generate(), subjects)


def test_a_scenario_is_given_once_and_code_is_not_cut_in_two(course, tmp_path, quick_encoder):
    story = "A cart of ten kilograms rolls down a long ramp from rest, and there is no friction on the way."
    rows = [(f"q{n}", f"{story} {asking}") for n, asking in enumerate(["How fast?", "How far?", "How long?"])]
    query = "How many rows will be in the result of the query that is shown below, on the data of today?"
    query += "\nSELECT a FROM t\n"
    rows += [("s1", f"{query}WHERE a = 1"), ("s2", f"{query}WHERE a = 2")]
    (tmp_path / "q.csv").write_bytes(table(("Problem Name", "Question"), *rows))
    course.import_files([tmp_path / "q.csv"])
    [prompt] = course.chatbot.prompts()
    assert prompt.text.count(story) == 1 and prompt.text.count("(same scenario) How") == 3
    assert "SELECT a FROM t ¶ WHERE a = 2" in prompt.text


def test_new_questions_take_a_short_prompt_that_changes_nothing_else(build, subjects):
    course = build.add(subjects)
    converse(course.chatbot)
    course.clusters.generate()
    working = course.working("Generated")
    tides = working.model.tags[0][0]
    before = working.apply(edits.Rename(tides, "tide moon ocean ebb, renamed"), edits.Approve(tides))
    new = [("q48", "Why does the moon pull?"), ("q49", "Why must we knead the sourdough?")]
    (build.folder / "new.csv").write_bytes(table(("Problem Name", "Question"), *new))
    course.import_files([build.folder / "new.csv"])
    working = course.working("Generated")
    assert (working.need(), working.untagged()) == ("tags", 2)
    [prompt] = working.tagging().prompts()
    assert prompt.questions == 2 and "renamed" in prompt.text
    working.tagging().paste(reply_to(prompt.text))
    working = course.working("Generated")
    assert working.model.labels() == before.labels() | {48: before.labels()[0], 49: ("Explain sourdough",)}
    assert working.model.kcs[tides].approved and working.need() is None
    # The list has learnt them, so another size keeps them.
    assert working.resize(5).tags.keys() == set(range(50))
    working.undo()
    assert working.undo() == before


def test_a_doubted_key_lapses_when_the_question_is_corrected(course, tmp_path, quick_encoder):
    def give(key):
        rows = ("mean", "What is the mean of 3, 9, 6 and 2?", key), ("tide", "What moves a tide?", "The moon")
        (tmp_path / "q.csv").write_bytes(table(("Problem Name", "Question", "Answer"), *rows))
        course.import_files([tmp_path / "q.csv"])

    give("9")
    [prompt] = course.chatbot.prompts()
    number = next(n for n, text in questions_in(prompt.text).items() if "[Key: 9]" in text)
    assert (
        "doubts 1 answer key"
        in course.chatbot.paste(f"{reply_to(prompt.text)}\nKEY {number} | It is 5.").sentence
    )
    assert doubted_keys.by_item(course.store) == {0: "It is 5."}
    give("5")
    assert doubted_keys.by_item(course.store) == {}


def test_a_question_that_tests_nothing_is_not_asked_about_again(wordy):
    lines = reply_to(wordy.chatbot.prompts()[0].text).split("\n")
    lines[-3] = lines[-3].rpartition("|")[0] + "| none"
    wordy.chatbot.paste("\n".join(lines))
    model = wordy.clusters.generate()
    assert (wordy.chatbot.prompts(), len(model.tags), wordy.working(model.name).untagged()) == ([], 47, 0)


def test_drafting_afresh_keeps_the_list_until_a_reply_replaces_it(wordy, subjects):
    converse(wordy.chatbot)
    [prompt] = wordy.chatbot.afresh().prompts()
    assert "SKILLS" not in prompt.text and is_right(wordy.clusters.generate(), subjects)
    wordy.chatbot.afresh().paste(reply_to(prompt.text, lambda text: ("All", chatbot.skill_of(text)[0])))
    assert {kc.name for kc in wordy.clusters.generate().kcs.values()} == {"Odd", "Even"}


def test_the_list_survives_an_export_and_an_import(wordy, subjects, tmp_path):
    converse(wordy.chatbot)
    before = wordy.clusters.generate()
    wordy.exports.write("Generated", "raw-kcs", tmp_path / "list.jsonl")
    wordy.extraction.import_file(tmp_path / "list.jsonl")
    after = wordy.clusters.generate()
    assert (after.kcs, after.tags, after.topics) == (before.kcs, before.tags, before.topics)


def test_the_commands_print_the_prompt_and_take_its_reply(wordy, subjects, tmp_path):
    (tmp_path / "reply.txt").write_text(reply_to(prompt := run("chatbot", wordy.path).stdout))
    assert "48 of 48 questions" in run("chatbot", wordy.path, tmp_path / "reply.txt").output
    assert "6 KCs in 2 topics" in run("cluster", wordy.path).output
    assert is_right(wordy.model("Generated"), subjects)
    with pytest.raises(KcdashError, match="the prompt itself"):
        wordy.chatbot.paste(prompt)


def test_an_endpoint_drafts_in_one_command_after_showing_the_cost(wordy, subjects, server):
    command = "cluster", wordy.path, "--with", "openai", "--base-url", server.url
    assert "Estimate:" in run(*command, "--dry-run").output
    assert (server.chats, wordy.models()) == ([], [])
    run(*command)
    assert is_right(wordy.model("Generated"), subjects)
    sent = len(server.chats)
    assert "nothing left to ask" in run(*command).output and len(server.chats) == sent


def test_prompts_shrink_until_they_fit_the_context(wordy, subjects, server):
    refusal = error(400, "the request exceeds the available context size")
    server.answer = lambda body: refusal if len(questions_in(text_of(body))) > 8 else chatbot.answer(body)
    wordy.chatbot.ask(Endpoint(server.url, "small"))
    assert is_right(wordy.clusters.generate(), subjects)


def test_a_model_that_only_chats_is_asked_a_few_times_at_most(wordy, server):
    server.answer = lambda body: completion("What an interesting course!")
    with pytest.raises(KcdashError, match="gave no usable reply"):
        wordy.chatbot.ask(Endpoint(server.url, "small"))
    assert len(server.chats) == 1


def test_a_reply_in_the_schema_of_a_local_server_is_read(wordy, server):
    def in_schema(body):
        members = body["response_format"]["json_schema"]["schema"]
        reply = {
            key: {"topic": "All", "name": f"Skill {key}", "sentence": "It is."} if key[0] == "S" else ["S2"]
            for key in members["required"]
        }
        return completion(json.dumps(reply))

    server.answer = in_schema
    wordy.chatbot.ask(Endpoint(server.url, "small"))
    assert set(wordy.clusters.generate().labels().values()) == {("Skill S2",)}


def test_questions_with_figures_are_first_shown_to_the_endpoint(sample, server):
    server.answer = lambda body: (chatbot.answer if "\nQUESTIONS\n" in text_of(body) else echo)(body)
    with_media = [one for one in sample.content.questions().values() if any(p.media for p in one.parts())]
    endpoint = Endpoint(server.url, "seeing")
    assert sample.chatbot.needs(endpoint).startswith("Figures and audio go first")
    sample.chatbot.ask(endpoint)
    prompts = [text_of(body) for body in server.chats if "\nQUESTIONS\n" in text_of(body)]
    assert 0 < len(server.chats) - len(prompts) <= len(with_media)
    assert any("[Figure: tests Skill of" in prompt for prompt in prompts)
    assert sample.chatbot.status().waiting == 0


def test_ollamas_cloud_models_are_said_to_leave_the_machine(server):
    shown = {"remote_host": "https://ollama.com:443", "remote_model": "big"}
    server.intercept = lambda call: Answer(shown if call.body["model"] == "big-cloud" else {})
    assert Endpoint(server.url, "small").destination.endswith("on this computer")
    assert Endpoint(server.url, "big-cloud").destination.startswith("ollama.com, off this computer")


@pytest.mark.parametrize(
    "details", [{"details": {"family": "gptoss"}}, {"thinking": {"values": ["low", "medium", "high"]}}, {}]
)
def test_a_model_that_cannot_stop_thinking_gets_room_for_it(wordy, server, details):
    ollama = replays.Ollama(answer=chatbot.answer)
    server.intercept = lambda call: Answer(details) if call.path == "/api/show" else ollama(call)
    wordy.chatbot.ask(Endpoint(server.url, "own"))
    first = ollama.chats[0]
    assert (first["think"], first["options"]["num_predict"] >= 8000) == (
        ("low", True) if details else (False, False)
    )
    assert wordy.chatbot.status().waiting == 0


def test_a_draft_reads_no_answers_and_refining_reads_only_the_drafting_students(build, monkeypatch):
    monkeypatch.setattr("kcdash.curation.review.FEWEST_ANSWERS", 10)
    course, log = build.with_students(), build.simulated.responses
    draft, advice = course.clusters.generate(), course.clusters.recommendation()
    misfiled = {item: draft.tags[item + 1] for item in range(0, 12, 2)}
    course.add_model(replace(draft, name="Rough", tags={**draft.tags, **misfiled}))
    refined = course.clusters.refine("Rough")
    assert (refined.name, refined.parent, refined.shaped, draft.shaped) == (
        "Rough refined",
        "Rough",
        True,
        False,
    )
    assert course.scores.verdict("Generated").students > course.scores.verdict("Rough refined").students

    is_drafting = course_responses(course).is_drafting[course_responses(course).student]
    build.with_students(replace(log, correct=course_responses(course).correct ^ ~is_drafting))
    assert course.clusters.refine("Rough").tags == refined.tags
    build.with_students(replace(log, correct=1 - log.correct))
    assert (course.clusters.generate(), course.clusters.recommendation()) == (draft, advice)


def course_responses(course):
    from kcdash.store import responses

    return responses.load(course.store)


def test_a_small_class_is_not_refined(build):
    course = build.with_students()
    course.clusters.generate()
    with pytest.raises(KcdashError, match="Too few students"):
        course.clusters.refine("Generated")


def test_every_size_keeps_a_questions_further_skills_and_merges_within_topics_first(build, subjects):
    course = build.add(subjects)
    lines = [
        {
            "id": f"q{n}",
            "knowledge_components": [{"name": f"Skill {kc}", "topic": "AB"[kc % 2]} for kc in kcs],
        }
        for n in range(48)
        for kcs in [[n % 6, (n + 1) % 6][: 1 + (n < 12)]]
    ]
    (build.folder / "list.jsonl").write_text("\n".join(map(json.dumps, lines)))
    course.extraction.import_file(build.folder / "list.jsonl")
    listed = course.clusters.generate()
    assert listed.labels() == {
        n: tuple(kc["name"] for kc in line["knowledge_components"]) for n, line in enumerate(lines)
    }
    assert course.clusters.model_at(2).labels()[0] == ("A", "B")
    for k in range(2, 20):
        model = course.clusters.model_at(k)
        assert len({kc.name for kc in model.kcs.values()}) == k
        assert [len(kcs) for kcs in model.tags.values()] == [len(kcs) for kcs in listed.tags.values()]
        if k > 6:
            assert all(
                new[0].startswith(old[0])
                for new, old in zip(model.labels().values(), listed.labels().values(), strict=True)
            )


@pytest.mark.parametrize("name", ["databases", "java", "fractions", "physics", "classroom"])
def test_a_real_list_is_kept_tag_for_tag(name, course, reference):
    folder = reference / name
    course.import_files([path for path in folder.iterdir() if path.suffix != ".jsonl"])
    if name == "classroom":
        assert 10 <= len(course.clusters.generate().kcs) <= 30
    course.extraction.import_file(folder / "course_kcs.jsonl")
    model, question_of = course.clusters.generate(), course.items().question
    lines = map(json.loads, (folder / "course_kcs.jsonl").read_text(encoding="utf-8").splitlines())
    listed = {
        line["id"]: [(kc["name"], kc["topic"]) for kc in line["knowledge_components"]] for line in lines
    }
    assert {
        question_of[item]: [(model.kcs[kc].name, model.topics[model.kcs[kc].topic].name) for kc in kcs]
        for item, kcs in model.tags.items()
    } == listed
    if name == "databases":
        verdict = course.scores.verdict("Generated", second_opinion=False)
        assert (verdict.outcome, verdict.students) == ("better", course.info()["students"])


def test_objectives_take_the_same_route_and_gain_no_kc(wordy, server):
    wordy.objectives.tag(SUBJECTS[:5])
    before = wordy.objectives.check("Objectives").answer("q0", [1])
    choosing = wordy.objectives.check("Objectives").choosing(Endpoint(server.url, "chooser"))
    assert "will be sent to chooser" in choosing.sentence() and not server.chats
    model = choosing.run()
    assert model.tags == {0: (1,)} | {item: (item % 6,) for item in range(1, 48) if item % 6 != 5}
    assert (model.kcs, model.unchecked_items, model.chosen_by) == (before.kcs, frozenset(), "chooser")
