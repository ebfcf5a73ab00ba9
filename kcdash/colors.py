"""Colours that colour-blind readers can tell apart, on light and dark backgrounds (Okabe and Ito's)."""

BLUE = "#2F86C5"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PINK = "#CC79A7"
SKY = "#56B4E9"
OLIVE = "#A8A032"
GREY = "#8A8F98"

CATEGORIES = (BLUE, ORANGE, GREEN, PINK, VERMILION, SKY, OLIVE)
