"""A simulated year, dealt into files, gives its own answers and terms in any order of import."""

import random
from dataclasses import replace
from datetime import timedelta

import pytest

from kcdash import Course
from kcdash.errors import ForeignFile
from tests.support.platforms import START, Asked, Paper, Sitting, canvas_file, moodle_files
from tests.support.terms import student_number, texts

WEEKS, QUESTIONS = 3, 3


class Year:
    """Two terms of two sections. `truth` has each term's first attempts, and the files hold them in part."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.truth, self.files, self.regrades, self.next_id = [], [], [], 1
        first = list(range(chance.randint(16, 30)))
        second = chance.sample(first, chance.randint(0, 3)) + list(range(100, 100 + chance.randint(14, 30)))
        for students, start in ((first, 0), (second, chance.choice([100, 140, 365]))):
            self.truth.append({})
            chance.shuffle(students)
            cut = chance.randint(6, len(students) - 6)
            for week in range(WEEKS):
                for number, section in enumerate((students[:cut], students[cut:])):
                    self.week(week, section, start + 21 * week + 2 * number)

    def week(self, week, section, day):
        chance = self.chance
        absent = chance.sample(section, chance.randint(0, 2))
        present = [student for student in section if student not in absent]
        paper = self.sit(week, present, day)
        for first in chance.sample(paper.sittings, chance.randint(0, 2)):
            right = {key: chance.random() < 0.8 for key in first.right}
            paper.sittings.append(Sitting(first.student, right, 2, first.time + timedelta(hours=3)))
        self.files += [paper] * chance.choice([1, 1, 2])
        if chance.random() < 0.4:  # downloaded early
            self.files.append(replace(paper, sittings=paper.sittings[: chance.randint(2, 4)]))
        if chance.random() < 0.3:  # by one group
            group = chance.sample(present, 3)
            self.files.append(
                replace(paper, sittings=[one for one in paper.sittings if one.student in group])
            )
        if absent and chance.random() < 0.6:
            self.files.append(self.sit(week, absent, day + 3, title=chance.choice([None, "Make-up"])))
        if chance.random() < 0.3:  # a resit
            self.files.append(self.sit(week, chance.sample(present, 2), day + 10))
        if chance.random() < 0.3:
            mended = {paper.questions[0].id: True}
            sittings = [
                replace(one, right=one.right | mended) for one in paper.sittings if one.student != present[-1]
            ]
            self.regrades.append(self.note(replace(paper, sittings=sittings)))

    def sit(self, week, students, day, title=None):
        ids, self.next_id = range(self.next_id, self.next_id + QUESTIONS), self.next_id + QUESTIONS
        asked = [Asked(key, f"Is fact {place} of week {week} true?") for place, key in enumerate(ids)]
        sittings = [
            Sitting(
                student,
                {key: self.chance.random() < 0.6 for key in ids},
                time=START + timedelta(days=day, minutes=self.chance.randrange(600)),
            )
            for student in students
        ]
        return self.note(Paper(title or f"Week {week}", asked, sittings))

    def note(self, paper):
        self.truth[-1] |= first_answers(paper)
        return paper


def first_answers(paper):
    return {
        (sitting.student, question.text, sitting.time): sitting.right[question.id]
        for sitting in paper.sittings
        for question in paper.questions
        if sitting.attempt == 1
    }


def answers_in(course, terms):
    text, rows = texts(course), course.responses(terms)
    keys = zip(rows.student.map(student_number), rows.item.map(text), rows.time, strict=True)
    found = dict(zip(keys, rows.correct, strict=True))
    assert len(found) == len(rows)
    return found


def run(folder, seed, write=canvas_file):
    year, course, imported = Year(seed), Course(folder / "year.duckdb", create=True), {}
    year.chance.shuffle(year.files)
    for number, paper in enumerate(year.files + year.regrades):
        written = write(folder / str(number), paper)
        files = written if isinstance(written, list) else [written]
        try:
            course.import_files(files)
        except ForeignFile:  # another section's other week, before any file ties the two together
            course.import_files(files, add=True)
        imported |= first_answers(paper)
        assert answers_in(course, [term.number for term in course.terms()]) == imported
    assert [answers_in(course, [term.number]) for term in course.terms()] == year.truth
    assert [term.in_use for term in course.terms()] == [False, True]


@pytest.mark.parametrize(("seed", "write"), [(0, canvas_file), (1, moodle_files)])
def test_any_order_of_import_gives_the_years_answers_and_terms(tmp_path, seed, write):
    run(tmp_path, seed, write)
