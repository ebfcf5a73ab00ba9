"""A simulated course whose skills each have words of their own, with an encoder that needs no model."""

import json
import zlib
from dataclasses import dataclass

import numpy as np
import pytest

from kcdash import Course
from kcdash.embeddings import local_encoder
from tests.support.content import table
from tests.support.simulate import simulate, write_student_step

SUBJECTS = (
    "tide moon ocean ebb",
    "acid base salt litmus",
    "verb noun tense clause",
    "prime factor divisor multiple",
    "cell membrane nucleus mitosis",
    "chord scale melody octave",
)


def bag_of_words(model, texts, edition=""):
    def direction(word):
        return np.random.default_rng(zlib.crc32(word.strip(".:?").encode())).normal(size=96)

    return np.array([sum(map(direction, text.lower().split())) for text in texts])


@pytest.fixture
def quick_encoder(monkeypatch):
    monkeypatch.setattr(local_encoder, "encode", bag_of_words)


@dataclass
class Builder:
    course: Course
    folder: object

    def add(self, subjects, *, wording="Knowing", extra=()):
        """Question qN is on `subjects[N]`, and has two raw KCs and any (name, description) in `extra`."""
        rows, lines = [("Problem Name", "Question")], []
        for number, subject in enumerate(subjects):
            a, b, c, _ = np.random.default_rng(number).permutation(subject.split())
            rows.append((f"q{number}", f"Explain the {a} {b} and {c} in case{chr(0x4E00 + number)}?"))
            kcs = [(f"{wording} {a}", f"About {subject}."), (f"{wording} {b}", f"{b} {c} {a}."), *extra]
            components = [{"name": name, "description": description} for name, description in kcs]
            lines.append(json.dumps({"id": f"q{number}", "knowledge_components": components}))
        (self.folder / "questions.csv").write_bytes(table(*rows))
        (self.folder / "raw.jsonl").write_text("\n".join(lines))
        self.course.import_files([self.folder / "questions.csv", self.folder / "raw.jsonl"])
        return self.course

    def with_students(self, responses=None):
        simulated = simulate(students=80, questions=48, kcs=len(SUBJECTS), kc_spread=1.2, question_spread=0.2)
        path = write_student_step(
            self.folder / "steps.txt", responses or simulated.responses, [simulated.model]
        )
        self.course.import_files([path], same_quiz=True)
        self.simulated = simulated
        return self.add([SUBJECTS[simulated.model.tags[item][0]] for item in range(48)])


@pytest.fixture
def build(course, tmp_path, quick_encoder):
    return Builder(course, tmp_path)


@pytest.fixture
def subjects():
    """Eight questions on each."""
    return [SUBJECTS[number % len(SUBJECTS)] for number in range(48)]
