"""The course's skill list. It is kept as raw KCs, of which those that share a name are one skill."""

from collections.abc import Sequence

from kcdash.domain.question import RawKC
from kcdash.drafting.inputs import listed_raw_kcs
from kcdash.drafting.skill_lists.prompts import Skill
from kcdash.drafting.skill_lists.tagging import Tagging, Tags
from kcdash.store import questions, raw_kcs, settings
from kcdash.store.database import Store

# What raw KCs cannot hold: the skills that have no question yet, and the questions that test no skill.
_SKILLS, _SKILLLESS = "listed skills", "questions without a skill"


class SkillList(Tagging):
    """`clusters.generate` makes a KC model of it."""

    def __init__(self, store: Store, *, afresh: bool = False) -> None:
        super().__init__(store)
        self._afresh = afresh

    def afresh(self) -> "SkillList":
        """The same task from nothing. The present list stays until a reply takes its place."""
        return SkillList(self.store, afresh=True)

    def skills(self) -> list[Skill]:
        if self._afresh:
            return []
        tagged = listed_raw_kcs(self.store)
        sources = {raw_kcs.in_use(self.store)[question].source for question in tagged}
        saved = settings.load(self.store, _SKILLS, []) if not sources or "list" in sources else []
        skills = {fields[0].casefold(): Skill(*fields) for fields in saved}
        for raw in (raw for found in tagged.values() for raw in found):
            skills.setdefault(raw.name.casefold(), skill_of(raw))
        return list(skills.values())

    def waiting(self) -> set[str]:
        matched = set(questions.links(self.store).values())
        if self._afresh:
            return matched
        return matched - listed_raw_kcs(self.store).keys() - without_a_skill(self.store)

    def _save(self, new_skills: Sequence[Skill], tags: Tags, by: str) -> None:
        skills = [*self.skills(), *new_skills]
        if self._afresh:
            raw_kcs.delete(self.store, "list")
            settings.save(self.store, _SKILLLESS, [])
            if any(raw_kcs.in_use(self.store)[key].source == "file" for key in listed_raw_kcs(self.store)):
                raw_kcs.prefer(self.store, "builtin")  # or a file's list would mix with the new one
            self._afresh = False
        settings.save(self.store, _SKILLS, skills)
        save_tags(self.store, tags, by)


def without_a_skill(store: Store) -> set[str]:
    """The ids of the questions that were found to test nothing."""
    contents = set(settings.load(store, _SKILLLESS, []))
    return {
        key for key, question in questions.load(store).items() if contents and question.digest in contents
    }


def save_tags(store: Store, tags: Tags, by: str) -> None:
    """Give these questions their skills as raw KCs."""
    known = questions.load(store)
    lines = {
        question: [RawKC(question, name, description or name, topic) for name, description, topic in skills]
        for question, skills in tags.items()
    }
    raw_kcs.save(store, {"extractor": "list", "model": by}, lines, known)
    if skillless := {known[question].digest for question, skills in tags.items() if not skills}:
        settings.save(store, _SKILLLESS, sorted(skillless.union(settings.load(store, _SKILLLESS, []))))


def skill_of(raw: RawKC) -> Skill:
    return Skill(
        raw.name, "" if raw.description.rstrip(".") == raw.name else raw.description, raw.topic or ""
    )
