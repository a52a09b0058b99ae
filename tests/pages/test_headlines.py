"""A figure's colour says how it stands against the baseline."""

import htpy as h
import pytest

from analytics import Partition, fit
from analytics.base.report import Score
from analytics.compose.example import example_frame
from analytics.evaluate.metrics import NUMBER_METRICS
from analytics.printing import brief
from analytics.teaching.answers import ReportLookup
from components.report.headlines import headlines_html, standing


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


@pytest.mark.parametrize("unit", [0.05, 0.005, 0.0005])
def test_a_small_error_keeps_three_digits(unit):
    frame = example_frame()
    frame["spend"] *= unit / frame.spend.std()
    report = fit("linear", frame, "spend", ["age", "income"], partition=Partition()).full_report
    mae = next(score for score in report.scores if score.name == "MAE")
    in_table = ReportLookup(table="All metrics", row="MAE", column="Test").read_from(report)
    for text in (brief(mae, mae.values["test"]), in_table.printed):
        assert float(text) == float(f"{mae.values['test']:.3g}")
    in_a_sentence = NUMBER_METRICS["MAE"].show(mae.baseline)
    assert float(in_a_sentence) == pytest.approx(mae.baseline, rel=1e-3)


@pytest.mark.parametrize(("target", "cards"), [("region", 2), ("left", 0)])
def test_a_figure_for_one_of_several_classes_names_it(target, cards):
    frame = example_frame().dropna()
    positive = frame[target].iloc[0]
    scores = fit("logistic", frame, target, ["age"], positive=positive).full_report.scores
    assert str(h.div[headlines_html(scores)]).count(f"For “{positive}”") == cards
