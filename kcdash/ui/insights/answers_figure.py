"""How the weakest, middle and strongest students answered one question."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from kcdash import colors
from kcdash.insights.questions import RIGHT, THIRDS, WRONG
from kcdash.ui.text import chart_text

RIGHT_COLORS = (colors.BLUE, colors.SKY)
WRONG_COLORS = (colors.ORANGE, colors.PINK, colors.OLIVE, colors.GREY, colors.VERMILION, colors.GREEN)
BARS_HEIGHT, LEGEND_LINE = 120, 22  # pixels
SMALLEST_LABELLED = 0.07


def answers_figure(answers: pd.DataFrame) -> go.Figure | None:
    """A bar for each third, from `QuestionChecks.answers`. None if the students do not fill three thirds."""
    students = answers[list(THIRDS)]
    if not students.sum().all():
        return None
    palettes, figure = {True: cycle(RIGHT_COLORS), False: cycle(WRONG_COLORS)}, go.Figure()
    shares = (students / students.sum()).to_numpy()
    for answer, is_right, share, counts in zip(
        answers.answer, answers.is_right, shares, students.to_numpy(), strict=True
    ):
        name = chart_text(answer, longest=55)
        if is_right and answer != RIGHT:
            name = f"Marked right: {name}"
        figure.add_bar(
            x=share,
            y=THIRDS,
            orientation="h",
            name=name,
            marker_color=colors.GREY if answer == WRONG else next(palettes[is_right]),
            text=[f"{one:.0%}" if one >= SMALLEST_LABELLED else "" for one in share],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            hovertext=[f"{chart_text(answer, wrap=50)}<br>Students: {one:,}" for one in counts],
            hoverinfo="text",
        )
    legend_height = LEGEND_LINE * len(answers) + 10
    return figure.update_layout(
        barmode="stack",
        height=BARS_HEIGHT + legend_height,
        margin={"l": 0, "r": 0, "t": 0, "b": legend_height, "autoexpand": True},
        xaxis={"visible": False, "range": [0, 1], "fixedrange": True},
        yaxis={"fixedrange": True},
        legend={"traceorder": "normal", "x": 0, "y": 0, "yanchor": "top", "itemclick": False},
    )
