"""What to draw on a map so that it stays readable: which dots, and where the names go."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kcdash.words import shorten

LONGEST_LABEL = 48
CHARACTER_WIDTH, LINE_HEIGHT = 6.6, 17  # pixels, for 12-pixel type
SHIFTS = (0.75, -0.75, 0, 1.75, -1.75)  # in lines, tried in turn; the first two leave the dot visible
NEIGHBOURHOOD = 80  # pixels
MOST_SAMPLED = 100  # points of a group, in finding its densest part


class Label(NamedTuple):
    """A group's name and the centre of its text, in the unit square."""

    group: int
    text: str
    x: float
    y: float


def to_unit_square(places: np.ndarray) -> np.ndarray:
    """Scale each axis of points of shape (n_points, 2) to 0 to 1. An axis with no spread becomes 0.5."""
    low, span = places.min(axis=0), np.ptp(places, axis=0)
    return np.where(span > 0, (places - low) / np.where(span > 0, span, 1), 0.5).astype(np.float32)


def dots(places: np.ndarray, most: int) -> np.ndarray:
    """Thin points in the unit square, (n_points, 2), to at most `most`, by keeping one in each grid cell.

    Gives the index of each point's representative, of shape (n_points,).
    """
    representative = np.arange(len(places))
    cells = 400
    while len(np.unique(representative)) > most:
        cell = (places * cells).astype(np.int64) @ [cells + 1, 1]
        _, first, inverse = np.unique(cell, return_index=True, return_inverse=True)
        representative, cells = first[inverse], int(cells * 0.9)
    return representative


def labels(
    places: np.ndarray, groups: np.ndarray, names: Mapping[int, str], size: tuple[int, int]
) -> list[Label]:
    """Place the names of groups so that none overlap: the largest group first, and none that does not fit.

    `places`, (n_points, 2), lie in the unit square. `groups`, (n_points,), are keys of `names`.
    `size` is the map's width and height in pixels. A name goes where its group is densest.
    """
    order = np.argsort(groups, kind="stable")
    found, starts = np.unique(groups[order], return_index=True)
    members = dict(zip(found.tolist(), np.split(places[order] * size, starts[1:]), strict=True))
    boxes: list[tuple[float, float, float]] = []
    placed = []
    for group in sorted(members.keys() & names.keys(), key=lambda group: -len(members[group])):
        text = shorten(names[group], LONGEST_LABEL)
        half_width = CHARACTER_WIDTH * len(text) / 2 + 3
        x, y = _densest(members[group])
        x = min(max(x, half_width), size[0] - half_width)
        in_the_way = [
            box_y for box_x, box_y, box_half_width in boxes if abs(box_x - x) < half_width + box_half_width
        ]
        for row in (y + shift * LINE_HEIGHT for shift in SHIFTS):
            if 0 <= row <= size[1] and all(abs(row - other) >= LINE_HEIGHT for other in in_the_way):
                boxes.append((x, row, half_width))
                placed.append(Label(group, text, x / size[0], row / size[1]))
                break
    return placed


def _densest(points: np.ndarray) -> list[float]:
    """The member in the middle of the fullest neighbourhood."""
    points = points[:: len(points) // MOST_SAMPLED + 1]
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return points[np.minimum(distances, NEIGHBOURHOOD).sum(axis=1).argmin()].tolist()
