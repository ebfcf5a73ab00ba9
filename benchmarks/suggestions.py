"""What taking the first suggestion, again and again, does to a human model."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.table import Table, main, reference_data
from kcdash import Course

COURSES = {"databases": "Instructors", "java": "Experts"}
MOST_EDITS = 60


def run() -> Table:
    table = Table(
        "Suggestions taken in turn",
        "The first suggestion is accepted until none is left. Suggestions see only the drafting students, "
        "and transfer is on the test students. The rules on content were worked out on these two courses.",
        ["Course", "Model", "Edits", "Transfer before", "After ten", "After all", "Verdict"],
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, model in COURSES.items():
            course = Course(Path(folder, f"{name}.duckdb"), create=True)
            course.import_files(
                [reference_data() / name / file for file in ("student_step.zip", "questions.csv")]
            )
            studio, kinds, verdicts = course.studio(model), Counter[str](), []
            while len(verdicts) < MOST_EDITS and (found := course.review(studio.model.name).suggestions()):
                kinds[found[0].trial.candidate.kind] += 1
                edited = studio.apply(found[0].edit).name
                verdicts.append(course.scores.verdict(edited, model, second_opinion=False))
            course.close()
            last = verdicts[-1]
            figures = (
                f"{one:.2f}" for one in (last.rival_transfer, verdicts[:10][-1].transfer, last.transfer)
            )
            edits = ", ".join(f"{number} {kind}s" for kind, number in kinds.most_common())
            table.rows.append([name, model, edits, *figures, last.outcome])
    return table


if __name__ == "__main__":
    main(run)
