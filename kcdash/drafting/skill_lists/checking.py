"""Which of a reply's tags are sound. A tag in doubt is not taken, and its question is asked again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kcdash.drafting.skill_lists import slips
from kcdash.drafting.skill_lists.prompts import MOST_TAGS, Skill
from kcdash.drafting.skill_lists.reading import Lines, TagLine, may_be_cut
from kcdash.embeddings.vectors import Vectors

UNKNOWN_SKILL = "named a skill that is not on the list"
TWO_ANSWERS = "had two different answers"
CUT_OFF = "may have been cut off"
SLIPPED = "seemed meant for a neighbouring question"
MISQUOTED = "did not match the question"
UNRELATED = "fitted the questions no better than chance, as if meant for another course"

QUOTED = 0.5  # the share of a quotation that must be in its question
# Tags are unrelated to their questions if at least this many fit by less than this many standard deviations.
ENOUGH_TO_TELL, LEAST_MEAN_FIT = 20, 0.4


class Asked(NamedTuple):
    """The questions that a reply may be about, in the order of the prompts."""

    numbers: Sequence[int]
    texts: Sequence[str]
    meanings: Vectors  # (questions, d): centred embeddings
    places: Vectors  # (questions, e): where they lie by content


class Checked(NamedTuple):
    tags: dict[int, tuple[Skill, ...]]  # by question, the main skill first; empty for "none"
    refused: dict[int, str]  # why not, by question
    suspect: dict[int, str]  # those refused on suspicion alone, with the name of the main skill


def check(
    lines: Lines,
    listed: Mapping[int, Skill],
    asked: Asked,
    suspected_before: Mapping[int, str],
    embed: Callable[[Sequence[str]], Vectors],
) -> Checked:
    """`listed` has the list's skills by number, which the reply's own override.

    A tag that was refused on suspicion is taken when another reply gives it again.
    """
    skills: dict[int | str, Skill | None] = {**listed, **lines.skills}  # type: ignore[dict-item]
    skills |= {skill.name.casefold(): skill for skill in list(skills.values()) if skill}
    place_of = {number: place for place, number in enumerate(asked.numbers)}
    refused: dict[int, str] = {}
    found: list[tuple[TagLine, tuple[Skill, ...]]] = []
    for line in lines.tags:
        named = [skills.get(one.casefold() if isinstance(one, str) else one) for one in line.skills]
        if line.question not in place_of:
            continue
        if named and named[0] is None:
            refused[line.question] = UNKNOWN_SKILL
        elif line is lines.tags[-1] and lines.ends_in_tag and may_be_cut(line, [*listed, *lines.skills]):
            refused[line.question] = CUT_OFF
        else:
            found.append((line, tuple(dict.fromkeys(filter(None, named)))[:MOST_TAGS]))

    answers: dict[int, set[tuple[Skill, ...]]] = defaultdict(set)
    suspect: dict[int, str] = {}
    for (line, tags), reason in zip(found, _suspicions(found, asked, place_of, embed), strict=True):
        main = tags[0].name if tags else ""
        if reason and suspected_before.get(line.question) != main:
            refused[line.question], suspect[line.question] = reason, main
        else:
            answers[line.question].add(tags)
    refused |= {question: TWO_ANSWERS for question, given in answers.items() if len(given) > 1}
    sound = {question: given.pop() for question, given in answers.items() if len(given) == 1}
    return Checked(sound, {number: why for number, why in refused.items() if number not in sound}, suspect)


def _suspicions(
    found: Sequence[tuple[TagLine, tuple[Skill, ...]]],
    asked: Asked,
    place_of: Mapping[int, int],
    embed: Callable[[Sequence[str]], Vectors],
) -> list[str]:
    """For each line, why it may not be about its question. Its quotation and its skill both bear witness."""
    if not found:
        return []
    nearby = slips.neighbours([place_of[line.question] for line, _ in found], len(asked.numbers))
    quoted = np.array(
        [
            [slips.quoted_share(line.quote, asked.texts[place]) for place in places]
            for (line, _), places in zip(found, nearby.tolist(), strict=True)
        ]
    )
    # Some chatbots write other things where the quotation should be.
    does_quote = (quoted.max(axis=1) >= QUOTED).mean() >= 0.5
    reasons = np.full(len(found), "", object)
    if does_quote:
        reasons[(quoted[:, 0] < QUOTED / 2) & [bool(line.quote) for line, _ in found]] = MISQUOTED
        reasons[slips.slipped(quoted, slips.QUOTE_GAIN)] = SLIPPED
    rows = np.flatnonzero([bool(tags) for _, tags in found])
    mains = [found[row][1][0] for row in rows.tolist()]
    column = {skill: place for place, skill in enumerate(Counter(mains))}
    if len(column) > 1:
        tags, at = np.array([column[skill] for skill in mains]), nearby[rows]
        wording = slips.wording_fit(
            asked.meanings, embed([f"{one.name}. {one.description}" for one in column])
        )
        fit = (wording[at, tags[:, None]] + slips.company_fit(asked.places, at, tags)) / 2
        reasons[rows[slips.slipped(fit, slips.CONTENT_GAIN)]] = SLIPPED
        if not does_quote and len(rows) >= ENOUGH_TO_TELL and wording[at[:, 0], tags].mean() < LEAST_MEAN_FIT:
            reasons[:] = UNRELATED
    return reasons.tolist()
