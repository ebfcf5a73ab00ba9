"""Does the draft with no key agree with the experts, name its KCs as they would, and explain students?"""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.table import Table, main, reference_data
from kcdash import Course
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.inputs import grouping, inputs
from kcdash.embeddings import local_encoder
from kcdash.embeddings.embeddings import embed
from kcdash.embeddings.vectors import dots, unit
from kcdash.store import questions

Labels = Mapping[str, tuple[str, ...]]  # the experts' KCs, by question

JUDGE = "sentence-transformers/all-mpnet-base-v2"  # which the product does not use for naming
HALVINGS = 5
AGREEMENT = {
    "physics": 0.55,
    "statistics": 0.73,
    "algebra": 0.78,
    "chinese": 0.55,
    "elearning": 0.60,
    "pictures": 0.60,
}
NAME_MATCH = {"physics": 0.39, "statistics": 0.44, "algebra": 0.57, "pictures": 0.42}
SHARE_OF_HUMAN = {"databases": 1, "java": 1, "fractions": 1, "pictures": 0.8}
MOST_AGREEMENT_LOST = {"databases": 0.03, "pictures": 0.03}
DEVELOPMENT = "These are development figures: the one set of settings was chosen on these courses."


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        return measure(Path(folder), list(AGREEMENT | SHARE_OF_HUMAN))


def measure(folder: Path, names: list[str]) -> list[Table]:
    """Courses that are in `folder` already are used again, which spares their embeddings and OCR."""
    experts = Table(
        "The draft against the experts",
        "AMI is the adjusted mutual information between each question's main KC and the experts' set of KCs, "
        "at the experts' number of KCs. The peer is Ward's method on the embeddings of the questions. Name "
        "match is the mean cosine, under all-mpnet-base-v2, between the name of a question's main KC at the "
        "default k and the experts' label. Raw KCs are built in, except on elearning. With students, a "
        f"figure is the mean over {HALVINGS} ways of halving them. {DEVELOPMENT}",
        ["Course", "Experts' k", "AMI", "From content alone", "Ward", "Default k", "Name match"],
    )
    students = Table(
        "The draft against the human model",
        f"Transfer on the test students in nats per 1,000 responses, over {HALVINGS} ways of halving the "
        f"students: the mean, and the lowest and highest. Each draft takes its own default k. {DEVELOPMENT}",
        ["Course", "Default k", "Draft", "Human"],
    )
    for name in names:
        path = folder / f"{name}.duckdb"
        course = Course(path, create=not path.exists())
        if name in SHARE_OF_HUMAN:
            trials = pd.DataFrame([_with_students(course, folder, halving) for halving in range(HALVINGS)])
            _add_transfer_row(students, name, trials)
        else:
            course.import_files(sorted(_source(course).glob("*.jsonl" if name == "elearning" else "*")))
            trials = pd.DataFrame([_draft(course)])
        _add_experts_row(experts, course, trials)
        course.close()
    return [experts, students]


def _with_students(course: Course, folder: Path, halving: int) -> dict[str, float]:
    """A student's half follows from their id, so new ids halve the students in a new way."""
    steps = pd.read_csv(_source(course) / "student_step.zip", sep="\t", dtype=str, keep_default_na=False)
    steps["Anon Student Id"] += f"-{halving}"
    steps.to_csv(folder / "student_step.txt", sep="\t", index=False)
    course.import_files([folder / "student_step.txt", *_source(course).glob("questions.*")], replace=True)
    figures = _draft(course)
    verdict = course.scores.verdict("Generated", _human(course).name)
    return figures | {"draft": verdict.transfer, "human": verdict.transfer - verdict.difference}


def name_match(course: Course, model: KCModel) -> float:
    """The mean cosine between the name of each question's main KC and the experts' label."""
    labels, main_kcs = _experts(course)[0], _main_kcs(course, model)
    names = [model.kcs[main_kcs[question]].name for question in labels]
    theirs = [", ".join(label).replace("_", " ") for label in labels.values()]
    return float(dots(_judged(names), _judged(theirs)).mean())


