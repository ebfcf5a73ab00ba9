"""The conversation that makes a small language model name a KC or a topic, and reading its reply.

Small models follow worked examples far better than instructions. These examples are invented.
"""

import re
from collections.abc import Iterable

from kcdash.naming.briefs import Brief

INSTRUCTIONS = {
    "KC": "You are shown questions from a course that all test the same thing. Say in a few words which "
    "skill that is. Then name its one main concept, as a textbook would head the section that teaches it, "
    "with what these questions focus on in brackets. Ignore the people, objects and numbers in their "
    "stories.",
    "topic": "You are shown the sections of one chapter of a textbook. Give the chapter a title of one to "
    "four words, and say in a few words what it covers.",
}
EXAMPLES = {
    Brief(
        "KC",
        "Introductory biology",
        (
            "Two pea plants are both Tt. What share of their offspring will be short?",
            "A black guinea pig (Bb) is bred with a white one (bb). How many of 8 pups are white?",
        ),
        ("Pea plants", "Offspring", "Pups"),
    ): "Skill: Students can predict the offspring of a cross.\n"
    "Name: Mendelian inheritance (monohybrid crosses)",
    Brief(
        "KC",
        "",
        (
            "A bakery buys an oven for $9,000 that will last 5 years. What is the yearly expense?",
            "What is Maria's van worth in her accounts after 3 years?",
        ),
        ("Oven", "Yearly expense", "Van"),
    ): "Skill: Students can spread an asset's cost over its life.\n"
    "Name: Depreciation (expense and book value)",
    Brief(
        "topic", "Music theory", ("Major triads", "Seventh chords", "Cadences", "Voice leading")
    ): "Name: Harmony\nCovers: Building chords and joining them.",
    Brief(
        "topic", "", ("Plate boundaries", "Seismic waves", "Kinds of volcano")
    ): "Name: Plate tectonics\nCovers: Moving plates, earthquakes and volcanoes.",
}
# The reply is begun for the model. Left to itself, it lists subjects in place of saying what the skill is.
REPLY_OPENINGS = {"KC": "Skill: Students can", "topic": "Name:"}
REPLY_LINES = 2
LONGEST_REPLY = 56  # tokens


def conversation(brief: Brief) -> list[dict[str, str]]:
    messages = [{"role": "system", "content": INSTRUCTIONS[brief.kind]}]
    for example, reply in EXAMPLES.items():
        if example.kind == brief.kind:
            messages += [{"role": "user", "content": example.text}, {"role": "assistant", "content": reply}]
    return [*messages, {"role": "user", "content": brief.text}]


def is_complete(reply: str) -> bool:
    return len(re.findall(r"\S[^\S\n]*\n", reply)) >= REPLY_LINES


def read_reply(brief: Brief, reply: str) -> tuple[str, str] | None:
    """The name and the description, from what the model wrote after the opening. None if it gave no name."""
    lines = re.findall(r"^(Name|Skill|Covers):(.*)", REPLY_OPENINGS[brief.kind] + reply, re.MULTILINE)
    fields = {label: text.strip() for label, text in reversed(lines)}
    if not fields.get("Name"):
        return None
    description = fields.get("Skill") or fields.get("Covers", "")
    return _sentence_case(fields["Name"], [*brief.lines, description]), description


def _sentence_case(name: str, sentences: Iterable[str]) -> str:
    """Models mix this with Title Case. A word keeps its capital if it has one in the midst of a sentence."""
    proper = {word for sentence in sentences for word in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", sentence)}
    capitalised = re.compile(r"(?<=[ (/-])[A-Z][a-z]+\b(?!['’])")
    return capitalised.sub(lambda word: word[0] if word[0] in proper else word[0].lower(), name)
