"""Whatever a weak chatbot does to a reply, no wrong tag is taken, and asking again completes the list."""

import random
import re
from contextlib import suppress

import pytest

from kcdash.drafting.skill_lists.prompts import Skill
from kcdash.drafting.skill_lists.reading import TagLine, read_lines
from kcdash.drafting.task import UnusableReply
from kcdash.llm.language_models import Room
from tests.support.chatbot import converse, reply_to
from tests.support.content import table
from tests.support.wordy_course import SUBJECTS

SEEDS = range(4)


def chatter(skills, tags, rng):
    return [
        "Sure! Here are 6 skills.",
        "1. First, the list:",
        *skills,
        "2. I was unsure of S1 and S2",
        *tags,
        "Enjoy!",
    ]


def tables(skills, tags, rng):
    head, rule = "| ID | Topic | Name | Sentence |", "|---|---|---|---|"
    return [
        head,
        rule,
        *(f"| {line} |" for line in skills),
        "",
        "| No. | Words | Skills |",
        rule,
        *(f"| {line} |" for line in tags),
    ]


def copied_table(skills, tags, rng):
    return [line.replace(" | ", "\t") for line in [*skills, *tags, ""]]


def bold(skills, tags, rng):
    return [
        "- " + re.sub(r"^(S?\d+) \| ([^|]+) ", r"**\1** | **\2** ", line) for line in [*skills, *tags, ""]
    ]


def short_tags(skills, tags, rng):
    return [*skills, " ".join(re.sub(r" \|.*\| ", ":", line) for line in tags), "END"]


