"""Putting an upload on disk, asking for its encoding, and reading a small one while the page is drawn."""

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
        path = on_disk(upload, Path(folder))
        try:
            return read(path, None)
        except EncodingNeeded as unclear:
            label = f"{literal(unclear)} Which of these reads right? If none does, save it as **CSV UTF-8**."
            encoding = choose_encoding(label, unclear, key=f"encoding-{upload.file_id}")
            return read(path, encoding) if encoding else None


def on_disk(upload: UploadedFile, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    path = folder / plain_file_name(upload.name)
    path.write_bytes(upload.getvalue())
    return path


def choose_encoding(label: str, unclear: EncodingNeeded, key: str | None = None) -> str | None:
    return st.radio(
        label,
        list(unclear.previews),
        index=None,
        format_func=lambda name: literal(" · ".join(unclear.previews[name])),
        captions=[f"{ENCODINGS[name]} ({name})" for name in unclear.previews],
        key=key,
        horizontal=True,
    )
