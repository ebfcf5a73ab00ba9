"""The sample's units, planted skills and questions, read from units/*.toml."""

import random
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Skill:
    topic: str  # its KC in the coarse rival model
    ease: float  # log odds of a right answer at the first opportunity
    learning_rate: float  # log odds gained with each opportunity
    hint: str
    ease_last_term: float | None = None  # if it was taught differently then
    weak_spot: bool = False  # a group of students struggles with it


@dataclass(frozen=True)
class Problem:
    name: str
    unit: str
    skills: Sequence[Skill]  # the main one first
    text: str
    answer: str
    feedback: str
    raw_kcs: Mapping[str, str]  # name to description
    distractors: Sequence[str] = ()  # none for a typed answer
    figure: str = ""
    speech: str = ""
    wrong_key: str = ""  # what the course marks as right by mistake
    is_toss_up: bool = False  # half of the students get it right, whatever they know

    @property
    def key(self) -> str:
        return self.wrong_key or self.answer

    @property
    def topic(self) -> str:
        return self.skills[0].topic

    @property
    def options(self) -> list[str]:
        options = [self.answer, *self.distractors] if self.distractors else []
        return sorted(options, key=lambda option: random.Random(self.name + option).random())


def read_units() -> list[list[Problem]]:
    """Each unit's problems in teaching order, which mixes the unit's skills."""
    paths = sorted(Path(__file__).with_name("units").glob("*.toml"))
    units = [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
    skills = {name: Skill(**fields) for unit in units for name, fields in unit["skills"].items()}
    return [
        [
            Problem(name, unit["title"], **fields | {"skills": [skills[key] for key in fields["skills"]]})
            for name, fields in sorted(
                unit["questions"].items(), key=lambda pair: random.Random(pair[0]).random()
            )
        ]
        for unit in units
    ]
