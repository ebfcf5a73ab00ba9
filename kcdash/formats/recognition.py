"""Telling files of responses and KC models from all others, by their content."""

import filecmp
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from kcdash.errors import KcdashError
from kcdash.files import workbook
from kcdash.files.tables import TableFile, is_binary
from kcdash.files.uploads import InputFile
from kcdash.formats import response_table
from kcdash.formats.datashop import headers, layouts
from kcdash.formats.log import ALL_DATA, Log, read_log
from kcdash.progress import Progress

RESPONSE_TABLE = "response table"
TEXT_SUFFIXES = {".txt", ".csv", ".tsv", ".tab"}
_MARKUP = re.compile(rb'[\s\x80-\xff]*(<[?!a-zA-Z]|\{\s*"|\[\s*\{)')


@dataclass
class Recognised:
    logs: list[tuple[TableFile, str]] = field(default_factory=list)  # with their kinds
    kc_files: list[InputFile] = field(default_factory=list)
    others: list[InputFile] = field(default_factory=list)


def recognise(sources: Sequence[InputFile], columns: Mapping[str, str] | None) -> Recognised:
    found = Recognised()
    for source in sources:
        table = open_table(source)
        kind = table and (headers.kind_of(table) or _plain_kind(table, columns))
        if table is None or not kind:
            found.others.append(source)
        elif kind == "KC model":
            found.kc_files.append(source)
        else:
            found.logs.append((table, kind))
    return found


def open_table(source: InputFile) -> TableFile | None:
    """None for media, markup and whatever else cannot be a table."""
    named_as_text = PurePosixPath(source.name).suffix.lower() in TEXT_SUFFIXES
    if workbook.is_workbook(source) or (named_as_text and source.archive is None and is_binary(source)):
        try:
            return TableFile(source)
        except KcdashError:
            if source.archive is None:
                raise
            return None
    if not source.size or is_binary(source) or _MARKUP.match(source.head(256).replace(b"\0", b"")):
        return None
    return TableFile(source)


def is_media(source: InputFile) -> bool:
    return is_binary(source) or source.name.lower().endswith(".svg")


def is_paperwork(source: InputFile) -> bool:
    """What DataShop adds to its zips."""
    return PurePosixPath(source.name).stem.upper() in ("README", "TERMS")


def refusal(source: InputFile) -> KcdashError:
    """Why a file that nothing recognised cannot be used."""
    if is_media(source) and not workbook.is_workbook(source):
        return KcdashError(f"{source.name} is not a table, and no question in this upload shows it as media.")
    table = open_table(source)
    if table is not None and not any(table.header):
        return KcdashError(f"{source.name} is empty.")
    if table is not None and table.head.startswith("KC Model Values"):
        return KcdashError(
            f"{source.name} holds DataShop's fitted values for a model, not responses or steps."
        )
    if table is not None and len(table.header) >= len(response_table.REQUIRED) and table.preview:
        return response_table.ColumnsNeeded(table)
    return KcdashError(f"{source.name} is not a DataShop export, a table of responses, questions or raw KCs.")


def choose_log(logs: Sequence[tuple[TableFile, str]]) -> tuple[TableFile, str]:
    """Samples overlap and the exports repeat each other, so only one file can give the responses."""

    def merit(log: tuple[TableFile, str]) -> tuple[bool, bool]:
        table, kind = log
        sample = table.column("Sample", "Sample Name")
        whole = sample is None or any(ALL_DATA in row[sample : sample + 1] for row in table.preview)
        return whole and kind != RESPONSE_TABLE, kind == "student-step export"

    best, *others = sorted(logs, key=merit, reverse=True)
    for rival in others:
        if merit(rival) == merit(best) and not filecmp.cmp(
            rival[0].source.path, best[0].source.path, shallow=False
        ):
            raise KcdashError(
                f"Both {best[0].name} and {rival[0].name} hold responses, and they may overlap: "
                "import the one with all of them."
            )
    return best


def read_responses(table: TableFile, kind: str, columns: Mapping[str, str] | None, progress: Progress) -> Log:
    if kind == "transaction export":
        return read_log(table, layouts.transactions(table), progress)
    if kind == "student-step export":
        return read_log(table, layouts.student_steps(table), progress)
    if columns is None:
        raise response_table.ColumnsNeeded(table)
    return read_log(table, response_table.layout(table, columns), progress)


def _plain_kind(table: TableFile, columns: Mapping[str, str] | None) -> str | None:
    chosen = columns is not None and table.column(columns.get("student", "?")) is not None
    return (
        RESPONSE_TABLE
        if chosen or {"student", "correct"} <= set(response_table.suggest_columns(table))
        else None
    )
