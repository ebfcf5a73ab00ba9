"""The conversation that makes a small language model name a KC or a topic, and reading its reply.

Small models follow worked examples far better than instructions. These examples are invented.
"""

import re
from collections.abc import Iterable

from kcdash.drafting.naming.briefs import Brief

INSTRUCTIONS = {
    "KC": "You are shown questions from a course that all test the same thing. Say in a few words what they "
    "ask for. Then name that one skill precisely, as a textbook would head the section that teaches it, "
    "with its focus in brackets. Ignore the people, objects and numbers in their stories.",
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
    ): "The questions ask students to predict the offspring of a cross.\n"
    "Name: Monohybrid crosses (offspring ratios)",
    Brief(
        "KC",
        "",
        (
            "A bakery buys an oven for $9,000 that will last 5 years. What is the yearly expense?",
            "What is Maria's van worth in her accounts after 3 years?",
        ),
        ("Oven", "Yearly expense", "Van"),
    ): "The questions ask students to spread an asset's cost over its life.\n"
    "Name: Straight-line depreciation (book value)",
    Brief(
        "topic", "Music theory", ("Major triads", "Seventh chords", "Cadences", "Voice leading")
    ): "Name: Harmony\nCovers: Building chords and joining them.",
    Brief(
        "topic", "", ("Plate boundaries", "Seismic waves", "Kinds of volcano")
    ): "Name: Plate tectonics\nCovers: Moving plates, earthquakes and volcanoes.",
}
# The reply is begun for the model. Left to itself, it lists subjects in place of saying what the skill is,
# and after "Students can" it writes "understand and apply concepts".
REPLY_OPENINGS = {"KC": "The questions ask students to", "topic": "Name:"}
REPLY_LINES = 2
SECOND_OPENINGS = {"KC": "Name:", "topic": "Covers:"}
LONGEST_FIRST_LINE, LONGEST_REPLY = 36, 64  # tokens


def conversation(brief: Brief) -> list[dict[str, str]]:
    messages = [{"role": "system", "content": INSTRUCTIONS[brief.kind]}]
    for example, reply in EXAMPLES.items():
        if example.kind == brief.kind:
            messages += [{"role": "user", "content": example.text}, {"role": "assistant", "content": reply}]
    return [*messages, {"role": "user", "content": brief.text}]


def second_line(kind: str, reply: str, tokens: int) -> str:
    """The second line's opening, once the first has ended or run on too long. Until then, nothing."""
    _, ended, rest = reply.lstrip().partition("\n")
    if not ended and tokens == LONGEST_FIRST_LINE:
        return f"…\n{SECOND_OPENINGS[kind]}"
    return SECOND_OPENINGS[kind] if ended and not rest.strip() else ""


def is_complete(reply: str) -> bool:
    return len(re.findall(r"\S[^\S\n]*\n", reply)) >= REPLY_LINES


def read_reply(brief: Brief, reply: str) -> tuple[str, str] | None:
    """The name and the description, from what the model wrote after the opening. None if it gave no name."""
    opening = "Skill: Students can" if brief.kind == "KC" else REPLY_OPENINGS[brief.kind]
    lines = re.findall(r"^(Name|Skill|Covers):(.*)", opening + reply, re.MULTILINE)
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
