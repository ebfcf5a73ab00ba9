import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcdash.drafting.naming import local_prompts
from kcdash.drafting.naming.briefs import CHARACTERS_OF_QUESTIONS, Brief, representatives
from kcdash.drafting.naming.unique_names import Proposal, split_focus, unique_names


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Tides (spring and neap).", ("Tides", "spring and neap")),
        ('"tides: spring and neap"', ("Tides", "spring and neap")),
        ("Sea level (SL) change (ice (melt))", ("Sea level (SL) change", "ice (melt)")),
        ("Sea level (SL) change", ("Sea level (SL) change", "")),
        ("Tides (high water (at a full moon))", ("Tides", "high water")),
        ("潮汐（大潮）", ("潮汐", "大潮")),
        ("Understanding and applying the COUNT(*) function", ("COUNT(*) function", "")),
        (
            "Reading tide tables for harbours in the north of the country",
            ("Reading tide tables for harbours", ""),
        ),
        ("Tides (and currents)", ("Tides", "currents")),
        ("**A~~B**", ("A~B", "")),
    ],
)
def test_names_are_short_and_plain(written, expected):
    assert split_focus(written) == expected


def test_a_shared_name_gets_the_focus_then_a_key_phrase_and_never_a_number():
    written = ["Tides (Spring tides)", "Tides (neap)", "Tides (neap)", "Tides (2)", "Tides", "Moons (phases)"]
    details = {2: ["Tides", "Tide tables"]}
    proposals = {
        n: Proposal(text, details.get(n, []), f"Old {'abcdef'[n]}") for n, text in enumerate(written)
    }
    assert unique_names(proposals, []) == {
        0: "Tides: spring tides",
        1: "Tides: neap",
        2: "Tides",
        5: "Moons",
    }


def test_names_that_say_the_same_are_told_apart_by_a_short_question():
    proposals = {
        0: Proposal("Adding roots (various)", [], "a", "√2 + √8 = ?"),
        1: Proposal("Root addition (adding a root)", [], "b", "What is the sum of these two roots?"),
    }
    assert unique_names(proposals, []) == {0: "Adding roots (√2 + √8)", 1: "Root addition"}


def test_a_vague_name_shows_its_focus():
    phrases = ["Neap tide", "Moon"]
    written = ["Key concepts (neap tides)", "Neap tides (the moon)"]
    proposals = {number: Proposal(text, phrases, "") for number, text in enumerate(written)}
    assert unique_names(proposals, []) == {0: "Key concepts: neap tides", 1: "Neap tides"}


def test_a_hyphen_or_an_acronym_tells_no_two_names_apart():
    proposals = {
        0: Proposal("Sea-level change (SL change)", ["Ice"], "a"),
        1: Proposal("Sea level change (SL change)", ["Warming"], "b"),
    }
    assert unique_names(proposals, []) == {0: "Sea-level change", 1: "Sea level change: warming"}


WORDS = st.sampled_from(["a", "Tides", "tides", "Tides (neap)", "Tides: neap", "Moons", "", "(", "7"])


@given(st.lists(st.tuples(WORDS, st.lists(WORDS, max_size=2)), max_size=4), st.permutations(range(5)))
def test_all_names_differ_whatever_the_model_writes(written, order):
    current = [["Tides", "Moons", "Tides: neap", "A", "Other"][place] for place in order]
    proposals = {number: Proposal(*one, current[number]) for number, one in enumerate(written)}
    names = dict(enumerate(current)) | unique_names(proposals, current[len(written) :])
    assert len({name.casefold() for name in names.values() if name}) == 5
    again = {number: proposal._replace(current=names[number]) for number, proposal in proposals.items()}
    assert names | unique_names(again, current[len(written) :]) == names


def test_the_questions_shown_cover_the_kc():
    tides = [f"When is high tide at harbour {number}? " * 6 for number in range(5)]
    chosen = representatives([*tides, "Name the phases of the moon."])
    assert (chosen[0] in tides, chosen[1]) == (True, "Name the phases of the moon.")
    assert sum(map(len, chosen)) <= CHARACTERS_OF_QUESTIONS


def test_reading_a_local_reply():
    brief = Brief("KC", "", ("Why?",))
    assert local_prompts.read_reply(brief, " explain tides.\n\nName: Tides\nName: No") == (
        "Tides",
        "Students can explain tides.",
    )
    assert local_prompts.read_reply(brief, " Explain tides.") is None
    titled = " Find tides in Fundy.\nName: High Tides of Fundy (Laplace's Law in GIS)"
    assert local_prompts.read_reply(brief, titled)[0] == "High tides of Fundy (Laplace's law in GIS)"
    assert [local_prompts.is_complete(text) for text in (" A\n\nName: B", " A\nName: B\n")] == [False, True]


def test_a_model_that_runs_on_is_made_to_give_a_name():
    limit = local_prompts.LONGEST_FIRST_LINE
    so_far = [(" list", 1), (" list a, b", limit), (" list.\n", 3), (" list.\nName: Lists", limit)]
    assert [local_prompts.second_line("KC", *one) for one in so_far] == ["", "…\nName:", "Name:", ""]
