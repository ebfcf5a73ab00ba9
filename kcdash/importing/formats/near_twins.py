"""Names that may be one name typed in two ways."""

import unicodedata
from collections.abc import Iterable


def near_twins(file: str, kind: str, names: Iterable[str]) -> list[str]:
    """A note if two names differ only in case, width or a final dot. They stay apart, as in DataShop."""
    seen: dict[str, str] = {}
    for name in dict.fromkeys(names):
        key = unicodedata.normalize("NFKC", name).casefold().replace(". /", " /").rstrip(".")
        twin = seen.setdefault(key, name)
        if twin != name:
            return [
                f'{file}: kept apart {kind} whose names differ very little, such as "{twin}" and "{name}".'
            ]
    return []
