import pytest

from kcdash.curation.effects import Effect
from kcdash.evaluation.transfer.comparison import Difference
from kcdash.ui.widgets.editing import standing_sentence


def leaning(evidence, students=200):
    return Difference(evidence / 10, -1, 1, evidence, "too close to tell", students, 5000)


@pytest.mark.parametrize(
    ("standing", "last", "shaped", "expected"),
    [
        (leaning(0.5), None, False, "ahead of Human (weak evidence)."),
        (leaning(5), leaning(-1.5), True, "fair test against Human. The last edit hurt (weak evidence)."),
        (leaning(-4), leaning(0), True, ":red[**behind Human**] (strong evidence). The last edit made no"),
        (leaning(3, students=4), leaning(3, students=4), False, "too few answers"),
    ],
)
def test_the_line_says_which_way_the_evidence_leans(standing, last, shaped, expected):
    assert expected in standing_sentence(Effect(0.3, "Human", standing, last, 0, shaped))


def test_the_line_claims_no_lead_on_the_students_who_shaped_the_model():
    line = standing_sentence(Effect(1.23, "Human", leaning(5), None, 0, shaped=True))
    assert line == "Transfer: see Compare for a fair test against Human."
