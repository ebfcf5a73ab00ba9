"""Reading one small upload while the page is drawn."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kcdash.importing.files.text import ENCODINGS, EncodingNeeded
from kcdash.output import plain_file_name
from kcdash.ui.text import literal

T = TypeVar("T")


def read_upload(upload: UploadedFile, read: Callable[[Path, str | None], T]) -> T | None:
    """`read(path, encoding)`, or None while the user is asked for an encoding that is unclear."""
    with tempfile.TemporaryDirectory(prefix="kcdash-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, plain_file_name(upload.name))
        path.write_bytes(upload.getvalue())
        try:
            return read(path, None)
        except EncodingNeeded as unclear:
            previews = unclear.previews
            encoding = st.radio(
                f"{literal(unclear)} Which of these reads right? If none does, save it as **CSV UTF-8**.",
                list(previews),
                index=None,
                format_func=lambda name: literal(" · ".join(previews[name])),
                captions=[ENCODINGS[name] for name in previews],
                key=f"encoding-{upload.file_id}",
            )
            return read(path, encoding) if encoding else None
