"""Names for a skill list's KCs: a skill's own, or one for skills that are merged or for a part of one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count

from kcdash.domain.question import RawKC
from kcdash.drafting.clustering.headings import lowered, short_formulas
from kcdash.drafting.clustering.naming import LONGEST_NAME, Names, Naming, tidy
from kcdash.embeddings.vectors import Indices
from kcdash.words import listed, shorten

LONGEST_JOINED = 80  # characters, in a name that lists all its skills


class SkillNamer:
    def __init__(self, raw_kcs: Sequence[RawKC], examples: Sequence[str]) -> None:
        """`examples` has what each raw KC's question asks."""
        self._raw_kcs, self._examples = raw_kcs, examples

    def name(self, rows: Indices, groups: Indices, names: Names) -> dict[int, Naming]:
        """Raw KC `rows[i]` is in `groups[i]`."""
        members, groups_of, in_topic = defaultdict(list), defaultdict(set), defaultdict(set)
        for row, group in zip(rows.tolist(), groups.tolist(), strict=True):
            raw = self._raw_kcs[row]
            members[group].append(row)
            groups_of[raw.name.casefold()].add(group)
            in_topic[raw.topic].add(group)
        found = {}
        for group, own in members.items():
            first = {self._raw_kcs[row].name.casefold(): self._raw_kcs[row] for row in reversed(own)}
            uses = Counter(self._raw_kcs[row].name.casefold() for row in own)
            skills = [first[key] for key, _ in uses.most_common()]
            siblings = groups_of[skills[0].name.casefold()] - {group}
            if len(skills) > 1:
                whole = all(in_topic[skill.topic] == {group} and skill.topic for skill in skills)
                name = names.claim(_merged_name(skills, are_whole_topics=whole))
                found[group] = name, f"It covers: {'; '.join(skill.name for skill in skills)}."
            elif siblings:
                telling = short_formulas([self._examples[row] for row in own])
                bare = shorten(skills[0].name, LONGEST_NAME // 2)
                options = chain(
                    (f"{bare}: {one}" for one in telling), (f"{bare} (part {n})" for n in count(1))
                )
                example = shorten(self._examples[own[0]], LONGEST_NAME)
                found[group] = names.claim(next(options), options), f"Questions such as “{example}”"
            else:
                found[group] = names.claim_exactly(tidy(skills[0].name)), skills[0].description
        return found


def _merged_name(skills: Sequence[RawKC], *, are_whole_topics: bool) -> str:
    """The skills' topics if they are all of those, or else the skills themselves, the commonest first."""
    topics = list(dict.fromkeys(skill.topic or "" for skill in skills))
    if are_whole_topics:
        more = [f"{len(topics) - 2} more topics"] if len(topics) > 3 else topics[2:]
        return listed([*topics[:2], *more])
    first, *others = (skill.name for skill in skills)
    if len(joined := "; ".join([first, *map(lowered, others)])) <= LONGEST_JOINED or len(others) == 1:
        return joined
    heading = f"{topics[0]}: {lowered(first)}" if len(topics) == 1 and topics[0] else first
    return f"{heading} and {len(others)} related skills"
