"""Each table operation gives what pandas gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from analytics import append, join, pivot, summarise, unpivot
from analytics.dataset.dataset import as_dataset
from analytics.prepare.cleaning import is_duplicate

SEEDS = st.integers(0, 10**6)
KEYS = st.sampled_from([["id"], ["word"], ["day"], ["id", "word"], ["word", "day", "id"]])
START = pd.Timestamp("2024-01-01")


def table(seed, missing=0.15):
    random = np.random.default_rng(seed)
    n = random.integers(8, 60)
    frame = pd.DataFrame(
        {
            "id": random.integers(0, 6, n),
            "word": random.choice(["ash", "elm", "oak", "Oak"], n),
            "day": START + pd.to_timedelta(random.integers(0, 5, n), "D"),
            "x": random.normal(size=n).round(1),
            "colour": random.choice(["red", "green", "blue"], n),
        }
    )
    return frame.mask(random.random(frame.shape) < missing)


def assert_same(ours, theirs):
    def plain(frame):
        frame = frame.reset_index(drop=True).astype(object)
        return frame.where(frame.notna(), np.nan).infer_objects()

    pd.testing.assert_frame_equal(plain(ours.frame), plain(theirs), check_dtype=False)


def commonest(values):
    return values.mode().min() if values.notna().any() else np.nan


IN_PANDAS = {
    "count": "count",
    "sum": lambda values: values.sum(min_count=1),
    "mean": "mean",
    "median": "median",
    "min": "min",
    "max": "max",
    "sd": "std",
    "distinct": "nunique",
    "first": "first",
    "last": "last",
    "commonest": commonest,
}
MEASURES = {"x": list(IN_PANDAS), "colour": ["count", "distinct", "first", "last", "commonest"]}
NAMED = {f"{name}_{own}": (name, IN_PANDAS[own]) for name in MEASURES for own in MEASURES[name]}


@given(SEEDS, KEYS)
def test_summarise(seed, by):
    frame = table(seed)
    assert_same(summarise(frame, by, MEASURES), frame.groupby(by).agg(**NAMED).reset_index())


@given(SEEDS, st.integers(1, 4))
def test_summarise_as_of_a_day(seed, days):
    frame, as_of = table(seed), START + pd.Timedelta(days=days)
    frame["day"] += pd.to_timedelta(np.arange(len(frame)) % 24, "h")
    earlier = frame[frame.day.dt.normalize() <= as_of].sort_values("day", kind="stable")
    assume(earlier.id.notna().any())
    expected = earlier.groupby("id").agg(**NAMED).reset_index()
    assert_same(summarise(frame, "id", MEASURES, "day", as_of), expected)


@given(SEEDS, KEYS)
def test_weights_count_as_repeated_rows(seed, by):
    frame = table(seed)
    weights = np.random.default_rng(seed).integers(0, 4, len(frame))
    repeated = frame.loc[frame.index.repeat(weights)]
    assume(repeated[by].notna().all(axis=1).any())
    weighted = as_dataset(frame.assign(w=weights)).edit("w", role="weight")
    expected = repeated.groupby(by).agg(count=("x", "size"), **NAMED).reset_index()
    assert_same(summarise(weighted, by, MEASURES, count=True), expected)


@pytest.mark.parametrize("how", ["left", "inner", "full", "anti"])
@given(SEEDS, KEYS)
def test_join(how, seed, on):
    left = table(seed)[[*on, "x"]].assign(first=lambda rows: rows.index)
    right = table(seed + 1)[[*on, "colour"]].assign(second=lambda rows: rows.index)
    # Missing keys match nothing, as in SQL, whereas pandas matches them with each other.
    keyed, kind = right.dropna(subset=on), {"full": "outer", "anti": "left"}.get(how, how)
    expected = left.merge(keyed, kind, on)
    if how == "full":
        expected = pd.concat([expected, right.drop(keyed.index)])
    expected = expected.sort_values(["first", "second"])
    if how == "anti":
        expected = expected.loc[expected.second.isna(), left.columns]
    assume(len(expected))
    assert_same(join(left, right, on, how, multiply=True), expected)


@given(SEEDS)
def test_append(seed):
    tables = [table(seed + index).replace("Oak", "yew") for index in range(3)]
    tables[0], tables[2] = tables[0].drop(columns="day"), tables[2].drop(columns=["x", "word"])
    shouted = tables[1].rename(columns={"id": "ID", "colour": "Colour"}).iloc[:, ::-1]
    assert_same(append(tables[0], shouted, tables[2]), pd.concat(tables))


@given(SEEDS, st.sampled_from(["mean", "max", "first", "sum"]))
def test_pivot(seed, measure):
    frame = table(seed).assign(x=lambda rows: rows.x.fillna(0.5))
    fill = 0 if measure == "sum" else None
    expected = frame.pivot_table("x", ["id", "word"], "colour", measure, fill_value=fill)
    assume(len(expected))
    expected = expected.rename_axis(columns=None).reset_index()
    assert_same(pivot(frame, ["id", "word"], "colour", "x", measure), expected)


@given(SEEDS, st.sampled_from([["x", "id"], ["word", "colour"], ["day"]]))
def test_unpivot(seed, fields):
    frame = table(seed)
    kept = [name for name in frame if name not in fields]
    assert_same(unpivot(frame, fields), frame.melt(kept, fields, var_name="name"))


@pytest.mark.parametrize("kinds", [3, 5_000])
def test_distinct_counts_of_few_values_and_of_many(kinds):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, [100, kinds], (400, 2)), columns=["key", "x"])
    frame = frame.assign(x=frame.x.mask(frame.index % 7 == 0))
    counts = summarise(frame, "key", {"x": "distinct"}).frame.x_distinct
    assert counts.tolist() == frame.groupby("key").x.nunique().tolist()


def test_repeated_rows_are_those_that_pandas_finds():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": random.choice([0.0, -0.0, np.nan, np.pi, np.inf, -np.inf, 1e308], 600),
            "long": random.choice([2**62, 2**62 + 1], 600),
            "n": pd.array(random.choice([1, 2, None], 600), "Int64"),
            "colour": pd.Categorical(random.choice(["red", "blue", None], 600)),
            "word": random.choice(["a", "b"], 600),
        }
    )
    assert 100 < frame.duplicated().sum() < 500
    assert is_duplicate(frame).tolist() == frame.duplicated().tolist()
