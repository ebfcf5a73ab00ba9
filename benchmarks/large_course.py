"""A generated course ten times the size of `databases`, with simulated students and made-up questions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from kcdash.locations import SAMPLE_FOLDER
from tests.support.simulate import simulate

NAME = "ten times"
QUESTIONS, STUDENTS, RESPONSES, RAW_KCS, SKILLS = 2120, 5000, 1_590_000, 10_000, 100


def write(folder: Path) -> list[Path]:
    """The words come from the sample's raw KCs: a few for each skill, and the rest at random."""
    course = simulate(
        students=STUDENTS, questions=QUESTIONS, kcs=SKILLS, answered=RESPONSES / STUDENTS / QUESTIONS
    )
    lines = map(json.loads, (SAMPLE_FOLDER / "raw_kcs.jsonl").read_text(encoding="utf-8").splitlines())
    known = [kc for line in lines for kc in line["knowledge_components"]]
    words = sorted({word.strip(".,") for kc in known for word in kc["description"].lower().split()})
    random = np.random.default_rng(0)
    skill = np.array([course.model.tags[item][0] for item in range(QUESTIONS)])

    def about(item: int, extra: int) -> dict[str, str]:
        kc = known[3 * skill[item] % (len(known) - 2) + random.integers(3)]
        return {
            "name": kc["name"],
            "description": " ".join([kc["description"], *random.choice(words, extra)]),
        }

    files = [folder / name for name in ("student_step.txt", "questions.csv", "raw_kcs.jsonl")]
    log = course.responses
    steps = {
        "Anon Student Id": np.char.add("Simulated_", log.student.astype(str)),
        "Problem Hierarchy": np.char.add("Unit ", (log.item // 200).astype(str)),
        "Problem Name": np.char.add("p", log.item.astype(str)),
        "Problem View": 1,
        "Step Name": "answer",
        "First Attempt": np.where(log.correct, "correct", "incorrect"),
        "KC (Planted)": np.char.add("Skill ", skill[log.item].astype(str)),
    }
    pd.DataFrame(steps).to_csv(files[0], sep="\t", index=False)
    questions = [(f"p{item}", about(item, 20)["description"]) for item in range(QUESTIONS)]
    pd.DataFrame(questions, columns=["Problem Name", "Question"]).to_csv(files[1], index=False)
    each = np.bincount(np.arange(RAW_KCS) % QUESTIONS)
    raw = (
        {"id": f"p{item}", "knowledge_components": [about(item, 3) for _ in range(n)]}
        for item, n in enumerate(each)
    )
    files[2].write_text("\n".join(map(json.dumps, raw)), encoding="utf-8")
    return files
