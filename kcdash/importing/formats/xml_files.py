"""Reading a file of a format that is XML or XHTML."""

import re

from kcdash.content.xml import Element, parse_xml
from kcdash.importing.files.input_file import MAX_QUESTION_FILE_MB, InputFile

_FIRST_TAG = re.compile(r"<([A-Za-z_][\w:]*)")
_COMMENTS_AND_ENTITIES = re.compile(r"<!--.*?(-->|$)|<!ENTITY[^>]*>", re.DOTALL)


def root_name(file: InputFile) -> str:
    """The first element's name. Empty unless the file begins as XML does."""
    text = file.beginning().lstrip()
    found = _FIRST_TAG.search(_COMMENTS_AND_ENTITIES.sub("", text)) if text.startswith("<") else None
    return found[1] if found else ""


def read_xml(file: InputFile) -> tuple[Element, list[str]]:
    """The root element, and a note if the file is damaged."""
    root, well_formed = parse_xml(file.read_bytes(MAX_QUESTION_FILE_MB), file.name)
    notes = [] if well_formed else [f"{file.name} is damaged, so some of its questions may be missing."]
    return root, notes
