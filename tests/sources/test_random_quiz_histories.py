"""Random imports of quizzes and terms, edits, choices and removals, checked against a plain record."""

import random
from dataclasses import replace
from itertools import count

import pytest

from kcdash import Course
from kcdash.curation import edits
from kcdash.errors import ForeignFile
from tests.support.platforms import canvas_file, simulated_papers
from tests.support.sources import add_own_model, visible
from tests.support.terms import expected, halves, held, next_term, texts

FIRST_TERM = simulated_papers(3, questions=2, students=5)
TERMS = [FIRST_TERM, [next_term(paper) for paper in FIRST_TERM]]
MODEL = "Mine edited"


class QuizHistory:
    def __init__(self, folder, seed):
        self.folder, self.chance, self.numbers = folder, random.Random(seed), count()
        self.course = Course(folder / "course.duckdb", create=True)
        self.imports = {}  # by source name: its term, its quiz and how many students had taken it
        self.chosen, self.halves = set(), {}
        self.add(0, 0, 3)
        add_own_model(self.course)
        self.course.studio("Mine").apply(edits.Approve(0))
        self.tags = {text: {f"kc {item}"} for item, text in texts(self.course).items()}

    def add(self, term, quiz, students):
        """The name of the new source, or None if the file changed nothing."""
        paper, before = TERMS[term][quiz], visible(self.course)
        file = canvas_file(
            self.folder / str(next(self.numbers)), replace(paper, sittings=paper.sittings[:students])
        )
        related = not self.imports or any(term == one[0] or quiz == one[1] for one in self.imports.values())
        try:
            self.course.import_files([file])
            assert related
        except ForeignFile:
            assert not related
        if len(self.course.sources()) == len(before["sources"]):
            assert visible(self.course) == before
            return None
        self.imports[name := self.course.sources()[-1].name] = term, quiz, students
        return name

    def import_a_file(self):
        return self.add(self.chance.randrange(2), self.chance.randrange(3), self.chance.randint(3, 5))

    def import_and_take_back(self):
        before = visible(self.course)
        if name := self.import_a_file():
            self.check()
            self.remove(name)
            assert visible(self.course) == before

    def remove(self, name):
        self.course.remove_source(name)
        del self.imports[name]

    def remove_any(self):
        if self.imports:
            self.remove(self.chance.choice(list(self.imports)))

    def terms(self):
        return sorted({term for term, _, _ in self.imports.values()})

    def choose_terms(self):
        if self.terms() == [0, 1]:
            chosen = self.chance.choice([{0}, {1}, {0, 1}])
            self.course.choose_terms([term + 1 for term in chosen])
            self.chosen = set() if chosen == {1} else chosen

    def tag(self):
        if current := texts(self.course):
            item, name = self.chance.choice(list(current)), f"edit {next(self.numbers)}"
            self.course.studio(MODEL).apply(edits.Create(name, items=(item,)))
            self.tags.setdefault(current[item], set()).add(name)

    def check(self):
        used = self.chosen & set(self.terms()) or self.terms()[-1:]
        fullest = {(term, quiz): students for term, quiz, students in sorted(self.imports.values())}
        papers = [
            replace(TERMS[term][quiz], sittings=TERMS[term][quiz].sittings[:students])
            for (term, quiz), students in fullest.items()
            if term in used
        ]
        assert held(self.course) == expected(papers)
        assert len(self.course.items()) == 2 * len({quiz for _, quiz in fullest})
        labels = self.course.model(MODEL).labels()
        for item, text in texts(self.course).items():
            assert set(labels.get(item, ())) == self.tags.get(text, set())
        for student, half in halves(self.course).items():
            assert self.halves.setdefault(student, half) == half


@pytest.mark.parametrize("seed", [0, 1])
def test_the_course_is_what_its_files_say_and_no_edit_is_lost(tmp_path, seed):
    run(tmp_path, seed)


def run(folder, seed, steps=12):
    history = QuizHistory(folder, seed)
    actions = [history.import_and_take_back, history.remove_any, history.tag, history.choose_terms]
    for _ in range(steps):
        history.chance.choice(actions + [history.import_a_file] * 3)()
        history.check()
