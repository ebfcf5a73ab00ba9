import numpy as np
import pytest

from kcdash.curation.map_marks import LINE_HEIGHT, labels

SIZE = 600, 500
# Five points at the left, four at the right, and one that is near their mean but far from all of them.
SCATTERED = np.array([[0.2, 0.5]] * 5 + [[0.9, 0.5]] * 4 + [[0.5, 0.5]]), np.zeros(10, int), {0: "Name"}


def test_a_scattered_group_is_named_where_most_of_it_lies():
    [label] = labels(*SCATTERED, SIZE)
    assert label.x == pytest.approx(0.2)


def test_names_keep_clear_of_those_already_placed():
    first, second = labels(np.full((2, 2), 0.5), np.arange(2), {0: "One", 1: "Two"}, SIZE)
    assert abs(first.y - second.y) * SIZE[1] >= LINE_HEIGHT