def cut_off(skills, tags, rng):
    text = "\n".join(skills + tags)
    return [text[: rng.randrange(len(text) // 10, len(text))]]


def skipped(skills, tags, rng):
    return skills + rng.sample(tags, len(tags) - 7)


def repeated(skills, tags, rng):
    """A number comes twice, with another question's words and skill."""
    first, last = sorted(rng.sample(range(len(tags)), 2))
    return [*skills, *tags, f"{tags[first].split()[0]} |{tags[last].partition('|')[2]}", "END"]


def slipped(skills, tags, rng):
    """From some line to another, each has the number before or after its own."""
    first, by = rng.randrange(2, len(tags) - 12), rng.choice([-1, 1])
    last = rng.randrange(first + 1, len(tags))
    moved = [f"{int(line.split()[0]) + by} |{line.partition('|')[2]}" for line in tags[first:last]]
    return [*skills, *tags[:first], *moved, *tags[last + 1 :], "END"]


def unknown_skill(skills, tags, rng):
    return [*skills, *(re.sub(r"S\d+$", "S99", line) if rng.random() < 0.2 else line for line in tags), "END"]


def one_number_for_two_skills(skills, tags, rng):
    return [line.replace("S2", "S1") for line in [*skills, *tags, "END"]]


HARMLESS = [chatter, tables, copied_table, bold, short_tags]
HARMFUL = [cut_off, skipped, repeated, slipped, unknown_skill, one_number_for_two_skills]


def tags_taken(course):
    return {
        key: raws[0].name for key, raws in course.extraction.raw_kcs().items() if raws[0].topic is not None
    }


@pytest.mark.parametrize("damage", HARMLESS + HARMFUL)
def test_no_wrong_tag_is_taken(damage, build, subjects):
    course = build.add(subjects)
    truth = {f"q{number}": f"Explain {subject}" for number, subject in enumerate(subjects)}
    for seed in SEEDS:
        task = course.chatbot.afresh()
        lines = reply_to(task.prompts()[0].text).splitlines()[1:-2]
        first = lines[0].split()[0]
        if damage is one_number_for_two_skills:  # whatever numbers the skills have by now
            lines = [re.sub(rf"\b{lines[1].split()[0]}\b", first, line) for line in lines]
        with suppress(UnusableReply):
            pasted = task.paste("\n".join(damage(lines[:6], lines[6:], random.Random(seed))))
            assert tags_taken(course).items() <= truth.items(), seed
            assert pasted.questions == 48 or (damage in HARMFUL and "Still to tag" in pasted.sentence)
        assert converse(task) <= 1
        assert tags_taken(course) == truth


def test_a_slip_is_found_from_content_alone(build):
    """Tags with no quotations, on questions whose neighbours in the prompt test other skills."""
    course = build.add([SUBJECTS[0]] * 2)
    converse(course.chatbot)
    for number in range(2, 40):  # each question that arrives alone is numbered next
        row = (f"q{number}", f"Explain {SUBJECTS[number % 6]} {number}")
        (build.folder / "more.csv").write_bytes(table(("Problem Name", "Question"), row))
        course.import_files([build.folder / "more.csv"])
        [prompt] = course.chatbot.prompts()
    lines = reply_to(prompt.text).splitlines()[1:-2]
    skills, tags = (
        [line for line in lines if line[0] == "S"],
        [line.split(" | ") for line in lines if line[0] != "S"],
    )
    late = [f"{number}: {tags[place - (place >= 20)][2]}" for place, (number, _, _) in enumerate(tags)]
    reply = "\n".join([*skills, *late, "END"])
    pasted = course.chatbot.paste(reply)
    with suppress(UnusableReply):
        course.chatbot.paste(reply)  # as a double click would
    assert "meant for a neighbouring question" in pasted.sentence and 15 <= pasted.questions <= 20
    assert all(
        name == f"Explain {SUBJECTS[int(key[1:]) % 6]}"
        for key, name in tags_taken(course).items()
        if key != "q1"
    )


def test_a_reply_to_an_older_prompt_lands_only_where_it_still_holds(build, subjects):
    course = build.add(subjects)
    old = reply_to(course.chatbot.prompts()[0].text)
    changed = [SUBJECTS[3], *subjects[1:], SUBJECTS[2]]
    build.add(changed)
    assert course.chatbot.paste(old).questions == 47
    assert "q0" not in tags_taken(course)
    with pytest.raises(UnusableReply, match="used already"):
        course.chatbot.paste(old)
    converse(course.chatbot)
    assert tags_taken(course) == {
        f"q{number}": f"Explain {subject}" for number, subject in enumerate(changed)
    }


def test_a_continuation_is_read_with_the_first_parts_skills(build, subjects):
    course = build.add(subjects)
    lines = reply_to(course.chatbot.prompts()[0].text).splitlines(keepends=True)
    assert course.chatbot.paste("".join(lines[:20])).questions == 13
    assert course.chatbot.paste("".join(lines[20:])).questions == 35


@pytest.mark.parametrize("quotes", [True, False])
def test_a_reply_for_another_course_is_refused(build, subjects, quotes):
    course = build.add(subjects)
    course.chatbot.prompts()
    skills = [
        f"S{n} | Baking | Bake {food} | Can bake." for n, food in enumerate(["bread", "cake", "pie"], 1)
    ]
    tags = [f"{n} | {'knead dough | ' * quotes}S{1 + n // 17}" for n in range(1, 49)]
    with pytest.raises(UnusableReply, match="another course"):
        course.chatbot.paste("\n".join([*skills, *tags, "END"]))
    assert course.chatbot.skills() == [] and course.chatbot.prompts(room=Room(48, 99_999))[0].questions == 48


@pytest.mark.parametrize(
    ("line", "tag"),
    [
        ("7 | power set | S4, S12", TagLine(7, "power set", (4, 12))),
        ("Q7: s4,S12", TagLine(7, "", (4, 12))),
        ("7. power set - S4 and S12", TagLine(7, "power set", (4, 12))),
        ("| 7 | power set | S4 | S12 |", TagLine(7, "power set", (4, 12))),
        ("| 7 | power set | S4 | - |", TagLine(7, "power set", (4,))),
        ("7 | |x| < 3 | S4", TagLine(7, "|x|< 3", (4,))),
        ("7 | set S1 | S4", TagLine(7, "set S1", (4,))),
        ("7 | power set | Form power sets", TagLine(7, "power set", ("Form power sets",))),
        ("7 | your age | None", TagLine(7, "your age", ())),
    ],
)
def test_a_tag_is_read_however_it_is_written(line, tag):
    assert read_lines(f"{line}\n").tags == [tag]


@pytest.mark.parametrize(
    ("line", "skill"),
    [
        (
            "S4 | Sets | Form power sets | Can list subsets.",
            Skill("Form power sets", "Can list subsets.", "Sets"),
        ),
        ("4. **S4**: Sets \\| Form power sets", Skill("Form power sets", "", "Sets")),
        ("S4. Form power sets: Can list subsets.", Skill("Form power sets", "Can list subsets.")),
        ("S4 | Sets | A ~~ B | x", Skill("A ~ B", "x", "Sets")),
    ],
)
def test_a_skill_is_read_however_it_is_written(line, skill):
    assert read_lines(f"S1 | topic | name | sentence\n{line}\n").skills == {4: skill}
