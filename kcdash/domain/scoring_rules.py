"""How the marks of a quiz become right and wrong answers."""

from dataclasses import dataclass
from typing import Literal, get_args

from kcdash.errors import KcdashError

Attempts = Literal["first", "all"]
# "missing": a student who leaves several questions of an attempt blank has run out of time or given up, which
# says nothing about a KC. One who answers all but one has seen it and not known. Platforms shuffle questions,
# so a run of blanks need not be adjacent in the file.
Blanks = Literal["missing", "wrong", "skip"]
_BLANKS = {
    "missing": "a lone blank is wrong, but several in one attempt are missing work",
    "wrong": "a blank is wrong",
    "skip": "blanks are left out",
}


@dataclass(frozen=True)
class ScoringRules:
    """They apply to quiz files. Any other file says itself which answers were right."""

    right_from: float = 1.0  # the share of a question's points that counts as right
    attempts: Attempts = "first"
    blanks: Blanks = "missing"

    def __post_init__(self) -> None:
        if not 0 < self.right_from <= 1:
            raise KcdashError(f"right_from is a share above 0 and at most 1, not {self.right_from}.")
        for name, choices in (("attempts", get_args(Attempts)), ("blanks", get_args(Blanks))):
            if getattr(self, name) not in choices:
                allowed = " or ".join(f'"{choice}"' for choice in choices)
                raise KcdashError(f'{name} is {allowed}, not "{getattr(self, name)}".')

    @property
    def sentence(self) -> str:
        points = (
            "full points" if self.right_from == 1 else f"at least {self.right_from * 100:g}% of its points"
        )
        attempts = "only first attempts count" if self.attempts == "first" else "all attempts count"
        return f"In quizzes, an answer is right with {points}, {attempts}, and {_BLANKS[self.blanks]}."
