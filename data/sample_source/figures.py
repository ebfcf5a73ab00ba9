"""The sample's figures, drawn as SVG and saved as PNG."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import resvg_py

WIDTH, HEIGHT = 520, 320
LEFT, RIGHT, TOP, BOTTOM = 80, 495, 20, 260
INK, FILL = "#1f2933", "#8fb8de"
Point = tuple[float, float]


def _text(x: float, y: float, words: object, attributes: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" fill="{INK}" stroke="none" {attributes}>{words}</text>'


@dataclass(frozen=True)
class _Axes:
    x_title: str
    x_ticks: range
    y_title: str = ""  # without one, the vertical axis is not drawn
    y_ticks: range = range(2)

    def place(self, x: float, y: float) -> Point:
        across = (x - self.x_ticks[0]) / (self.x_ticks[-1] - self.x_ticks[0])
        up = (y - self.y_ticks[0]) / (self.y_ticks[-1] - self.y_ticks[0])
        return LEFT + across * (RIGHT - LEFT), BOTTOM - up * (BOTTOM - TOP)

    def line(self, points: Iterable[Point], *, fill: str = "none", stroke: str = INK) -> str:
        path = " ".join("{:.1f},{:.1f}".format(*self.place(*point)) for point in points)
        return f'<polyline points="{path}" fill="{fill}" stroke="{stroke}"/>'

    def box(self, left: float, right: float, low: float, high: float) -> str:
        return self.line([(left, low), (left, high), (right, high), (right, low), (left, low)], fill=FILL)

    def around(self, marks: Iterable[str]) -> str:
        xs, ys = self.x_ticks, self.y_ticks
        frame = [_text((LEFT + RIGHT) / 2, BOTTOM + 46, self.x_title)]
        for x in xs:
            frame += [
                self.line([(x, ys[0]), (x, ys[-1])], stroke="#e0e4e8"),
                _text(self.place(x, 0)[0], BOTTOM + 20, x),
            ]
        if self.y_title:
            frame.append(
                _text(-(TOP + BOTTOM) / 2, 30, self.y_title, 'text-anchor="middle" transform="rotate(-90)"')
            )
            for y in ys:
                frame += [
                    self.line([(xs[0], y), (xs[-1], y)], stroke="#e0e4e8"),
                    _text(LEFT - 18, self.place(0, y)[1] + 5, y),
                ]
        return "".join([*frame, self.line([(xs[0], ys[0]), (xs[-1], ys[0])]), *marks])


def _histogram(title: str, edges: range, counted: str, counts: Sequence[int]) -> str:
    axes = _Axes(title, edges, counted, range(max(counts) + 2))
    return axes.around(
        axes.box(left, left + edges.step, 0, n) for left, n in zip(edges, counts, strict=False)
    )


def _box_plots(axes: _Axes, summaries: Mapping[str, Sequence[float]]) -> str:
    marks = []
    for row, (name, (least, q1, median, q3, most)) in enumerate(summaries.items(), 1):
        y = 1 - row / (len(summaries) + 1)
        marks += [axes.line([(least, y), (most, y)]), axes.box(q1, q3, y - 0.1, y + 0.1)]
        marks += [
            axes.line([(x, y - half), (x, y + half)])
            for x, half in ((least, 0.05), (median, 0.1), (most, 0.05))
        ]
        marks.append(_text(LEFT / 2, axes.place(0, y)[1] + 5, name))
    return axes.around(marks)


def _scatter(axes: _Axes, trend: Iterable[Point], noise: float) -> str:
    # Steps of the golden angle look irregular and need no seed.
    places = (axes.place(x, y + noise * math.sin(2.4 * number)) for number, (x, y) in enumerate(trend))
    return axes.around(f'<circle cx="{x}" cy="{y}" r="4" fill="{FILL}"/>' for x, y in places)


def _normal_curve(mean: int, sd: int, shaded: tuple[int, int]) -> str:
    axes = _Axes("Value", range(mean - 4 * sd, mean + 4 * sd + 1, sd))
    xs = [mean + sd * step / 20 for step in range(-80, 81)]
    curve = [(x, 0.95 * math.exp(-(((x - mean) / sd) ** 2) / 2)) for x in xs]
    area = [(shaded[0], 0), *(point for point in curve if shaded[0] <= point[0] <= shaded[1]), (shaded[1], 0)]
    return axes.around([axes.line(area, fill=FILL), axes.line(curve)])


def _two_way_table(columns: Sequence[str], counts: Mapping[str, Sequence[int]]) -> str:
    counts = {**counts, "Total": [sum(column) for column in zip(*counts.values(), strict=True)]}
    lines = [["", *columns, "Total"], *([name, *row, sum(row)] for name, row in counts.items())]
    marks = [f'<path d="M20 {y}H{WIDTH - 20}"/>' for y in (100, 220)]
    for row, (name, *cells) in enumerate(lines):
        marks.append(_text(25, 75 + 60 * row, name, 'font-weight="bold"'))
        marks += [
            _text(140 + 370 * (n + 0.5) / len(cells), 75 + 60 * row, cell) for n, cell in enumerate(cells)
        ]
    return "".join(marks)


_XS = [step / 3 for step in range(2, 29)]
_DRAWINGS = {
    "commutes": _histogram("Commuting time (minutes)", range(0, 61, 10), "Employees", [9, 13, 8, 5, 3, 2]),
    "geyser": _histogram(
        "Waiting time (minutes)", range(45, 96, 5), "Eruptions", [3, 9, 6, 2, 1, 4, 10, 12, 5, 2]
    ),
    "exam_scores": _histogram("Exam score", range(40, 101, 10), "Students", [1, 2, 5, 8, 14, 10]),
    "deliveries": _box_plots(_Axes("Delivery time (minutes)", range(5, 56, 5)), {"": [10, 20, 25, 35, 50]}),
    "batteries": _box_plots(
        _Axes("Lifetime (hours)", range(0, 23, 2)),
        {"Brand A": [2, 6, 10, 14, 20], "Brand B": [8, 12, 14, 16, 18]},
    ),
    "used_cars": _scatter(
        _Axes("Age (years)", range(11), "Price ($1,000)", range(0, 31, 5)),
        [(x, 25 - 2 * x) for x in _XS],
        3.5,
    ),
    "crop_yield": _scatter(
        _Axes("Fertilizer (kg a plot)", range(11), "Yield (kg)", range(0, 61, 10)),
        [(x, 50 - 2 * (x - 5) ** 2) for x in _XS],
        2.5,
    ),
    "residuals": _scatter(
        _Axes("x", range(11), "Residual", range(-6, 9, 2)), [(x, 0.5 * (x - 5) ** 2 - 3.4) for x in _XS], 0.7
    ),
    "normal_middle": _normal_curve(100, 15, (85, 115)),
    "normal_tail": _normal_curve(50, 10, (70, 90)),
    "travel": _two_way_table(
        ["Bus", "Cycle", "Walk"], {"First year": [60, 40, 20], "Second year": [20, 30, 30]}
    ),
    "flu": _two_way_table(["Flu", "No flu"], {"Vaccinated": [30, 270], "Unvaccinated": [30, 70]}),
}


def draw(name: str) -> bytes:
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" stroke="{INK}" '
        f'font-family="DejaVu Sans" font-size="14">{_DRAWINGS[name]}</svg>'
    )
    return bytes(resvg_py.svg_to_bytes(svg_string=svg, background="white", zoom=1.5))
