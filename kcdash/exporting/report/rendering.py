"""The report on a KC model: one HTML file with no scripts and nothing to fetch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from kcdash import colors
from kcdash.content.formulas import plain_formulas
from kcdash.curation.map_marks import Label
from kcdash.domain.kc_model import KC, Topic
from kcdash.evaluation.curves import Curve
from kcdash.evaluation.judgement import TRANSFER_EXPLAINED
from kcdash.words import count

MAP_SIZE = (880, 560)
CURVE_SIZE = (220, 100)


@dataclass(frozen=True)
class Section:
    """What the report says about one KC."""

    id: int
    kc: KC
    items: int
    responses: int
    questions: Sequence[str]
    curve: Curve | None


@dataclass(frozen=True)
class Chapter:
    topic: Topic
    sections: Sequence[Section]


@dataclass(frozen=True)
class Map:
    places: np.ndarray
    kcs: np.ndarray
    labels: Sequence[Label]
    is_umap: bool


def render(**facts: Any) -> str:
    """Fill in the template, with all text escaped."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_name("template.html").read_text(encoding="utf-8"))
    return template.render(
        **facts,
        transfer_explained=TRANSFER_EXPLAINED,
        plain=plain_formulas,
        colors=colors,
        color_of=_color_of,
        count=count,
        line=_line,
        map_size=MAP_SIZE,
        curve_size=CURVE_SIZE,
    )


def _color_of(kc: int) -> str:
    return colors.GREY if kc < 0 else colors.CATEGORIES[kc % len(colors.CATEGORIES)]


def _line(error_rates: np.ndarray) -> str:
    """An SVG polyline's points."""
    width, height = CURVE_SIZE
    across = np.linspace(0, width, len(error_rates))
    return " ".join(f"{x:.0f},{height * (1 - rate):.0f}" for x, rate in zip(across, error_rates, strict=True))
