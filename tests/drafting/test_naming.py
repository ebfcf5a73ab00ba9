import pytest
from click.testing import CliRunner

from kcdash import KcdashError
from kcdash.cli import kcdash
from kcdash.curation import edits
from kcdash.errors import Cancelled
from kcdash.llm.endpoint import Endpoint
from tests.support import chatbot
from tests.support.openai_server import OpenAIServer, completion, text_of
from tests.support.wordy_course import SUBJECTS

NAMES = {f"Explain {subject}" for subject in SUBJECTS}


@pytest.fixture
def draft(build, subjects):
    return build.add(subjects).clusters.generate(6, "Draft")


@pytest.fixture
def server():
    with OpenAIServer() as running:
        running.answer = chatbot.answer
        yield running


@pytest.fixture
def endpoint(server):
    return Endpoint(server.url, concurrency=1)


def names(model):
    return {kc.name for kc in model.kcs.values()}


def test_a_draft_is_named_in_place_once_and_can_be_undone(course, draft, endpoint, server):
    naming = course.naming("Draft", endpoint)
    naming.set_subject("General studies")
    plan = naming.plan()
    assert (plan.kcs, plan.to_ask, server.chats) == (6, 6, []) and "under $0.01" in plan.sentence
    named = naming.run()
    assert (named.name, named.origin, named.tags, names(named)) == ("Draft", "generated", draft.tags, NAMES)
    assert "The course: General studies" in text_of(server.chats[0])
    assert course.studio("Draft").undo() == draft
    assert (naming.run(), len(server.chats)) == (named, 1)
    course.clusters.save(draft)
    assert not course.studio("Draft").can_undo


def test_a_chatbot_names_them_too_and_a_reply_for_other_groups_names_none(course, draft):
    reply = chatbot.reply_to(course.naming("Draft", "chatbot").prompts()[0].text)
    course.clusters.generate(2, "Two")
    with pytest.raises(KcdashError, match="names none of the groups"):
        course.naming("Two", "chatbot").paste(reply)
    assert course.naming("Draft", "chatbot").paste(reply).questions == 6
    assert names(course.model("Draft")) == NAMES and course.working("Draft").need() is None


def test_groups_that_get_one_name_are_told_apart(course, draft, endpoint):
    course.clusters.generate(12, "Fine")
    assert len(names(course.naming("Fine", endpoint).run())) == 12


def test_the_subject_never_makes_paid_raw_kcs_due_again(course, draft):
    course.extraction.set_prompt("", "Oceans")
    naming = course.naming("Draft")
    assert naming.subject == "Oceans"
    naming.set_subject("Tides")
    assert (naming.subject, course.extraction.prompt.course) == ("Tides", "Oceans")


def test_edits_made_before_and_while_it_runs_are_kept(course, draft, endpoint):
    def edit_once(done, activity):
        if not made:
            made.append(course.studio("Draft").apply(edits.Rename(0, "Mine"), edits.Approve(1)))

    made = []
    named = course.naming("Draft", endpoint).run(edit_once)
    assert (named.name, named.kcs[0], named.kcs[1]) == ("Draft edited", made[0].kcs[0], made[0].kcs[1])
    assert len(names(named) & NAMES) == 4 and course.model("Draft") == draft
    course.studio(named.name).apply(*map(edits.Approve, named.kcs))
    with pytest.raises(KcdashError, match="no KC to name"):
        course.naming(named.name, endpoint).run()


def test_a_cancelled_run_changes_nothing_and_resumes(course, draft, endpoint, server):
    fine = course.clusters.generate(15, "Fine")
    naming = course.naming("Fine", endpoint)

    def stop_after_one(done, activity):
        if naming.arrived():
            raise Cancelled

    with pytest.raises(Cancelled):
        naming.run(stop_after_one)
    assert (course.model("Fine"), len(naming.arrived()), naming.plan().to_ask) == (fine, 10, 5)
    assert (naming.run().named_by, len(server.chats)) == (endpoint.model, 2)


def test_a_refusal_is_passed_on(course, draft, endpoint, server):
    server.answer = lambda body: completion(None, refusal="No.")
    with pytest.raises(KcdashError, match=r"no usable reply\. The model refused"):
        course.naming("Draft", endpoint).run()


def test_the_command_shows_the_cost_first(course, draft, server):
    def run(*options):
        return CliRunner().invoke(
            kcdash, ["name", str(course.path), "Draft", "--base-url", server.url, *options]
        )

    assert run().exit_code == 2
    assert "Estimate:" in run("--with", "openai", "--dry-run").output and not server.chats
    output = run("--with", "openai", "--subject", "Bees").output
    assert output.index("Estimate:") < output.index("-> Explain") < output.index("“Draft”: 6 KCs")
