"""Keeping a transaction file within the size that DataShop's upload form takes."""

import tempfile
import zipfile
from pathlib import Path

from kcdash.errors import KcdashError

MEGABYTE = 2**20  # as DataShop counts
MOST_BYTES = 400 * MEGABYTE


def pack(draft: Path, name: str) -> None:
    """Zip the text in `draft` in place if `name` ends in .zip. Refuse a result that is too large."""
    is_zip = name.lower().endswith(".zip")
    if is_zip:
        with tempfile.TemporaryDirectory(dir=draft.parent) as folder:
            text = draft.replace(Path(folder, "transactions.txt"))
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.write(text, text.name)
    if (size := draft.stat().st_size) > MOST_BYTES:
        remedy = (
            "Use fewer terms."
            if is_zip
            else "DataShop also takes a zip: run kcdash export with a file name that ends in .zip."
        )
        raise KcdashError(
            f"No file was written, because it would have {size / MEGABYTE:,.0f} MB, and DataShop takes up to "
            f"{MOST_BYTES / MEGABYTE:,.0f} MB. {remedy}"
        )
