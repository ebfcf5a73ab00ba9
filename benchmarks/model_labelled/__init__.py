"""Model-labelled skill lists of the reference courses, as replies to kcdash's own prompts.

One large language model answered each prompt once, seeing no labels and no answers. `skills.csv` has its
skills, and `tags.csv` each question's skills by number, the main one first. What it quoted from the
questions, and its doubts about keys, are left out, since the questions may not be redistributed.
`can_be_signed` is model-labelled too, by a second model that saw each name with some of its questions.
"""

import re
from pathlib import Path

import pandas as pd

from kcdash import Course
from kcdash.domain.question import RawKC
from kcdash.drafting import numbering
from kcdash.importing.formats.json_lines import format_line
from kcdash.store import questions


def skills(course: str) -> pd.DataFrame:
    """The course's skills, by number."""
    return _rows("skills.csv", course).set_index("skill")


def tags(course: str) -> dict[str, list[str]]:
    """The numbers of each question's skills, by its id."""
    return {row.question: row.skills.split() for row in _rows("tags.csv", course).itertuples()}


def write_raw_kcs(course: str, path: Path) -> Path:
    """Write the list as a file for `extract --from`."""
    fields = skills(course)[["name", "description", "topic"]]
    lines = (
        format_line(question, [RawKC(question, *fields.loc[number]) for number in numbers])
        for question, numbers in tags(course).items()
    )
    path.write_text("".join(lines), encoding="utf-8")
    return path


def reply(course: Course) -> str:
    """The list as a reply to the course's first prompt. Each line quotes its question's last words."""
    asked = course.chatbot.prompts()[0].text.partition("\nQUESTIONS\n")[2]
    shown = dict(re.findall(r"^(\d+)\. (.*?)(?: \[[A-Z]\w+: .*)?$", asked, re.MULTILINE))
    numbers, known = numbering.given(course.store, "questions"), questions.load(course.store)
    tagged = {numbers[known[key].digest]: found for key, found in tags(course.name).items()}
    lines = [
        f"S{one.Index} | {one.topic} | {one.name} | {one.description}"
        for one in skills(course.name).itertuples()
    ]
    for number, found in sorted(tagged.items()):
        quote = " ".join(shown[str(number)].replace("|", " ").split()[-3:])
        lines.append(f"{number} | {quote} | S{', S'.join(found)}")
    return "\n".join([*lines, "END"])


def _rows(file: str, course: str) -> pd.DataFrame:
    rows = pd.read_csv(Path(__file__).with_name(file), dtype=str, keep_default_na=False)
    return rows[rows.course == course]
