"""Files of JSON objects, one a line or saved as one list."""

import json
import re
from collections.abc import Callable

from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import MAX_QUESTION_FILE_MB, InputFile

_NEXT_OBJECT = re.compile(r"[^\s,\[\]]")


def for_each_object(file: InputFile, take: Callable[[object], None]) -> None:
    """Hand each object to `take`, whose `ValueError` says what is wrong with it, as in "has no id"."""
    text, decoder = file.read_text(MAX_QUESTION_FILE_MB), json.JSONDecoder()
    end = 0
    while opening := _NEXT_OBJECT.search(text, end):
        try:
            record, end = decoder.raw_decode(text, opening.start())
            take(record)
        except (ValueError, RecursionError) as error:
            fault = error if type(error) is ValueError else "is not complete, valid JSON"
            number = len(text[: opening.end()].splitlines())
            raise KcdashError(f"Line {number} of {file.name} {fault}.") from None
