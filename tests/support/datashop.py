"""Small DataShop files, and what a course holds after importing them."""

import csv
import random
from datetime import datetime, timedelta

from kcdash.domain.outcome import Outcome
from kcdash.store import items, responses

STEP_HEADER = [
    "Anon Student Id",
    "Problem Hierarchy",
    "Problem Name",
    "Problem View",
    "Step Name",
    "First Attempt",
]
KC_EXPORT_HEADER = ["Step ID", "Problem Hierarchy", "Problem Name", "Step Name", "Total Students"]
TRANSACTION_HEADER = [
    *("Row", "Anon Student Id", "Time", "Duration (sec)", "Level (Unit)", "Level (Section)", "Problem Name"),
    *("Problem View", "Problem Start Time", "Step Name", "Attempt At Step", "Outcome", "Input"),
    *("KC (Skills)", "KC Category (Skills)", "KC (Skills)", "KC Category (Skills)"),
]


def write_rows(path, rows):
    """As DataShop writes: tabs, and no quoting."""
    path.write_bytes("".join("\t".join(map(str, row)) + "\n" for row in rows).encode())
    return path


def read_rows(path, *, quoted=False, encoding="utf-8"):
    with path.open(encoding=encoding, newline="") as stream:
        return list(
            csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE)
        )


def read_records(path, **options):
    header, *rows = read_rows(path, **options)
    return [dict(zip(header, row, strict=False)) for row in rows if any(row)]


def student_steps(path, rows, model="Skills"):
    """`rows` are (student, problem, first attempt, KCs)."""
    lines = [
        (student, "Unit 1", problem, 1, "answer", outcome, kcs) for student, problem, outcome, kcs in rows
    ]
    return write_rows(path, [[*STEP_HEADER, f"KC ({model})"], *lines])


def simulated_transactions(seed=0, students=4, views=8):
    """Rows of a transaction export, with awkward names, hints, repeat views and KCs that vary by attempt."""
    chance = random.Random(seed)
    problems = [
        ("Área", "Sums, simple", "007"),
        ("Área", "Sums, simple", "1.10"),
        ("Units", "", "007"),
        ("Units", "", "NA"),
    ]
    skills = ["add", "carry, then add", "it’s “café”", ""]
    rows = []
    for student in ["007", "7", "NA", "Zoë", "1.10", "1.1"][:students]:
        time, seen = datetime(2026, 3, 12, 23, 50), []
        for _ in range(views):
            seen.append(problem := chance.choice(problems))
            start, attempts = (time := time + timedelta(seconds=chance.choice([5, 50, 900]))), []
            for _ in range(chance.randint(1, 5)):
                attempts.append(step := chance.choice(["first", "second", "first", ""]))
                gap = chance.choice([1, 7, 40, 700])
                time += timedelta(seconds=gap)
                outcome = chance.choice(["CORRECT", "CORRECT", "INCORRECT", "HINT", "INCORRECT", "STUDY"])
                typed = chance.choice(['"half', 'a 5" pipe"', "1,5", "#3", "x"])
                rows.append(
                    [
                        *(
                            len(rows) + 1,
                            student,
                            time,
                            gap if gap <= 600 else ".",
                            *problem,
                            seen.count(problem),
                        ),
                        *(start, step, attempts.count(step) if step else "", outcome, typed),
                        *(chance.choice(skills), "", chance.choice(["", "", "check"]), ""),
                    ]
                )
    return [TRANSACTION_HEADER, *([str(cell) for cell in row] for row in rows)]


def stored_responses(course):
    """Each stored row by (student, hierarchy, problem, step, view), in order, with each model's KCs."""
    table, students, _ = responses.table(course.store)
    steps, rows = items.every_step(course.store), table.to_pylist()
    for summary in course.models():
        model = course.model(summary.name)
        logged = responses.logged_tags(course.store, model)
        for row in rows:
            kcs = logged[row["tags"]] if logged else model.tags.get(row["item"], ())
            row[f"KC ({model.name})"] = {model.kcs[kc].name for kc in kcs}
    found = {}
    for row in rows:
        row["outcome"] = Outcome(row["outcome"]).name.lower()
        found[students[row.pop("student")], *steps[row.pop("item")][:3], row.pop("view")] = row
        del row["tags"], row["condition"]
    assert len(found) == len(rows)
    return found
