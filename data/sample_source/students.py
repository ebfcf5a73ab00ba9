"""Simulated students, who learn the planted skills as the additive factors model says they would.

Each also has a knack for some skills and not for others, which is what transfer measures. One in ten
struggles with the skills that are marked as weak spots.

Every draw comes from `random.random`, whose sequence Python promises to keep across versions.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import md5
from statistics import NormalDist, fmean

from data.sample_source.syllabus import Problem, Skill

SEED = 1
DAYS_PER_UNIT = 14
DROP_OUT = 0.03  # chance after each unit
BREAK = 0.08  # chance after each problem
RETRY = 0.1  # chance of coming back to a missed problem at the end of its unit
ASK_FOR_HINT = 0.15  # chance when the student does not know the answer
SECOND_SKILL_COST = 0.3  # in log odds
KNACK_SPREAD = 0.9  # in log odds
STRUGGLING = 10  # one student in so many
WEAK_SPOT_COST = 3.0  # in log odds
COMMON_MISTAKE = 0.8  # chance that a student who does not know picks the option that is keyed by mistake


@dataclass(frozen=True)
class Term:
    start: datetime
    students: range  # their numbers


THIS_TERM = Term(datetime(2026, 9, 7, 9), range(150))
LAST_TERM = Term(datetime(2026, 1, 12, 9), range(150, 230))


@dataclass(frozen=True)
class Step:
    student: str
    problem: Problem
    view: int
    start: datetime
    first_attempt_time: datetime
    end: datetime
    first_attempt: str
    incorrects: int
    hints: int

    @property
    def seconds(self) -> int:
        return (self.end - self.start).seconds


def simulate(units: Sequence[Sequence[Problem]], term: Term) -> list[Step]:
    """Every step, by student and then by time."""
    cohort = sorted((_Student(number, term) for number in term.students), key=lambda student: student.name)
    return [step for student in cohort for step in student.take_course(units)]


def _normal(chance: random.Random, spread: float) -> float:
    return NormalDist(0, spread).inv_cdf(chance.random())


class _Student:
    def __init__(self, number: int, term: Term) -> None:
        self.name = f"Simulated_{md5(f'simulated {number}'.encode()).hexdigest()}"
        self.term = term
        self.struggles = number % STRUGGLING == 0
        self.chance = random.Random(f"{SEED} {self.name}")
        self.ability = _normal(self.chance, 0.8)
        self.diligence = 1 - 0.3 * self.chance.random() ** 3
        self.practice: Counter[Skill] = Counter()
        self.clock = term.start

    def take_course(self, units: Sequence[Sequence[Problem]]) -> Iterator[Step]:
        for number, problems in enumerate(units):
            day = timedelta(days=number * DAYS_PER_UNIT + int(6 * self.chance.random()))
            self.clock = max(self.clock, self.term.start + day) + self._about(4 * 3600)
            places = {problem.name: place + _normal(self.chance, 3) for place, problem in enumerate(problems)}
            order = sorted(problems, key=lambda problem: places[problem.name])
            steps = [self._answer(problem, 1) for problem in order if self._happens(self.diligence)]
            yield from steps
            for step in steps:
                if step.first_attempt != "correct" and self._happens(RETRY):
                    yield self._answer(step.problem, 2)
            if self._happens(DROP_OUT):
                return

    def _answer(self, problem: Problem, view: int) -> Step:
        start = self.clock
        first = start + self._about(35)
        outcome, incorrects, hints = "correct", 0, 0
        if not self._happens(self._chance_of_a_mark(problem)):
            outcome = "hint" if self._happens(ASK_FOR_HINT) else "incorrect"
            incorrects = (outcome == "incorrect") + self._happens(0.3)
            hints = int(outcome == "hint" or self._happens(0.25))
        end = first + (incorrects + hints) * self._about(15)
        self.clock = end + self._about(20 * 3600 if self._happens(BREAK) else 4)
        self.practice.update(problem.skills)
        return Step(self.name, problem, view, start, first, end, outcome, incorrects, hints)

    def _chance_of_a_mark(self, problem: Problem) -> float:
        if problem.is_toss_up:
            return 0.5
        knows = self._chance_of_knowing(problem)
        if problem.wrong_key:
            return (1 - knows) * COMMON_MISTAKE if problem.distractors else 0
        return knows

    def _chance_of_knowing(self, problem: Problem) -> float:
        mastery = fmean(map(self._mastery, problem.skills))
        quirk = _normal(random.Random(f"{SEED} {problem.name}"), 0.25)
        logit = self.ability + mastery + quirk - SECOND_SKILL_COST * (len(problem.skills) - 1)
        return 1 / (1 + math.exp(-logit))

    def _mastery(self, skill: Skill) -> float:
        knack = _normal(random.Random(f"{SEED} {self.name} {skill.hint}"), KNACK_SPREAD)
        if self.struggles and skill.weak_spot:
            knack -= WEAK_SPOT_COST
        ease = skill.ease
        if self.term == LAST_TERM and skill.ease_last_term is not None:
            ease = skill.ease_last_term
        return ease + knack + skill.learning_rate * self.practice[skill]

    def _happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def _about(self, seconds: float) -> timedelta:
        return timedelta(seconds=math.ceil(seconds * math.exp(_normal(self.chance, 0.5))))
