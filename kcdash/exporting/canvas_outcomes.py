"""KCs as Canvas outcomes, in a group for each topic."""

import csv
import html
from collections.abc import Sequence
from pathlib import Path

from kcdash.digest import digest
from kcdash.domain.kc_model import KC, KCModel, Topic
from kcdash.exporting.reports import ExportReport
from kcdash.spreadsheet import looks_like_formula
from kcdash.words import count, shorten

HEADER = [
    "vendor_guid",
    "object_type",
    "title",
    "description",
    "parent_guids",
    "calculation_method",
    "mastery_points",
    "ratings",
]
# The method, the points for mastery and the ratings. 4 of 5 is the 80% from which a KC counts as mastered.
SCORING = ["latest", 4, 5, "Always right", 4, "Mastered", 3, "Nearly there", 0, "Not yet"]
LONGEST_TITLE = 254  # Canvas takes 255 characters, and one may be added


def write(model: KCModel, course_key: str, path: Path) -> ExportReport:
    """`course_key` must differ between courses, since Canvas looks an outcome's id up across an institution.

    Ids follow names, so that a second import updates an outcome and never turns it into another skill.
    """

    def guid(kind: str, entry: KC | Topic) -> str:
        return f"kcdash-{digest(course_key, kind, entry.name)}"

    def cells(kind: str, entry: KC | Topic) -> list[object]:
        title = shorten(entry.name, LONGEST_TITLE)
        # Canvas would show the apostrophe that keeps a spreadsheet from running a cell, and reads HTML.
        texts = (title, html.escape(entry.description, quote=False))
        return [
            guid(kind, entry),
            kind,
            *(f" {text}" if looks_like_formula(text) else text for text in texts),
        ]

    kcs = [model.kcs[kc] for kc, items in model.items_of.items() if items]
    parents = {number: guid("group", topic) for number, topic in model.topics.items()}
    groups = [
        cells("group", topic)
        for number, topic in model.topics.items()
        if any(kc.topic == number for kc in kcs)
    ]
    outcomes = [
        [*cells("outcome", kc), "" if kc.topic is None else parents[kc.topic], *SCORING] for kc in kcs
    ]
    # Without a byte order mark, which older versions of Canvas take for part of the first heading.
    with path.open("w", encoding="utf-8", newline="") as file:
        rows: list[Sequence[object]] = [HEADER, *groups, *outcomes]
        csv.writer(file).writerows([*row, *[""] * (len(rows[-1]) - len(row))] for row in rows)
    within = f" in {count(len(groups), 'group')}" if groups else ""
    unlinked = "Canvas's file cannot link outcomes to questions: align each with a question bank there."
    return ExportReport(f"{count(len(outcomes), 'outcome')}{within}.", [unlinked])
