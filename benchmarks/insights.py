"""Whether mastery predicts later answers, and whether advice holds in real classes of 40."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

from benchmarks.table import Table, main, reference_data
from kcdash import Course
from kcdash.evaluation.learners.opportunities import opportunities
from kcdash.insights.mastery import estimate_mastery
from kcdash.insights.standing import find_behind
from kcdash.store import responses
from tests.support import later_answers

COURSES = {"databases": "Instructors", "statics": "F2011", "pictures": "Experts"}
SPLITS = {
    "First half of each KC": later_answers.first_half_of_each_kc,
    "Up to a random moment": later_answers.up_to_a_random_moment,
}
CLASSES, CLASS_SIZE, SEED = 100, 40, 2027


def predictions() -> Table:
    table = Table(
        "Mastery against later answers",
        "Mastery under the human model is estimated from earlier answers alone, and predicts each later "
        "answer on a KC that the student had met. In the first split, every other student keeps all their "
        "answers, so that late questions have some. Figures are log loss, where lower is better, with the "
        "calibration error over ten ranges in brackets. *With the question* adds the student's lead over "
        "the class, in logits, to the question's own share right. The share on the KC is smoothed toward "
        "the class's by whichever of five amounts does best, and the overall share is the better of a sum "
        "of logits and a fitted logistic regression. These are development figures: the settings were "
        "chosen on these courses.",
        [
            "Course",
            "Earlier answers",
            "Predictions",
            "Mastery",
            "Share on the KC",
            "Mastery with the question",
            "Overall share with the question",
        ],
    )
    for name, model in COURSES.items():
        with tempfile.TemporaryDirectory() as folder:
            course = Course(Path(folder, "course.duckdb"), create=True)
            course.import_files([reference_data() / name / "student_step.zip"])
            log, tagging = responses.load(course.store), responses.tagging(course.store, course.model(model))
            course.close()
        for split, choose in SPLITS.items():
            earlier = choose(log, tagging)
            later = later_answers.predict_later(log, tagging, earlier)
            cells = []
            for ours, peer in (("mastery", "share_on_kc"), ("mastery_with_item", "overall_with_item")):
                losses = [log_loss(later.correct, later[one]) for one in (ours, peer)]
                errors = [later_answers.calibration_error(later.correct, later[one]) for one in (ours, peer)]
                cells += [f"{loss:.4f} ({error:.3f})" for loss, error in zip(losses, errors, strict=True)]
            table.rows.append([name, split, f"{len(later):,}", *cells])
    return table


def real_classes() -> Table:
    table = Table(
        "Advice in real classes of 40",
        f"{CLASSES} classes of {CLASS_SIZE} are drawn from each course, and each is imported by itself. The "
        "first KC to reteach is set against the error rates of the students not drawn: is it among the worst "
        "quarter of all KCs, and of those that three of the class or more met? A class with nothing to "
        "reteach counts as a miss. Then each student's later half of every KC is hidden, and students are "
        "named as behind from the rest. The last columns give the errors in the hidden answers on that KC: "
        "of those named, of their classmates, and of as many students named by the lowest overall score. "
        "These are development figures: the rules were chosen on other draws from these courses.",
        [
            "Course",
            "Worst quarter of all",
            "Of those met",
            "Nothing to reteach",
            "Named, per class",
            "Named",
            "Not named",
            "By overall score",
        ],
    )
    for name in ("databases", "pictures"):
        with tempfile.TemporaryDirectory() as folder:
            rows = pd.read_csv(
                reference_data() / name / "student_step.zip", sep="\t", dtype=str, keep_default_na=False
            )
            everyone = _course(Path(folder, "everyone"), rows)
            ids, random = rows["Anon Student Id"].unique(), np.random.default_rng(SEED)
            answers, labels = everyone.responses(), everyone.model(COURSES[name]).labels()
            answers = answers.assign(kc=answers.item.map(labels)).explode("kc")
            firsts, named = [], []
            for number in range(CLASSES):
                drawn = random.choice(ids, CLASS_SIZE, replace=False)
                course = _course(Path(folder, str(number)), rows[rows["Anon Student Id"].isin(drawn)])
                errors = 1 - answers[~answers.student.isin(drawn)].groupby("kc").correct.mean()
                firsts.append(_first_to_reteach(course, COURSES[name], errors))
                named.append(_named_as_behind(course, COURSES[name]).assign(drawn=number))
                course.delete()
            everyone.close()
        of_all, of_met, nothing = np.sum(firsts, axis=0)
        later = pd.concat(named)
        rates = [np.average(later.error_rate, weights=later[group]) for group in ("ours", "others", "peer")]
        students = len(later[later.ours > 0].drop_duplicates(["drawn", "student"])) / CLASSES
        table.rows.append(
            [name, of_all, of_met, nothing, f"{students:.1f}", *(f"{rate:.1%}" for rate in rates)]
        )
    return table


def _course(stem: Path, rows: pd.DataFrame) -> Course:
    rows.to_csv(file := stem.with_suffix(".txt"), sep="\t", index=False)
    course = Course(stem.with_suffix(".duckdb"), create=True)
    course.import_files([file])
    return course


def _first_to_reteach(course: Course, model: str, errors: pd.Series) -> tuple[bool, bool, bool]:
    """Whether it is in the worst quarter of `errors`, or of the KCs met, and whether there is none."""
    insights = course.insights(model)
    kcs = insights.kcs()
    first = [kcs.kc[one.kcs[0]] for one in insights.findings(None) if one.kind == "reteach"][:1]
    met = errors[errors.index.isin(kcs.kc[kcs.students >= 3])]
    in_worst = [bool(some.nlargest(round(len(some) / 4)).index.isin(first).any()) for some in (errors, met)]
    return in_worst[0], in_worst[1], not first


def _named_as_behind(course: Course, model: str) -> pd.DataFrame:
    """A row for each student and KC with hidden answers, with its weight in each of the three groups."""
    log, tagging = responses.load(course.store), responses.tagging(course.store, course.model(model))
    seen, entries = (
        later_answers.first_half_of_each_kc(log, tagging, everyone=True),
        opportunities(log, tagging),
    )
    past = replace(
        log, student=log.student[seen], item=log.item[seen], correct=log.correct[seen], attempt_order=None
    )
    mastery, row = estimate_mastery(past, tagging.only(seen)), entries.row
    hidden = pd.DataFrame(
        {"student": log.student[row], "kc": entries.column, "error_rate": 1 - log.correct[row]}
    )
    pairs = pd.DataFrame({"student": mastery.student, "kc": mastery.column, "ours": find_behind(mastery)})
    pairs = pairs.merge(hidden[~seen[row]].groupby(["student", "kc"], as_index=False).mean())
    overall = pairs.student.map(pd.Series(past.correct).groupby(past.student).mean())
    named, size = pairs.groupby("kc").ours.transform("sum"), pairs.groupby("kc").ours.transform("size")
    # Each KC has the same weight in every group.
    others = ~pairs.ours * named / (size - named).clip(lower=1)
    return pairs.assign(others=others, peer=overall.groupby(pairs.kc).rank(method="first") <= named)


def run() -> list[Table]:
    return [predictions(), real_classes()]


if __name__ == "__main__":
    main(run)
