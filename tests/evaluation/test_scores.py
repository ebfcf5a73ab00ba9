"""Scores through the public API, from imported files."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from kcdash.cli import kcdash
from kcdash.curation import edits
from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses
from kcdash.errors import KcdashError
from kcdash.evaluation.learner_list import notes
from kcdash.evaluation.learners import bkt
from kcdash.evaluation.learners.afm import model as afm
from kcdash.evaluation.learners.afm.design import Design
from kcdash.evaluation.learners.history import History
from kcdash.store import kc_models, responses
from tests.support.simulate import binned, corrupt, simulate, simulate_skills, write_student_step

BASELINES = ["Single-KC", "Shuffled", "Course-order"]


@pytest.fixture
def load(course, tmp_path):
    def load(simulated, *models):
        course.import_files([write_student_step(tmp_path / "steps.txt", simulated.responses, models)])
        return course.scores

    return load


def part_of(model, name, keep):
    return replace(model, name=name, tags={item: kcs for item, kcs in model.tags.items() if keep(item)})


@pytest.mark.parametrize(
    ("file", "model", "rows", "log_likelihood", "aic", "bic"),
    [
        ("databases/student_step.zip", "Instructors", 158_916, -73788.61, 150477.2, 164942.6),
        ("java/student_step.zip", "Experts", 24_032, -12261.35, 25606.7, 29989.9),
        ("statics/student_step.zip", "F2011", 111_468, -51694.45, 104390.9, 109211.3),
        ("statics/student_step.zip", "GPT-4o", 185_388, -95114.65, 191071.3, 195336.1),
        ("datashop/ds96_student_step.txt", "Default", 951, -507.0335, 1108.0669, 1336.3701),
        ("datashop/ds96_student_step.txt", "Single-KC", 951, -547.7983, 1113.5967, 1157.3143),
    ],
)
def test_afm_gives_datashops_figures(course, reference, file, model, rows, log_likelihood, aic, bic):
    course.import_files([reference / file])
    found = course.scores.compare([model], ["afm"])[0]
    assert (found["model"], found["rows"]) == (model, rows)
    assert found["log_likelihood"] == pytest.approx(log_likelihood, abs=0.01)
    assert (found["aic"], found["bic"]) == pytest.approx((aic, bic), abs=0.05)


@pytest.mark.parametrize("model", ["Default", "Single-KC"])
def test_afm_gives_datashops_predictions(course, reference, model):
    file = reference / "datashop/ds96_student_step.txt"
    course.import_files([file])
    tagging = responses.tagging(course.store, course.model(model))
    _, predicted = afm.fit_in_sample(responses.load(course.store), tagging)
    theirs = pd.read_csv(file, sep="\t", dtype=str)[f"Predicted Error Rate ({model})"].dropna()
    expected = theirs.str.split("~~").str[0].astype(float)
    assert np.sort(predicted[tagging.covered]) == pytest.approx(np.sort(expected), abs=1e-4)


def test_afm_shrunk_gives_the_known_optimum(course, reference):
    course.import_files([reference / "databases/student_step.zip"])
    tagging = responses.tagging(course.store, course.model("Instructors"))
    design = Design.of(responses.load(course.store), tagging, trend=True)
    assert afm.fit(design, kc_penalty=100).log_likelihood == pytest.approx(-75570.27, abs=0.01)


def test_a_table_uses_the_rows_that_its_models_share(load):
    simulated = simulate()
    scores = load(simulated, simulated.model, part_of(simulated.model, "Most", lambda item: item >= 10))
    shared = (simulated.responses.item >= 10).sum()
    records = scores.compare(learners=["afm"])
    assert [(r["model"], r["rows"]) for r in records] == [
        (name, shared) for name in ["Planted", "Most", *BASELINES]
    ]
    # Planted's opportunities still count the practice on items that only it tags.
    assert records[0]["log_likelihood"] != pytest.approx(records[1]["log_likelihood"], abs=0.01)
    assert scores.compare(["Planted"], ["afm"])[0]["rows"] == len(simulated.responses)
    verdict = scores.verdict("Planted")
    assert (verdict.rival, verdict.responses) == ("Most", shared)
    assert [(row.name, row.lead.responses) for row in verdict.table] == [
        (name, shared) for name in ["Planted", "Most", *BASELINES]
    ]


def test_a_model_with_few_rows_stays_out_of_the_default_table(load):
    simulated = simulate()
    start, rest = (
        part_of(simulated.model, *part)
        for part in [("Start", lambda item: item < 9), ("Rest", lambda item: item >= 9)]
    )
    scores = load(simulated, start, rest)
    assert scores.default_models() == ["Rest"]
    assert scores.default_models("Start") == ["Start"]
    assert scores.rivals("Start")[0] == "Course-order"
    with pytest.raises(KcdashError, match="No response has a KC in each of Start, Rest"):
        scores.compare(["Start", "Rest"])


def test_a_files_own_model_may_have_a_baselines_name(load):
    simulated = simulate()
    single = KCModel.from_labels("Single-KC", {item: ["all"] for item in range(60)})
    scores = load(simulated, single, replace(simulated.model, name="Shuffled"))
    names = [record["model"] for record in scores.compare(learners=["afm"])]
    assert names == ["Shuffled", "Single-KC", "Shuffled (baseline)", "Course-order"]
    assert scores.verdict("Shuffled").rival == "Course-order"


def test_the_course_order_baseline_is_the_best_cut(load):
    simulated, random = simulate_skills(questions=40), np.random.default_rng(0)
    student, item = (index.ravel().astype(np.int32) for index in np.indices((300, 40)))
    correct = random.logistic(size=len(item)) < random.normal(0, 1.5, (300, 4))[student, item // 10]
    by_unit = replace(simulated, responses=Responses(student, item, correct.astype(np.int8), 300, 40))
    verdict = load(by_unit, corrupt(simulated, 0.8, seed=0)).verdict("Corrupted", second_opinion=False)
    assert (verdict.rival, verdict.course_order.kcs, verdict.outcome) == ("Course-order", 4, "worse")
    assert f"4 stretches, without reading a question, gives {verdict.rival_transfer:.2f}" in verdict.summary
    assert "which beats Corrupted" in verdict.baseline_sentence


def test_three_small_edits_make_no_real_difference_and_datashop_is_quoted(course, reference):
    course.import_files([reference / "databases/student_step.zip"])
    studio = course.studio("Instructors")
    small = [kc for kc, items in studio.model.items_of.items() if len(items) == 2]
    for pair in (small[:2], small[2:4], small[4:6]):
        name = studio.apply(edits.Merge(tuple(pair))).name
    verdict = course.scores.verdict(name, second_opinion=False)
    assert verdict.sentence == "There is no real difference between Instructors edited and Instructors."
    assert verdict.datashop_opinion.startswith(
        f"DataShop's figures disagree: AIC favours Instructors (150,477 against {verdict.table[0].aic:,.0f})"
    )


def test_a_small_class_gets_two_sentences_and_an_interval_with_a_width(load):
    simulated = simulate_skills(students=35, questions=40, skill_spread=0, seed=1)
    verdict = load(simulated, simulated.model).verdict("Planted", "Single-KC")
    assert verdict.too_small and verdict.transfer == verdict.rival_transfer == 0
    assert verdict.low < -1 and verdict.high > 1
    assert verdict.students_needed > 70 and verdict.terms_needed == pytest.approx(
        verdict.students_needed / 35, abs=1
    )
    assert verdict.summary.splitlines() == [verdict.sentence, verdict.what_it_would_take]


def test_parameters_are_afms_and_bkts_for_each_kc(course, load):
    simulated = simulate(kcs=3)
    scores = load(simulated, simulated.model)
    name = course.studio("Planted").apply(edits.Create("Never asked")).name
    table = scores.parameters(name).set_index("KC")
    assert list(table) == ["Intercept", "Slope", "Prior", "Learn", "Guess", "Slip"]
    assert table.loc["Never asked"].isna().all() and len(table) == 4
    known = table.loc[["Skill 1", "Skill 2", "Skill 3"]].to_numpy()
    fitted, _ = afm.fit_in_sample(simulated.responses, simulated.tagging())
    traced = bkt.fit(History.of(simulated.responses, simulated.tagging())).parameters
    assert known == pytest.approx(np.column_stack([fitted.beta, fitted.gamma, traced[:, :4]]), abs=1e-3)
    assert list(scores.parameters(name, forgetting=True))[-2:] == ["Slip", "Forget"]


def test_the_verdict_in_words(load):
    simulated = simulate_skills()
    scores = load(simulated, simulated.model, corrupt(simulated, 0.5, seed=0))
    verdict = scores.verdict("Planted")
    assert verdict.sentence == "Planted explains your students better than Corrupted."
    assert verdict.baseline_sentence.endswith("and Planted beats that.")
    assert verdict.basis == f"The scores use {len(simulated.responses):,} responses, by 200 students."
    assert scores.verdict("Corrupted").low == pytest.approx(-verdict.high)
    ours, theirs = scores.compare(["Planted", "Corrupted"], ["transfer"])[:2]
    assert (ours["transfer"], theirs["transfer"]) == (verdict.transfer, verdict.rival_transfer)
    assert 0 < ours["transfer_low"] < ours["transfer"] < ours["transfer_high"] and ours["students"] == 200


def test_bins_of_difficulty_win_only_the_second_opinion_and_it_says_so(load):
    simulated = simulate_skills()
    answers = simulated.responses
    by_difficulty = binned(np.bincount(answers.item, answers.correct) / np.bincount(answers.item), 8)
    verdict = load(simulated, simulated.model, by_difficulty).verdict("8 bins")
    assert (verdict.outcome, verdict.error.outcome) == ("worse", "better")
    assert verdict.second_opinion.startswith("A second opinion disagrees: the error of 8 bins")
    assert "disagree: AIC favours 8 bins" in verdict.datashop_opinion


def test_datashops_own_figures_do_not_depend_on_the_other_models(course, reference):
    course.import_files([reference / "statics/student_step.zip"])
    experts, generated = course.scores.compare(["F2011", "GPT-4o"], ["datashop"])[:2]
    assert (experts["rows"], generated["rows"]) == (111_468, 185_388)
    assert (experts["aic"], generated["aic"]) == pytest.approx((104390.9, 191071.3), abs=0.05)


def test_a_course_opens_on_a_model_that_groups_its_items(course, reference):
    course.import_files([reference / "datashop/ds76_tx.txt"])
    assert course.models()[0].kcs == 1 < len(course.model(course.default_model()).kcs)


def test_a_note_names_the_learners_and_models_that_it_concerns():
    records = [
        {"model": model, "learner": learner, "note": "\n".join(found)}
        for learner, by_model in {
            "pfa": (["All."], ["All.", "B's."]),
            "das3h": (["All.", "Timed."], ["All.", "Timed.", "B's.", "One."]),
        }.items()
        for model, found in zip("AB", by_model, strict=True)
    ]
    assert notes(records) == ["All.", "B: B's.", "DAS3H: Timed.", "DAS3H for B: One."]


def test_scores_are_stored_survive_a_rename_and_follow_an_edit(course, load, monkeypatch):
    simulated = simulate()
    scores = load(simulated, simulated.model)
    first, verdict = scores.compare(), scores.verdict("Planted")
    with monkeypatch.context() as patched:
        patched.delattr(afm, "fit")
        assert (scores.compare(), scores.verdict("Planted")) == (first, verdict)
        copy = replace(course.model("Planted"), name="Mine", origin="edited", tuned=True)
        kc_models.save(course.store, copy)
        mine = scores.compare(["Mine"])[0]
        assert mine["aic"] == first[0]["aic"]
        assert "Tuned" in mine["note"]
    kc_models.save(course.store, replace(copy, tags={**copy.tags, 0: tuple(copy.kcs)[:2]}))
    assert scores.compare(["Mine"])[0]["aic"] != first[0]["aic"]
    assert scores.verdict("Mine").caveat


def with_answers(simulated, correct):
    return replace(simulated, responses=replace(simulated.responses, correct=correct.astype(np.int8)))


def one_kc_always_right():
    simulated = simulate(students=12, questions=12, kcs=3)
    easy = np.isin(simulated.responses.item, simulated.model.items_of[0])
    return with_answers(simulated, simulated.responses.correct | easy)


def duplicate_kcs():
    simulated = simulate(students=12, questions=12, kcs=3)
    labels = {item: [name, f"{name} again"] for item, (name,) in simulated.model.labels().items()}
    return replace(simulated, model=KCModel.from_labels("Planted", labels))


ODD = {
    "one student": lambda: simulate(students=1, questions=12, kcs=3),
    "two students": lambda: simulate(students=2, questions=12, kcs=3),
    "one KC": lambda: simulate(students=12, questions=12, kcs=1),
    "three questions": lambda: simulate(students=12, questions=3, kcs=2),
    "a KC always right": one_kc_always_right,
    "duplicate KCs": duplicate_kcs,
}


@pytest.mark.parametrize("name", ODD)
def test_odd_courses_give_finite_scores(load, name):
    simulated = ODD[name]()
    scores = load(simulated, simulated.model)
    records, verdict = scores.compare(learners=["afm", "afm-shrunk", "afm-slip"]), scores.verdict("Planted")
    json.dumps(records, allow_nan=False)
    for record in records:
        assert 0 < record["rmse_item"] < 1
        assert ("rmse_student" in record) != ("Too few students" in record.get("note", ""))
    assert -np.inf < verdict.low <= verdict.difference <= verdict.high < np.inf
    assert verdict.outcome == "too few answers to tell"
    assert all(np.isfinite(curve.predicted).all() for curve in scores.curves("Planted").values())


def test_courses_that_cannot_be_scored_say_why(course, load):
    with pytest.raises(KcdashError, match="no responses"):
        course.scores.compare()
    simulated = simulate(questions=2, kcs=2)
    scores = load(simulated, simulated.model)
    assert "Too few questions" in scores.compare()[0]["note"]
    verdict = scores.verdict("Planted")
    assert (
        verdict.sentence.startswith("There are too few answers")
        and "no second opinion" in verdict.second_opinion
    )


@pytest.mark.parametrize("students", [1, 2, 3])
def test_a_shaped_model_in_a_tiny_class_gets_no_verdict_and_no_error(course, load, students):
    simulated = simulate(students=students, questions=12, kcs=3)
    scores = load(simulated, simulated.model)
    studio = course.studio("Planted")
    name = studio.apply(edits.Merge((0, 1))).name
    assert scores.verdict(name).outcome == studio.effect().standing.outcome == "too few answers to tell"
    json.dumps(scores.compare(learners=["transfer", "afm", "afm-shrunk", "pfa"]), allow_nan=False)


def test_all_answers_right_is_explained(load):
    simulated = simulate()
    scores = load(with_answers(simulated, np.ones(len(simulated.responses))), simulated.model)
    for ask in (scores.compare, lambda: scores.verdict("Planted")):
        with pytest.raises(KcdashError, match="Every response is right"):
            ask()
    assert {curve.category for curve in scores.curves("Planted").values()} == {"Low and flat"}


def test_the_command(course, load):
    simulated = simulate()
    load(
        simulated,
        replace(simulated.model, name="Ours, v2"),
        part_of(simulated.model, "Few", lambda item: item < 5),
    )

    def run(*arguments):
        return CliRunner().invoke(kcdash, ["compare", str(course.path), *arguments], catch_exceptions=False)

    plain = run()
    assert "Left out" in plain.stderr
    assert plain.stdout.endswith(
        course.scores.verdict("Ours, v2", among=[], second_opinion=False).summary + "\n"
    )
    table, verdict = run("--rival", "Few", "--learners", "transfer").stdout.split("\n\n")
    assert "Few" in table and verdict.startswith(course.scores.verdict("Ours, v2", "Few").sentence)
    records = json.loads(run("--models", "Ours, v2,Few", "--learners", "afm,bkt", "--json").stdout)
    assert [record["model"] for record in records] == ["Ours, v2", "Few", *BASELINES] * 2
    assert {"kcs", "log_likelihood", "aic", "bic", "rmse_item", "rmse_student", "rmse_row"} < records[
        0
    ].keys()
    assert 0 < records[-1]["auc"] < 1
    with pytest.raises(KcdashError, match='no learner model "hmm"'):
        run("--learners", "hmm")
