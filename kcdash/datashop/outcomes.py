"""What became of an attempt."""

from enum import IntEnum


class Outcome(IntEnum):
    INCORRECT = 0
    CORRECT = 1
    HINT = 2
    UNKNOWN = 3

    @classmethod
    def of(cls, text: str) -> "Outcome":
        """DataShop's classes."""
        word = text.casefold()
        if "hint" in word or "help" in word:
            return cls.HINT
        if word in ("correct", "ok"):
            return cls.CORRECT
        return cls.INCORRECT if word in ("incorrect", "error", "bug") else cls.UNKNOWN
