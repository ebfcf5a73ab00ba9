"""Transfer on the real courses: the human models against their shuffles and stretches of the course."""

import tempfile
from pathlib import Path

from benchmarks.table import Table, main, reference_data
from kcdash import Course

COURSES = ("databases", "java", "statics", "fractions", "pictures")


def run() -> Table:
    table = Table(
        "Transfer of the human models",
        "Nats per 1,000 responses with the 95% interval, on all students and the responses that the model "
        "covers. Each baseline has its transfer and the human model's outcome against it.",
        ["Course", "Model", "Responses", "Transfer", "Shuffled", "Course-order"],
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in COURSES:
            course = Course(Path(folder, f"{name}.duckdb"), create=True)
            course.import_files([reference_data() / name / "student_step.zip"])
            for model in course.models():
                verdict = course.scores.verdict(model.name, "Shuffled", second_opinion=False, among=[])
                own, order = verdict.table[0], verdict.course_order
                table.rows.append(
                    [
                        name,
                        model.name,
                        f"{verdict.responses:,}",
                        f"{own.transfer:.2f} ({own.low:.2f} to {own.high:.2f})",
                        f"{verdict.rival_transfer:.2f}: {verdict.outcome}",
                        f"{order.transfer:.2f} with {order.kcs} stretches: {order.lead.outcome}",
                    ]
                )
            course.close()
    return table


if __name__ == "__main__":
    main(run)