def _draft(course: Course) -> dict[str, float]:
    (labels, k), default = _experts(course), course.clusters.generate("auto")
    agreement = _agreement(labels, _main_kcs(course, course.clusters.model_at(k)))
    return {"k": len(default.kcs), "agreement": agreement, "name_match": name_match(course, default)}


def _add_experts_row(table: Table, course: Course, trials: pd.DataFrame) -> None:
    (labels, k), name, mean = _experts(course), course.name, trials.mean()
    given, ids = inputs(course.store), list(questions.load(course.store))
    by_content = grouping(course.store, given._replace(students=None))
    alone = _agreement(labels, dict(zip(ids, by_content.labels[k - 1, by_content.main_points], strict=True)))
    texts = dict(zip(ids, given.corpus.texts, strict=True))
    ward = AgglomerativeClustering(k).fit_predict(embed(course.store, [texts[key] for key in labels]))
    figures = mean.agreement, alone, _agreement(labels, dict(zip(labels, ward, strict=True)))
    table.rows.append(
        [name, k, *(f"{one:.3f}" for one in figures), f"{mean.k:.0f}", f"{mean.name_match:.3f}"]
    )
    for what, found, targets in (
        ("AMI", mean.agreement, AGREEMENT),
        ("name match", mean.name_match, NAME_MATCH),
    ):
        if least := targets.get(name):
            table.expect(
                found >= least, what=f"{what} on {name}", found=f"{found:.3f}", target=f"{least:.2f}"
            )
    if most := MOST_AGREEMENT_LOST.get(name):
        lost, what = alone - mean.agreement, f"the AMI that students' answers cost on {name}"
        table.expect(lost <= most, what=what, found=f"{lost:.3f}", target=f"at most {most}")


def _add_transfer_row(table: Table, name: str, trials: pd.DataFrame) -> None:
    spans = [f"{one.mean():.2f} ({one.min():.2f} to {one.max():.2f})" for one in (trials.draft, trials.human)]
    table.rows.append([name, ", ".join(map(str, trials.k)), *spans])
    found, least = trials.draft.mean(), SHARE_OF_HUMAN[name] * trials.human.mean()
    target = f"{least:.2f}, or {SHARE_OF_HUMAN[name]:.0%} of the human model's"
    table.expect(found >= least, what=f"the draft's transfer on {name}", found=f"{found:.2f}", target=target)


def _agreement(labels: Labels, groups: Mapping[str, int]) -> float:
    return adjusted_mutual_info_score(list(map(str, labels.values())), [groups[key] for key in labels])


def _judged(texts: list[str]) -> np.ndarray:
    distinct, rows = np.unique(texts, return_inverse=True)
    return unit(np.float32(local_encoder.encode(JUDGE, distinct.tolist())))[rows]


def _main_kcs(course: Course, model: KCModel) -> dict[str, int]:
    linked = course.items().question.items()
    return {question: model.tags[item][0] for item, question in linked if item in model.tags}


def _experts(course: Course) -> tuple[Labels, int]:
    """Their labels, and their number of KCs."""
    if course.name == "elearning":  # the label of each question's first step
        steps = pd.read_csv(_source(course) / "ds5426_kcm.txt", sep="\t").drop_duplicates("Step Name")
        label_of = steps.set_index("Step Name")["KC (LOs new)"]
        lines = (_source(course) / "questions.jsonl").read_text(encoding="utf-8").splitlines()
        labels = {line["id"]: (label_of[line["ds-step-name"][0]],) for line in map(json.loads, lines)}
        return labels, len(set(labels.values()))
    human, question_of = _human(course), course.items().question
    return {question_of[item]: tuple(sorted(kcs)) for item, kcs in human.labels().items()}, len(human.kcs)


def _human(course: Course) -> KCModel:
    return course.model(next(model.name for model in course.models() if model.origin == "human"))


def _source(course: Course) -> Path:
    return reference_data() / course.name


if __name__ == "__main__":
    main(run)
