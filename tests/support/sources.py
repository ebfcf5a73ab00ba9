"""Small courses for tests of importing again, and everything that a user can see of a course."""

from kcdash.domain.kc_model import KCModel
from kcdash.store import history, items, questions, raw_kcs
from tests.support.content import table
from tests.support.datashop import STEP_HEADER, stored_responses, write_rows


def export(path, steps, students=("ann", "bob"), *, model="Skills", outcome=None):
    """A student-step export in which each student answers each (unit, problem, step)."""
    outcome = outcome or (lambda student, problem, step: len(student + problem + step) % 2)
    rows = [
        [student, f"Unit {unit}", problem, 1, step, ["incorrect", "correct"][outcome(student, problem, step)]]
        + ([f"{problem} {step}"] if model else [])
        for student in students
        for unit, problem, step in steps
    ]
    return write_rows(path, [STEP_HEADER + ([f"KC ({model})"] if model else []), *rows])


def question_table(path, *rows, header=("Problem Name", "Step Name", "Question")):
    path.write_bytes(table(header, *rows))
    return path


def add_own_model(course, name="Mine"):
    """A generated model that gives each item a KC of its own."""
    labels = {item: [f"kc {item}"] for item in course.items().index}
    return course.add_model(KCModel.from_labels(name, labels, "generated"))


def names(course):
    """Each item's id by (problem, step)."""
    return {(row.problem, row.step): row.Index for row in course.items().itertuples()}


def visible(course):
    store = course.store
    return {
        "info": course.info(),
        "steps": items.steps(store),
        "step_ids": items.step_ids(store),
        "responses": stored_responses(course),
        "questions": course.content.questions(),
        "links": questions.links(store),
        "hand_links": course.content.hand_links(),
        "media": sorted(store.rows("SELECT key FROM media")),
        "raw_kcs": raw_kcs.load(store),
        "models": {summary.name: course.model(summary.name) for summary in course.models()},
        "history": {summary.name: history.patches(store, summary.name) for summary in course.models()},
        "sources": course.sources(),
    }
