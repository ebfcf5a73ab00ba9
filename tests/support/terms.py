"""Simulated quizzes for tests of adding files up, and what a course must hold after them."""

from dataclasses import replace
from datetime import timedelta

from kcdash.domain.question import plain_text
from kcdash.store import responses


def next_term(paper, *, first_student=500, days=180, id_offset=50_000):
    """The quiz in a copy of the course: other students, later, other question ids, opposite answers."""
    sittings = [
        replace(
            sitting,
            student=sitting.student + first_student,
            time=sitting.time + timedelta(days=days),
            right={key + id_offset: not right for key, right in sitting.right.items()},
        )
        for sitting in paper.sittings
    ]
    questions = [replace(question, id=question.id + id_offset) for question in paper.questions]
    return replace(paper, questions=questions, sittings=sittings)


def sitting_of(paper, students, *, days=0, id_offset=0, flip=False, title=None):
    """The quiz as these students sat it `days` later. `flip` turns every answer round."""
    sittings = [
        replace(
            sitting,
            time=sitting.time + timedelta(days=days),
            right={key + id_offset: right != flip for key, right in sitting.right.items()},
        )
        for sitting in paper.sittings
        if sitting.student in students
    ]
    questions = [replace(question, id=question.id + id_offset) for question in paper.questions]
    return replace(paper, title=title or paper.title, questions=questions, sittings=sittings)


def expected(papers):
    """(student number, quiz, question text, right) of each first attempt, by student and then in order."""
    rows = [
        (sitting.student, sitting.time, place, paper.title, question.text, bool(sitting.right[question.id]))
        for paper in papers
        for sitting in paper.sittings
        for place, question in enumerate(paper.questions)
        if sitting.attempt == 1 and question.id in sitting.right
    ]
    return [(student, *rest) for student, _, _, *rest in sorted(rows)]


def student_number(student_id):
    """Undoes what the writers of Canvas, Moodle and Blackboard files make of a student's number."""
    return int("".join(filter(str.isdigit, student_id))) % 70_000


def texts(course):
    """The text of each item's question, or its problem name if it has none."""
    questions = course.content.questions()
    return {
        row.Index: " ".join(plain_text(questions[row.question].stem).split()) if row.question else row.problem
        for row in course.items().itertuples()
    }


def held(course, terms=None):
    """As `expected`, from the course."""
    text, units = texts(course), course.items().hierarchy.str.removeprefix("Quiz ").to_dict()
    table = course.responses(terms)
    rows = zip(table.student.map(student_number), table.item, table.correct, strict=True)
    found = [(student, units[item], text[item], right) for student, item, right in rows]
    return sorted(found, key=lambda row: row[0])


def halves(course):
    """Whether each student is a drafting student, by id."""
    return dict(zip(responses.students(course.store), responses.load(course.store).is_drafting, strict=True))
