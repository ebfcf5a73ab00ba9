"""What became of an attempt."""

import unicodedata
from enum import IntEnum

_RIGHT = {"correct", "ok", "1", "true", "t", "yes", "y", "right"}
_WRONG = {"incorrect", "error", "bug", "0", "false", "f", "no", "n", "wrong"}


class Outcome(IntEnum):
    INCORRECT = 0
    CORRECT = 1
    HINT = 2
    UNKNOWN = 3

    @classmethod
    def of(cls, text: str) -> "Outcome":
        """DataShop's classes, and the words that other tools use for them."""
        word = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
        if "hint" in word or "help" in word:
            return cls.HINT
        return cls.CORRECT if word in _RIGHT else cls.INCORRECT if word in _WRONG else cls.UNKNOWN
