"""`python -m tests.release.save_course` stores a course of the current format in `courses/`."""

import gzip
import json
import tempfile
import zipfile
from pathlib import Path

from kcdash import Course
from kcdash.curation import edits
from kcdash.locations import SAMPLE_FOLDER
from kcdash.store.migrations import FORMAT_VERSION
from tests.release.test_stored_courses import FOLDER, contents


def term_of_sample(path, students, problems):
    """A student-step export of a slice of the sample's students, on its first problems."""
    with zipfile.ZipFile(SAMPLE_FOLDER / "student_step.zip") as archive:
        header, *rows = (
            line.split("\t") for line in archive.read(archive.namelist()[0]).decode().splitlines()
        )
    who, what = header.index("Anon Student Id"), header.index("Problem Name")
    chosen = sorted({row[who] for row in rows})[students]
    first = list(dict.fromkeys(row[what] for row in rows))[:problems]
    kept = [row for row in rows if row[who] in chosen and row[what] in first]
    path.write_text("".join("\t".join(row) + "\n" for row in [header, *kept]), encoding="utf-8")
    return path


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        course = Course(folder / "course.duckdb", create=True)
        course.import_files([term_of_sample(folder / "autumn.txt", slice(0, 15), 30)])
        course.import_files([SAMPLE_FOLDER / "questions.zip", SAMPLE_FOLDER / "raw_kcs.jsonl"])
        course.import_files([term_of_sample(folder / "spring.txt", slice(15, 45), 30)])
        for recording in course.content.recordings():
            course.content.correct_transcript(recording, "A student speaks.")
        studio = course.studio(course.clusters.generate(12).name)
        first, second, third, *_ = studio.model.kcs
        studio.apply(edits.Merge((first, second), name="Study design"))
        studio.apply(edits.Approve(first))
        studio.save_version("Spring")
        studio.apply(edits.Rename(third, "Undone"))
        studio.undo()
        course.scores.verdict("Generated")
        held = json.dumps(contents(course), ensure_ascii=False)
        course.close()
        (FOLDER / f"format_{FORMAT_VERSION}.json").write_text(held + "\n", encoding="utf-8")
        packed = gzip.compress(course.path.read_bytes(), mtime=0)
        (FOLDER / f"format_{FORMAT_VERSION}.duckdb.gz").write_bytes(packed)


if __name__ == "__main__":
    main()
