import pytest
from click.testing import CliRunner

from kcdash import KcdashError
from kcdash.cli import kcdash
from kcdash.curation import edits
from kcdash.domain.kc_model import Topic
from kcdash.errors import Cancelled
from tests.support.openai_server import completion, text_of


def names(model):
    return [kc.name for kc in model.kcs.values()]


def test_a_draft_is_named_in_place_once_and_can_be_undone(course, draft, endpoint, server):
    naming = course.naming("Draft", endpoint)
    naming.set_subject("General studies")
    plan = naming.plan()
    assert (plan.scope, plan.to_ask, naming.is_next_step(), server.calls) == (
        "3 KCs and 1 topic",
        4,
        True,
        [],
    )
    assert "4 requests" in plan.sentence and "under $0.01" in plan.sentence
    named = naming.run()
    assert (named.name, named.origin, named.tags) == ("Draft", "generated", draft.tags)
    assert (names(named), named.kcs[0].description) == (["Tides", "Acids", "Verbs"], "About tides.")
    assert named.topics == {7: Topic("Science", "About science.")}
    assert text_of(server.chats[3]) == "Course: General studies\nSections:\n- Acids\n- Tides"
    assert (naming.run(), naming.plan().to_ask, naming.is_next_step()) == (named, 0, False)
    assert course.studio("Draft").undo() == draft
    assert (naming.run(), len(server.chats)) == (named, 4)


def test_the_subject_never_makes_paid_raw_kcs_due_again(course, draft):
    course.extraction.set_prompt("", "Oceans")
    naming = course.naming("Draft")
    assert naming.subject == "Oceans"
    naming.set_subject("Tides")
    assert (naming.subject, course.extraction.prompt.course) == ("Tides", "Oceans")


def test_kept_kcs_are_neither_sent_nor_changed_and_keep_their_names(course, draft, endpoint, server):
    edited = course.studio("Draft").apply(edits.Approve(0), edits.Rename(1, "verbs"))
    named = course.naming(edited.name, endpoint).run()
    assert (named.kcs[0], named.kcs[1], named.kcs[2].name) == (edited.kcs[0], edited.kcs[1], "Verbs: basics")
    assert len(server.chats) == 2
    course.studio(edited.name).apply(edits.Approve(2))
    with pytest.raises(KcdashError, match="no KC to name"):
        course.naming(edited.name, endpoint).run()


@pytest.mark.parametrize("edited_before", [False, True])
def test_edits_made_while_it_runs_are_kept(course, draft, endpoint, edited_before):
    name = "Draft"
    if edited_before:
        name = course.studio(name).apply(edits.Approve(0), edits.Create("Spare")).name
        course.studio(name).apply(edits.Approve(0, False))

    def edit_once(done, activity):
        if not made:
            made.append(course.studio(name).apply(edits.Rename(0, "Mine"), edits.Untag((5,), 2)))

    made = []
    named = course.naming(name, endpoint).run(edit_once)
    assert (named.name, names(named)[:3]) == ("Draft edited", ["Mine", "Acids", "Phrase verbs"])
    assert (named.tags, course.model("Draft")) == (made[0].tags, draft)
    assert course.studio(named.name).undo() == made[0]


def test_a_cancelled_run_changes_nothing_and_resumes(course, draft, endpoint, server):
    naming = course.naming("Draft", endpoint)

    def stop_after_one(done, activity):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        naming.run(stop_after_one)
    assert (course.model("Draft"), naming.arrived()) == (draft, [("Phrase tides", "Tides", "About tides.")])
    assert (names(naming.use_arrived())[:2], naming.is_next_step()) == (["Tides", "Phrase acids"], True)
    assert (names(naming.run()), len(server.chats)) == (["Tides", "Acids", "Verbs"], 4)


def test_a_refused_kc_keeps_its_name_and_is_tried_again(course, draft, endpoint, server):
    naming, answer, refusal = course.naming("Draft", endpoint), server.answer, completion(None, refusal="No.")
    server.answer = lambda body: refusal
    with pytest.raises(KcdashError, match=r"named no KC\. The model refused"):
        naming.run()
    server.answer = lambda body: refusal if "verbs" in text_of(body) else answer(body)
    assert names(naming.run()) == ["Tides", "Acids", "Phrase verbs"]
    server.answer = answer
    assert names(naming.run())[2] == "Verbs"


def test_name_with_model_saves_nothing(course, draft, endpoint):
    named = course.clusters.name_with_model(draft, endpoint)
    assert (names(named), named.topics[7].name) == (["Tides", "Acids", "Verbs"], "Science")
    assert course.model("Draft") == draft


def test_a_new_draft_under_the_same_name_has_no_naming_to_undo(course, draft, endpoint):
    course.naming("Draft", endpoint).run()
    course.clusters.save(draft)
    assert not course.studio("Draft").can_undo


def test_the_command_shows_the_cost_first(course, draft, server):
    def run(*options):
        return CliRunner().invoke(
            kcdash, ["name", str(course.path), "Draft", "--base-url", server.url, *options]
        )

    assert run().exit_code == 2
    assert "Estimate:" in run("--with", "openai", "--dry-run").output
    assert not server.calls
    output = run("--with", "openai", "--subject", "Bees").output
    assert output.index("Estimate:") < output.index("Phrase tides -> Tides") < output.index("“Draft”: 3 KCs")
    assert text_of(server.chats[0]).startswith("Course: Bees\n")
