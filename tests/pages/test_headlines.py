"""A figure's colour says how it stands against the baseline."""

import pytest

from analytics.base.report import Score
from components.report.headlines import standing


@pytest.mark.parametrize(
    ("values", "baseline", "better", "expected"),
    [
        ({"test": 0.98}, 0, "higher", "above"),
        ({"test": 0.03}, 0, "higher", "near"),
        ({"train": 1, "test": 0.91}, 0.9, "higher", "near"),
        ({"test": 0.7}, 0.9, "higher", "below"),
        ({"cv": 50}, 100, "lower", "above"),
        ({"test": 120}, 100, "lower", "below"),
        ({"train": 0.99}, 0.5, "higher", None),
        ({"test": 0.95}, 1, "higher", None),  # guessing "no" has perfect specificity
        ({"test": float("nan")}, 0, "higher", None),
        ({"test": 332}, None, None, None),
    ],
)
def test_standing(values, baseline, better, expected):
    assert standing(Score(name="", values=values, baseline=baseline, better=better)) == expected
