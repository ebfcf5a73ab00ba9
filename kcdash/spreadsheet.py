"""Text that a spreadsheet will show and never run."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.]*$)|[\t\r]")


def looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text))


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """CSV that Excel opens with the right letters. A cell like a formula gets a leading apostrophe."""
    guarded = frame.apply(lambda cells: cells if cells.dtype.kind in "biuf" else cells.map(_guard))
    return guarded.rename(columns=_guard).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def unguard(cell: str) -> str:
    """The cell as it was before `csv_bytes` made it safe."""
    return cell[1:] if cell.startswith("'") and looks_like_formula(cell[1:]) else cell


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and looks_like_formula(cell) else cell
