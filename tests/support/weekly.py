"""The reference course `weekly`: ten Canvas quizzes on the questions of `databases`."""

import csv
import json

from kcdash.domain.kc_model import KCModel

FIRST_ID = 1_800_000  # a question's id in Canvas, less its number in `databases`


def quiz_file(reference, week):
    return reference / "weekly" / f"Week {week} Quiz Student Analysis Report.csv"


def tag(course, reference, name="Skills", labels=None):
    """Tag the quizzes so far. `labels` are by problem of `databases`, by default its skill list."""
    if labels is None:
        lines = map(
            json.loads, (reference / "databases" / "course_kcs.jsonl").read_text("utf-8").splitlines()
        )
        labels = {line["id"]: [kc["name"] for kc in line["knowledge_components"]] for line in lines}
    by_item = {}
    for unit in course.insights(None).units():
        with quiz_file(reference, unit.name.split()[-1]).open(encoding="utf-8-sig") as file:
            ids = [cell.partition(":")[0] for cell in next(csv.reader(file))[8:-3:2]]
        for item, one in zip(unit.items, ids, strict=True):
            by_item[item] = labels.get(f"q{int(one) - FIRST_ID}", ())
    return course.add_model(KCModel.from_labels(name, by_item))
