"""The numbers that prompts give to questions, skills and groups.

A number never changes its meaning in a course, so a reply to an older prompt cannot land on the wrong thing.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

from kcdash.store import settings
from kcdash.store.database import Store

Kind = Literal["questions", "skills", "groups"]


def given(store: Store, kind: Kind) -> dict[str, int]:
    """Every number given so far, by the key of what it stands for."""
    return settings.load(store, f"numbers of {kind}", {})


def first_free(store: Store, kind: Kind) -> int:
    return max(given(store, kind).values(), default=0) + 1


def give(store: Store, kind: Kind, keys: Iterable[str], wishes: Mapping[str, int] = {}) -> dict[str, int]:
    """A number for each key. A new one gets its wish if that number is free, or else the next."""
    keys, numbers = list(keys), given(store, kind)
    if any(key not in numbers for key in keys):
        with store.write():
            numbers = given(store, kind)
            taken = set(numbers.values())
            for key in keys:
                if key not in numbers and key in wishes and wishes[key] not in taken:
                    numbers[key] = wishes[key]
                    taken.add(wishes[key])
            new = [key for key in dict.fromkeys(keys) if key not in numbers]
            numbers |= {key: number for number, key in enumerate(new, max(taken, default=0) + 1)}
            settings.save(store, f"numbers of {kind}", numbers)
    return {key: numbers[key] for key in keys}
