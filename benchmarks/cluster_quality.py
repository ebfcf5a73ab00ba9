"""Does the draft with no language model group the questions as the experts do, and label them alike?"""

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from benchmarks.courses import agreement, expert_labels, imported, main_kcs
from benchmarks.table import Table, main
from kcdash import Course
from kcdash.content.texts import question_texts
from kcdash.domain.kc_model import KCModel
from kcdash.embeddings import local_encoder
from kcdash.embeddings.embeddings import embed
from kcdash.embeddings.vectors import dots, unit
from kcdash.store import questions

COURSES = (
    "databases",
    "pictures",
    "java",
    "fractions",
    "classroom",
    "physics",
    "statistics",
    "algebra",
    "chinese",
    "elearning",
)
JUDGE = "sentence-transformers/all-mpnet-base-v2"  # which the product does not use for naming


def run() -> Table:
    table = Table(
        "The built-in draft against the experts",
        "The peer is Ward's method on the embeddings of the questions. Name match is the mean cosine, under "
        "all-mpnet-base-v2, between the label of a question's main KC at the default k and the experts' "
        "label. Raw KCs are key phrases, except on elearning, where they are model-labelled. These are "
        "development figures: the one set of settings was chosen on these courses.",
        ["Course", "Experts' k", "AMI at that k", "Ward", "Default k", "AMI at that k", "Name match"],
    )
    for name in COURSES:
        with imported(name) as course:
            table.rows.append(_row(course))
    return table


def _row(course: Course) -> list[object]:
    (labels, k), default = expert_labels(course), course.clusters.generate()
    texts = dict(zip(questions.load(course.store), question_texts(course.store), strict=True))
    ward = AgglomerativeClustering(k).fit_predict(embed(course.store, [texts[key] for key in labels]))
    return [
        course.name,
        k,
        f"{agreement(labels, main_kcs(course, course.clusters.model_at(k))):.3f}",
        f"{agreement(labels, dict(zip(labels, ward, strict=True))):.3f}",
        len(default.kcs),
        f"{agreement(labels, main_kcs(course, default)):.3f}",
        f"{name_match(course, default):.3f}",
    ]


def name_match(course: Course, model: KCModel) -> float:
    """The mean cosine between the name of each question's main KC and the experts' label."""
    labels, main_kc = expert_labels(course)[0], main_kcs(course, model)
    names = [model.kcs[main_kc[question]].name for question in labels]
    theirs = [", ".join(label).replace("_", " ") for label in labels.values()]
    return float(dots(_judged(names), _judged(theirs)).mean())


def _judged(texts: list[str]) -> np.ndarray:
    distinct, rows = np.unique(texts, return_inverse=True)
    return unit(np.float32(local_encoder.encode(JUDGE, distinct.tolist())))[rows]


if __name__ == "__main__":
    main(run)
