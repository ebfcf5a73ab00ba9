"""Only the drafting students shape a model, and only the test students judge such a model."""

import csv
from dataclasses import replace
from hashlib import md5

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcdash import Course
from kcdash.curation import edits
from kcdash.domain.responses import Responses
from kcdash.store import responses
from tests.support.simulate import as_imported, corrupt, simulate_skills, write_student_step
from tests.support.wordy_course import SUBJECTS, Builder

SIMULATED = simulate_skills(students=160, questions=48, kcs=len(SUBJECTS), skill_spread=1.2)


def is_drafting(student):
    return md5(student.encode()).hexdigest() < "8"


def export(folder, change=lambda row: row):
    """The simulated course, with a partly wrong human model and each row passed through `change`."""
    human = corrupt(SIMULATED, 0.3, seed=0)
    path = write_student_step(folder / "steps.txt", SIMULATED.responses, [human])
    rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
    lines = [rows[0].keys(), *(row.values() for row in map(change, rows) if row)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))
    return path


def course_in(folder, change=lambda row: row):
    folder.mkdir()
    course = Course(folder / "course.duckdb", create=True)
    course.import_files([export(folder, change)])
    return Builder(course, folder).add([SUBJECTS[SIMULATED.model.tags[item][0]] for item in range(48)])


def flipping(drafting):
    def flip(row):
        if is_drafting(row["Anon Student Id"]) == drafting:
            return {**row, "First Attempt": "incorrect" if row["First Attempt"] == "correct" else "correct"}
        return row

    return flip


def all_that_outcomes_shape(course):
    review, studio = course.review("Corrupted"), course.studio("Corrupted")
    suggestions = [(one.edit, one.trial.confirmed) for one in review.suggestions()]
    studio.apply(edits.Merge((0, 1)))
    against_order = studio.effect(rival="Course-order")
    return suggestions, review.queue(), studio.effect(), against_order


def test_flipping_the_test_students_changes_no_advice(tmp_path, quick_encoder):
    plain, flipped = course_in(tmp_path / "a"), course_in(tmp_path / "b", flipping(drafting=False))
    advice = all_that_outcomes_shape(plain)
    assert all(advice) and all_that_outcomes_shape(flipped) == advice
    assert flipped.scores.verdict("Corrupted").transfer != plain.scores.verdict("Corrupted").transfer


def test_flipping_the_drafting_students_changes_no_score_of_a_shaped_model(tmp_path, quick_encoder):
    plain, flipped = course_in(tmp_path / "a"), course_in(tmp_path / "b", flipping(drafting=True))
    draft = replace(SIMULATED.model, name="Generated", origin="generated", shaped=True)
    for course in (plain, flipped):
        course.add_model(as_imported(draft, course))
    verdict = plain.scores.verdict("Generated")
    assert (verdict.outcome, verdict.rival, verdict.on_test_students) == ("better", "Corrupted", True)
    assert verdict.students == sum(not is_drafting(f"Stu_{number}") for number in range(160))
    other = flipped.scores.verdict("Generated")
    assert [row.lead for row in other.table] == [
        row.lead for row in verdict.table
    ] and other.error == verdict.error
    assert flipped.scores.compare() == plain.scores.compare()
    assert plain.scores.verdict("Corrupted", "Generated").difference == -verdict.difference
    assert plain.scores.verdict("Corrupted").students == 160


def test_new_unit_names_change_no_score(tmp_path, quick_encoder):
    course = course_in(tmp_path / "a")
    studio = course.studio(course.clusters.generate("auto").name)
    studio.apply(edits.Merge(tuple(studio.model.kcs)[:2]))

    def scores():
        verdicts = [course.scores.verdict(model.name) for model in course.models()]
        return verdicts, course.scores.compare(), course.studio("Generated edited").effect()

    before = scores()
    course.import_files([export(tmp_path, lambda row: {**row, "Problem Hierarchy": "Unit Renamed"})])
    assert set(course.items().hierarchy) == {"Unit Renamed"}
    assert scores() == before


def test_a_students_half_survives_an_export_with_other_students(course, tmp_path):
    def without_some(row):
        return None if row["Anon Student Id"].endswith(("3", "7")) else row

    course.import_files([export(tmp_path, without_some)])
    names = sorted(f"Stu_{number}" for number in range(160) if number % 10 not in (3, 7))
    assert responses.load(course.store).is_drafting.tolist() == list(map(is_drafting, names))


def test_an_edited_model_has_one_figure_however_it_was_reached(tmp_path, quick_encoder):
    course = course_in(tmp_path / "a")
    studio = course.studio("Corrupted")
    for edit in (edits.Merge((0, 1)), edits.MoveItems((5, 6), 2), edits.Merge((2, 3))):
        studio.apply(edit)
        effect = studio.effect()
    version = course.add_model(replace(studio.model, name="Direct"))
    course.store.memos.clear()
    assert course.studio(studio.model.name).effect() == effect
    assert course.studio(version.name).effect().transfer == effect.transfer
    assert effect.rival == "Corrupted" and effect.standing.difference < 0


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=1), st.integers(0, 31))
def test_some_students_keep_their_attempts_in_order(pairs, bits):
    student, time = np.array(sorted(pairs, key=lambda pair: pair[0]), np.int32).T
    order = np.lexsort((time, student)).astype(np.int32)
    row = np.arange(len(student), dtype=np.int32)
    whole = Responses(student, row, (time % 2).astype(np.int8), 5, len(row), order, time.astype(float))
    chosen = np.array([bits >> place & 1 for place in range(5)], bool)
    part = whole.only_students(chosen)
    assert part.item[part.attempt_order].tolist() == [one for one in order if chosen[student[one]]]
    assert np.flatnonzero(chosen)[part.student].tolist() == student[part.item].tolist()
    assert part.time == pytest.approx(time[part.item])
