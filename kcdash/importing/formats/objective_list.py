"""An instructor's objectives: a table with `Objective` and perhaps `Description`, or one objective a line."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.tables import TableFile, header_key, read_small_table

LARGEST_FILE_MB = 10
TITLE_LINES = 5  # among which a heading may stand
LONGEST_LEAD_IN = 100  # characters; a longer line that trails off is an objective that was shortened
HEADINGS = ("Objective", "Objectives", "Learning objective", "Learning objectives", "Learning outcomes")
_CODE_FENCE = "```"  # around a list that a chatbot wrote
_MARKER = re.compile(r"(?:[-*•·◦▪–]|\d+[.)])\s+")


class Objective(NamedTuple):
    name: str
    description: str = ""


def read_objectives(source: InputFile) -> list[Objective]:
    """In the file's order, each once."""
    source.check_size(LARGEST_FILE_MB)
    file = TableFile(source)
    name, description = file.column(*HEADINGS), file.column("Description")
    if name is not None and (source.is_workbook or len(file.header) > 1):
        rows = read_small_table(file).rows
        found = [Objective(row[name], "" if description is None else row[description]) for row in rows]
    elif description is not None or (source.is_workbook and sum(map(bool, file.header)) > 1):
        raise KcdashError(f"{source.name} has no column headed Objective.")
    elif source.is_workbook:
        found = [Objective("".join(row)) for row in (file.header, *read_small_table(file).rows)]
    else:
        found = pasted_objectives(source.read_text())
    if objectives := distinct(found):
        return objectives
    raise KcdashError(f"{source.name} holds no objective.")


def distinct(objectives: Iterable[Objective]) -> list[Objective]:
    """With spaces tidied, and without blanks and repeats. The first description of a repeat stays."""
    described: dict[str, str] = {}
    for name, description in objectives:
        if (
            (name := " ".join(name.split()))
            and not name.startswith(_CODE_FENCE)
            and not _leads_in(name, description)
        ):
            described[name] = described.get(name) or description.strip()
    return [Objective(*pair) for pair in described.items()]


def _leads_in(name: str, description: str = "") -> bool:
    """Such as "By the end of this course you can:", or a heading above some of the objectives."""
    return name.endswith((":", "：", "...", "…")) and not description.strip() and len(name) < LONGEST_LEAD_IN


def pasted_objectives(text: str) -> list[Objective]:
    """One a line. A tab starts the description, as in two columns pasted from a spreadsheet."""
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith(_CODE_FENCE)]
    lines = [
        line[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', line) else line for line in lines
    ]
    headings = {header_key(heading) for heading in HEADINGS}
    is_heading = [header_key(line.partition("\t")[0]) in headings for line in lines]
    start = is_heading.index(True) if any(is_heading[:TITLE_LINES]) else 0
    lines = [line for line, heads in zip(lines[start:], is_heading[start:], strict=True) if not heads]
    lines = [line for line in lines if not _leads_in(line)]
    # Nor is a sentence above a list in which every other line has a bullet or a number.
    if len(lines) > 2 and not _MARKER.match(lines[0]) and all(map(_MARKER.match, lines[1:])):
        del lines[0]
    if all(map(_MARKER.match, lines)):
        lines = [_MARKER.sub("", line, count=1) for line in lines]
    return distinct(Objective(*line.split("\t", 1)) for line in lines)
