"""The reference courses, imported, and how far a KC model agrees with their experts."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks import large_course
from benchmarks.table import KEPT_COURSES, reference_data
from kcdash import Course
from kcdash.domain.kc_model import KCModel

Labels = Mapping[str, tuple[str, ...]]  # the experts' KCs, by question


@contextmanager
def imported(name: str) -> Iterator[Course]:
    """A copy of a reference course with its pictures read and raw KCs, but no model of kcdash's."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, f"{name}.duckdb")
        kept = Path(os.environ.get(KEPT_COURSES, scratch), "imported", copy.name)
        if not kept.exists():
            with closing(Course(copy, create=True)) as course:
                course.import_files(_files(name, Path(scratch)))
                course.extraction.ensure()
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(copy, kept)
        with closing(Course(shutil.copy(kept, copy))) as course:
            yield course


def _files(name: str, scratch: Path) -> list[Path]:
    if name == large_course.NAME:
        return large_course.write(scratch)
    wants_jsonl = name == "elearning"  # whose labels are read apart, since they are by step
    files = sorted((reference_data() / name).iterdir())
    return [file for file in files if (file.suffix == ".jsonl") == wants_jsonl]


def human_model(course: Course) -> KCModel:
    return course.model(next(model.name for model in course.models() if model.origin == "human"))


def expert_labels(course: Course) -> tuple[Labels, int]:
    """The experts' labels, and their number of KCs."""
    if course.name == "elearning":  # the label of each question's first step
        source = reference_data() / course.name
        steps = pd.read_csv(source / "ds5426_kcm.txt", sep="\t").drop_duplicates("Step Name")
        label_of = steps.set_index("Step Name")["KC (LOs new)"]
        lines = (source / "questions.jsonl").read_text(encoding="utf-8").splitlines()
        labels = {line["id"]: (label_of[line["ds-step-name"][0]],) for line in map(json.loads, lines)}
        return labels, len(set(labels.values()))
    human, question_of = human_model(course), course.items().question
    return {question_of[item]: tuple(sorted(kcs)) for item, kcs in human.labels().items()}, len(human.kcs)


def main_kcs(course: Course, model: KCModel) -> dict[str, int]:
    linked = course.items().question.items()
    return {question: model.tags[item][0] for item, question in linked if item in model.tags}


def agreement(labels: Labels, groups: Mapping[str, int]) -> float:
    """Adjusted mutual information. The questions that have no group count as one more."""
    return adjusted_mutual_info_score(
        list(map(str, labels.values())), [groups.get(key, -1) for key in labels]
    )
