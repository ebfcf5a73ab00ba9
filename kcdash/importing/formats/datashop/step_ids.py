"""DataShop's Step IDs. They hash three fields that no export shows, so a computed one is a guess."""

import hashlib
import re
from collections.abc import Iterator

from kcdash.domain.step import Step, bracketed
from kcdash.importing.formats.datashop.safe_names import uploaded

FLAGS = ("null", "tutor", "test", "pre-test", "post-test", "other")
UPLOADED_LEVEL_SEPARATOR = "XXX "


def step_id(step: Step, *, flag: str = "null", description: str = "null") -> str:
    """In a dataset that a tutor logged."""
    step = step.uploadable()
    return _md5(f"null{step.levels}{step.problem}{description}{flag}{step.step}")


def uploaded_step_id(step: Step) -> str:
    """In a dataset that was uploaded as text, such as kcdash's own transaction file.

    That importer joins the levels in its own way, and drops apostrophes from their names.
    """
    levels, problem, name = uploaded(step)
    hierarchy = UPLOADED_LEVEL_SEPARATOR.join(
        bracketed([(title, level.replace("'", "").strip())]) for title, level in levels
    )
    return _md5(f"null{hierarchy}{problem}nullnull{name}")


def is_genuine(text: str, step: Step) -> bool:
    """Whether only DataShop can have given the step this ID. Release 0.1.0 guessed `step_id`."""
    return bool(re.fullmatch(r"[0-9a-f]{32}", text)) and text not in (step_id(step), uploaded_step_id(step))


def candidates(step: Step) -> Iterator[str]:
    """Every ID that the step has been seen to get."""
    yield uploaded_step_id(step)
    for flag in FLAGS:
        for description in ("null", step.problem):
            yield step_id(step, flag=flag, description=description)


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
