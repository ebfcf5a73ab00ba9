"""KC models as a file gives them: by step, before the steps are matched to a course's items."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kcdash.domain.step import Step


class KCRow(NamedTuple):
    step_id: str
    step: Step | None  # None in a file that has only Step IDs
    labels: dict[str, tuple[str, ...]]


@dataclass
class KCFile:
    name: str
    models: list[str]
    rows: list[KCRow]
    from_datashop: bool  # only DataShop's own export vouches for its Step IDs
    descriptions: dict[str, str] = field(default_factory=dict)  # by KC name
