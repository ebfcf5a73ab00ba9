"""Write the five files of data/sample. The recordings need espeak-ng and lame."""

import csv
import io
import json
import subprocess
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from data.sample_source import exports, figures, students
from data.sample_source.syllabus import Problem, read_units

SAMPLE = Path(__file__).parents[1] / "sample"


def speak(words: str) -> bytes:
    wave = subprocess.check_output(["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", words])
    return subprocess.check_output(["lame", "--quiet", "-b", "48", "-", "-"], input=wave)


def question_files(problems: Sequence[Problem]) -> dict[str, bytes]:
    table, media = io.StringIO(), {}
    writer = csv.writer(table)
    writer.writerow(["Problem Name", "Question", "Options", "Answer", "Hint", "Feedback", "Image", "Audio"])
    for problem in problems:
        image = audio = ""
        if problem.figure:
            image = f"figures/{problem.figure}.png"
            media[image] = figures.draw(problem.figure)
        if problem.speech:
            audio = f"audio/{problem.name}.mp3"
            media[audio] = speak(problem.speech)
        options, hint = "\n".join(problem.options), problem.skills[0].hint
        writer.writerow(
            [problem.name, problem.text, options, problem.key, hint, problem.feedback, image, audio]
        )
    return {"questions.csv": table.getvalue().encode(), **media}


def raw_kc_line(problem: Problem) -> str:
    kcs = [{"name": name, "description": description} for name, description in problem.raw_kcs.items()]
    return json.dumps({"id": problem.name, "knowledge_components": kcs}, ensure_ascii=False) + "\n"


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            # A bare ZipInfo has a fixed date, so the same content gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def main() -> None:
    units = read_units()
    problems = [problem for unit in units for problem in unit]
    steps, earlier = (students.simulate(units, term) for term in (students.THIS_TERM, students.LAST_TERM))
    for name, its_steps in (("student_step", steps), ("student_step_last_term", earlier)):
        export = exports.student_step_export(its_steps).encode()
        write_zip(SAMPLE / f"{name}.zip", {f"simulated_{name}_All_Data.txt": export})
    write_zip(SAMPLE / "questions.zip", question_files(problems))
    (SAMPLE / "kc_model.txt").write_bytes(exports.kc_model_export(steps).encode())
    (SAMPLE / "raw_kcs.jsonl").write_bytes("".join(map(raw_kc_line, problems)).encode())


if __name__ == "__main__":
    main()
