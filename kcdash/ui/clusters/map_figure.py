"""The map of raw KCs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from kcdash import colors
from kcdash.curation.map_marks import Label, labels
from kcdash.drafting.atlas import MOST_DOTS, NO_KC, Atlas
from kcdash.ui.text import chart_text

SIZE = (540, 520)  # the least that the plot measures on a laptop, in pixels
SYMBOLS = ("circle", "diamond", "square")
KC_TYPE, TOPIC_TYPE = 12, 15  # pixels
CLICKED_SIZE = 16  # pixels
COMPACT = 0.6  # the share of a topic that must lie together, or its name would seem to cover other KCs


@dataclass(frozen=True)
class Coloring:
    groups: np.ndarray  # one for each point
    names: Mapping[int, str]
    by_error_rate: bool = False  # the groups then give only the labels
    ungrouped: str = "No KC"
    topics: "Coloring | None" = None  # coarser groups, whose names are placed first


def map_figure(
    atlas: Atlas, coloring: Coloring, *, found: np.ndarray | None, every_point: bool, lasso: bool, dark: bool
) -> go.Figure:
    """A dot's `customdata` is its row of `atlas.points`. `found` marks the points that a search matched."""
    rows = np.arange(len(atlas.points)) if every_point else np.unique(atlas.dots)
    groups = coloring.groups
    traces = []
    if found is not None:
        lit = found if every_point else np.isin(np.arange(len(found)), atlas.dots[found])
        traces.append(_dots(atlas, coloring, rows[~lit[rows]], color=colors.GREY, opacity=0.15))
        rows = rows[lit[rows]]
    if coloring.by_error_rate:
        rates = atlas.points.error_rate.to_numpy()
        unknown = np.isnan(rates[rows])
        traces.append(_dots(atlas, coloring, rows[unknown], color=colors.GREY, symbol="x-thin-open"))
        bar = {"title": {"text": "Wrong"}, "tickformat": ".0%", "thickness": 12, "len": 0.5}
        known = rows[~unknown]
        scale = [[0, colors.BLUE], [0.5, "#F0E442"], [1, colors.VERMILION]]
        traces.append(
            _dots(
                atlas,
                coloring,
                known,
                color=rates[known],
                colorscale=scale,
                colorbar=bar,
                size=5 + 9 * rates[known],
            )
        )
    else:
        traces.append(
            _dots(atlas, coloring, rows[groups[rows] == NO_KC], color=colors.GREY, symbol="x-thin-open")
        )
        rows = rows[groups[rows] != NO_KC]
        # Colour and shape follow the group's id, so they stay put as k moves.
        for number, color in enumerate(colors.CATEGORIES):
            own = rows[groups[rows] % len(colors.CATEGORIES) == number]
            symbols = [SYMBOLS[group % len(SYMBOLS)] for group in groups[own].tolist()]
            traces.append(_dots(atlas, coloring, own, color=color, symbol=symbols))
    if not lasso:  # a click opens a whole KC, so its other dots must not fade
        for trace in traces:
            trace["unselected"] = {"marker": {"opacity": trace["marker"]["opacity"]}}
            trace["selected"] = {"marker": {"size": CLICKED_SIZE}}
    named = np.ones(len(groups), bool) if found is None else found
    places, topic_labels = atlas.places[named], []
    if (topics := coloring.topics) and found is None:
        topic_labels = labels(
            places, topics.groups, topics.names, SIZE, scale=TOPIC_TYPE / KC_TYPE, least_share=COMPACT
        )
    kc_labels = labels(places, groups[named], coloring.names, SIZE, avoid=topic_labels) if len(places) else []
    traces.append(_text(kc_labels, KC_TYPE, 400 if topic_labels else 600, dark=dark))
    traces.append(_text(topic_labels, TOPIC_TYPE, 700, dark=dark))
    hidden = {"visible": False, "range": [-0.03, 1.03]}
    layout = {
        "xaxis": hidden,
        "yaxis": hidden,
        "height": SIZE[1] + 30,
        "margin": dict.fromkeys("lrtb", 0),
        "showlegend": False,
        "dragmode": "lasso" if lasso else "pan",
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
    }
    return go.Figure([trace for trace in traces if len(trace["x"])], layout)


def _dots(atlas: Atlas, coloring: Coloring, rows: np.ndarray, **marker: Any) -> dict[str, Any]:
    hovers, names = (
        _hovers(atlas),
        {group: chart_text(name, longest=60) for group, name in coloring.names.items()},
    )
    return {
        "type": "scatter" if len(rows) <= MOST_DOTS else "scattergl",
        "mode": "markers",
        "x": atlas.places[rows, 0],
        "y": atlas.places[rows, 1],
        "customdata": rows.tolist(),
        "hovertext": [
            f"{hovers[row]}<br>In: {names.get(group, coloring.ungrouped)}"
            for row, group in zip(rows.tolist(), coloring.groups[rows].tolist(), strict=True)
        ],
        "hoverinfo": "text",
        "marker": {"size": 7 if len(atlas.points) <= MOST_DOTS else 6, "opacity": 0.8, **marker},
    }


def _text(placed: list[Label], size: int, weight: int, *, dark: bool) -> dict[str, Any]:
    ink = "#F3F5F7" if dark else "#1F2933"
    return {
        "type": "scatter",
        "mode": "text",
        "x": [label.x for label in placed],
        "y": [label.y for label in placed],
        "text": [chart_text(label.text) for label in placed],
        "textfont": {
            "size": size,
            "weight": weight,
            "shadow": "auto",
            "color": ink,
        },
        "hoverinfo": "skip",
        "unselected": {"textfont": {"color": ink}},
    }


@lru_cache(maxsize=2)
def _hovers(atlas: Atlas) -> list[str]:
    stems = {stem: chart_text(stem, longest=160, wrap=56) for stem in atlas.points.stem.unique()}
    return [
        f"<b>{chart_text(name, longest=60)}</b><br><i>{stems[stem]}</i>"
        for name, stem in zip(atlas.points.name, atlas.points.stem, strict=True)
    ]
