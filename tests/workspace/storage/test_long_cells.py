"""Profiles and reports keep only the start of a long value, and never merge two."""

import pandas as pd
import pytest

from analytics.compose.example import example_frame
from analytics.compose.fitting import fit_run
from analytics.compose.run import Run
from analytics.dataset import profile as profiles
from analytics.dataset.dataset import as_dataset
from analytics.dataset.fields import LONGEST_LABEL
from analytics.dataset.profile import Profile
from analytics.export.scoring import score
from analytics.jobs.tasks import fit_and_assess

START = "Q" * 20_000  # which all the values share


@pytest.fixture(scope="module")
def data():
    frame = example_frame(80)[["age", "region", "member", "left"]]
    long = {name: START + frame[name] for name in ("region", "left")}
    return as_dataset(frame.assign(**long), as_dataset(frame).fields)


def test_a_profile_keeps_long_values_apart_without_keeping_them_whole(data):
    profile = Profile.of(data)
    region, cells = profile.summaries["region"], [row[1] for row in profile.preview if row[1]]
    assert max(map(len, cells)) == LONGEST_LABEL
    assert len(set(cells)) == region.distinct == data.column("region").nunique()
    assert region.categories == {}  # since a code that was cut would match no row
    assert set(profile.summaries["member"].categories) == set(data.column("member").dropna())
    assert profile.bounded() == profile


def test_a_wide_tables_profile_is_bounded_as_a_whole(monkeypatch):
    monkeypatch.setattr(profiles, "PREVIEW_LENGTH", 20_000)
    monkeypatch.setattr(profiles, "CATEGORIES_LENGTH", 2_000)
    columns = {str(size): ["a" * size, "b" * size] for size in (400, 1, 300, 2)}
    profile = Profile.of(as_dataset(pd.DataFrame(columns)))
    assert list(map(len, profile.preview[0])) == [50, 1, 50, 2]
    assert [name for name, own in profile.summaries.items() if not own.categories] == ["400"]


@pytest.mark.parametrize("method", ["logistic", "cart", "association"])
def test_a_report_keeps_no_long_value_whole(data, method):
    target = None if method == "association" else "left"
    run = Run(method=method, target=target, inputs=("region", "member"))
    outcome = fit_and_assess(data, run).outcome
    text = outcome.report.model_dump_json()
    assert "Q" * 400 in text
    assert "Q" * LONGEST_LABEL not in text
    if outcome.predictions:
        assert [len(label) for label in set(outcome.predictions.classes)] == [LONGEST_LABEL] * 2


def test_scored_rows_have_the_whole_class(data):
    model = fit_run(Run(method="logistic", target="left", inputs=("age",)), data).model
    scored, _ = score(model, data, data, ())
    assert set(scored.column("prediction")) <= set(data.column("left"))
    assert scored.field("prediction").value_labels == {}
