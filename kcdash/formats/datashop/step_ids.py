"""DataShop's Step IDs. They hash three fields that no export shows, so a computed one is a guess."""

import hashlib
import re
from collections.abc import Iterator

from kcdash.domain.step import Step

FLAGS = ("null", "tutor", "test", "pre-test", "post-test", "other")


def step_id(step: Step, *, flag: str = "null", description: str = "null") -> str:
    step = step.uploadable()
    text = f"null{step.levels}{step.problem}{description}{flag}{step.step}"
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def is_genuine(text: str, step: Step) -> bool:
    """Whether only DataShop can have given the step this ID."""
    return bool(re.fullmatch(r"[0-9a-f]{32}", text)) and text != step_id(step)


def candidates(step: Step) -> Iterator[str]:
    """Every ID that the step has been seen to get."""
    for flag in FLAGS:
        for description in ("null", step.problem):
            yield step_id(step, flag=flag, description=description)
