"""A shaped model stays shaped, whatever file it passes through."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kcdash.curation import edits
from kcdash.domain.kc_model import Topic
from kcdash.evaluation import shaping
from kcdash.store import kc_models
from tests.support.simulate import Simulated, corrupt, simulate_skills, write_student_step
from tests.support.transfer import verdicts_on_noise

SIMULATED = simulate_skills(students=40, questions=64)


@pytest.fixture
def shaped(course, tmp_path):
    """A model named Mine, which is unlike the course's human one and has topics."""
    human = replace(corrupt(SIMULATED, 0.9, seed=0), name="Human")
    path = write_student_step(tmp_path / "steps.txt", SIMULATED.responses, [human])
    steps = pd.read_csv(path, sep="\t")
    steps["First Transaction Time"] = pd.date_range("2025-01-06", periods=len(steps), freq="min")
    steps.to_csv(path, sep="\t", index=False)
    course.import_files([path])
    model = SIMULATED.model
    kcs = {kc: replace(details, topic=kc % 3) for kc, details in model.kcs.items()}
    topics = {topic: Topic(f"Topic {topic}") for topic in range(3)}
    return course.add_model(
        replace(model, name="Mine", origin="generated", kcs=kcs, topics=topics, shaped=True)
    )


def on_test_students(course, name):
    return course.scores.verdict(name, "Single-KC", second_opinion=False).on_test_students


@pytest.mark.parametrize("file_format", ["table", "topics", "kc-model", "student-step", "transactions"])
def test_an_export_comes_back_shaped_though_renamed_and_edited(course, shaped, tmp_path, file_format):
    path = tmp_path / ("Back.csv" if file_format in ("table", "topics") else "Back.txt")
    course.exports.write("Mine", file_format, path)
    text = path.read_text(encoding="utf-8-sig").replace("Mine", "Back").replace("Skill 8", "Skill 7")
    path.write_text(re.sub(r"(Skill|Topic) (\d)", r"Other name \2", text), encoding="utf-8")
    course.studio("Mine").delete()
    course.import_files([path])
    (name,) = (model.name for model in course.models() if model.name.startswith("Back"))
    assert on_test_students(course, name)
    assert name not in course.scores.rivals("Human")[:1]
    assert course.studio(name).apply(edits.Rename(0, "Renamed")).shaped


@pytest.mark.parametrize(("share", "is_copy"), [(0, True), (0.1, True), (0.25, True), (0.7, False)])
def test_a_close_match_is_shaped_by_any_route(course, shaped, share, is_copy):
    course.add_model(
        replace(corrupt(Simulated(None, SIMULATED.groups, SIMULATED.model), share, seed=1), name="Typed")
    )
    assert on_test_students(course, "Typed") == is_copy
    assert not on_test_students(course, "Human")


def test_a_few_edits_do_not_taint_the_human_model_unless_they_overwrite_it(course, shaped, tmp_path):
    human = course.model("Human")
    edited = course.studio("Human").apply(edits.MoveItems(human.items_of[0][:1], 1))
    course.exports.write(edited.name, "table", tmp_path / "edited.csv")
    course.add_model(replace(human, name="Human again"))
    assert not on_test_students(course, "Human") and not on_test_students(course, "Human again")
    kc_models.save(course.store, replace(human, tags=edited.tags))
    assert on_test_students(course, "Human")


def test_a_copy_of_a_tuned_model_is_tuned(course, shaped):
    kc_models.save(course.store, replace(shaped, tuned=True))
    course.add_model(replace(SIMULATED.model, name="Copy"))
    assert course.scores.verdict("Copy", second_opinion=False).caveat


def test_closeness_is_the_correlation_over_pairs_of_items():
    a, b = [[0, 1, 2], [2, 3], [4, 5]], [[0, 1], [1, 2, 3, 4], [5, 6]]
    pairs = [(i, j) for i in range(6) for j in range(i)]
    shared = [[sum(i in kc and j in kc for kc in model) for i, j in pairs] for model in (a, b)]
    assert shaping._correlation(a, b) == pytest.approx(np.corrcoef(shared)[0, 1])


def test_a_model_fitted_to_noise_wins_only_where_the_halves_are_ignored(tmp_path_factory):
    for seed in range(2):
        control, *guarded = verdicts_on_noise(tmp_path_factory.mktemp("noise"), seed)
        assert control.outcome == "better"
        assert [(one.on_test_students, one.outcome == "better") for one in guarded] == [(True, False)] * 2
