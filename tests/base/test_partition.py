import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition
from analytics.base.partition import TEST, TRAIN, UNUSED, VALIDATION
from analytics.dataset.dataset import as_dataset

DATA = as_dataset(pd.DataFrame({"y": ["a"] * 800 + ["b"] * 200 + ["rare"]}))


def test_each_class_is_split_in_proportion():
    parts = Partition(test=20, validation=10).assign(DATA, "y")
    assert pd.crosstab(DATA.frame.y, parts).to_numpy().tolist() == [
        [560, 80, 160],
        [140, 20, 40],
        [1, 0, 0],
    ]


def test_the_seed_decides_the_rows():
    first, again, other = (Partition(seed=seed).assign(DATA, "y") for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("values", "parts"),
    [
        (["2_Testing", "2_Testing", "1_Training", "3_Validation"], [TEST, TEST, TRAIN, VALIDATION]),
        ([0, 1, 1, None], [TEST, TRAIN, TRAIN, UNUSED]),
    ],
)
def test_a_field_gives_the_parts(values, parts):
    data = as_dataset(pd.DataFrame({"part": values}))
    assert list(Partition(mode="field", field="part").assign(data, None)) == parts


def test_sizes_must_leave_training_rows():
    with pytest.raises(InputError, match="no rows to train"):
        Partition.parse({"test": 60, "validation": 40})


def visits(seed, customers=150):
    random = np.random.default_rng(seed)
    customer = np.repeat(np.arange(customers), random.geometric(0.15, customers))
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.random(len(customer)) * 200, "D")
    rate = random.beta(0.5, 2, customers)[customer]
    y = np.where(random.random(len(customer)) < rate, "yes", "no")
    return pd.DataFrame({"customer": customer.astype(str), "day": day, "y": y})


def parts_of(frame, **options):
    return pd.Series(Partition(**options).assign(as_dataset(frame), "y"), frame.index)


@pytest.mark.parametrize("seed", range(10))
def test_whole_groups_are_held_out_with_even_classes_whatever_the_row_order(seed):
    frame, options = visits(seed), {"group": "customer", "test": 20, "validation": 10, "seed": seed}
    parts = parts_of(frame, **options)
    assert (parts.groupby(frame.customer).nunique() == 1).all()
    shares = pd.crosstab(frame.y, parts, normalize="index")
    assert np.allclose(shares, [0.7, 0.1, 0.2], atol=0.015)
    assert parts_of(frame.sample(frac=1, random_state=1), **options).sort_index().equals(parts)
    assert not parts_of(frame, **options | {"seed": 99}).equals(parts)


@pytest.mark.parametrize("seed", range(5))
def test_a_huge_group_trains_and_every_part_gets_a_group(seed):
    frame = pd.DataFrame({"g": [None] * 4000 + list(range(6000)), "y": 1.5})
    parts = parts_of(frame, group="g", seed=seed)
    assert set(parts[:4000]) == {TRAIN}
    assert (parts == TEST).mean() == pytest.approx(0.3, abs=0.001)
    three = pd.DataFrame({"g": ["a"] * 98 + ["b", "c"], "y": 1.5})
    assert parts_of(three, group="g", validation=5, seed=seed).nunique() == 3


@pytest.mark.parametrize("seed", range(5))
def test_the_latest_whole_days_test_and_validation_lies_between(seed):
    frame = visits(seed)
    parts = parts_of(frame, date="day", test=20, validation=10)
    days = frame.day.dt.normalize().groupby(parts)
    assert (days.max().to_numpy()[:-1] < days.min().to_numpy()[1:]).all()
    assert np.allclose(parts.value_counts(normalize=True).sort_index(), [0.7, 0.1, 0.2], atol=0.01)


@pytest.mark.parametrize(
    ("days", "start"),
    [
        (pd.date_range("2024-01-01 23:30", periods=10), "2024-01-08"),
        (pd.date_range("2024-01-01 23:30", periods=10, tz="America/Lima"), "2024-01-08"),
        (pd.date_range("2024-01-01", periods=10).astype(str), pd.Timestamp("2024-01-08")),
        (pd.date_range("2024-01-01", periods=10, freq="h"), "2024-01-01 07:00"),
        (range(2011, 2021), 2018),
    ],
)
def test_a_typed_date_is_the_first_of_the_test_rows(days, start):
    frame = pd.DataFrame({"day": days, "y": 1.5})
    assert parts_of(frame, date="day", test_from=start).tolist() == [TRAIN] * 7 + [TEST] * 3
    assert parts_of(frame, date="day").tolist() == [TRAIN] * 7 + [TEST] * 3
    between = parts_of(frame, date="day", test_from=start, validation=20)
    assert between.tolist() == [TRAIN] * 5 + [VALIDATION] * 2 + [TEST] * 3


def test_rows_with_no_date_take_no_part_and_rows_with_no_target_no_share():
    frame = pd.DataFrame({"day": [np.nan, *range(15)], "y": [1.5] * 11 + [np.nan] * 5})
    assert parts_of(frame, date="day").tolist() == [UNUSED] + [TRAIN] * 7 + [TEST] * 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "group"}, "each row's group"),
        ({"test_from": "2024-03-01"}, "each row's date"),
        ({"group": "customer", "date": "day"}, "only one"),
        ({"group": "one"}, "one has 1 value, too few"),
        ({"date": "one"}, "one has 1 value, too few"),
        ({"date": "empty"}, "empty has 0 values"),
        ({"date": "y"}, "neither a number nor a date"),
        ({"date": "days"}, "Did you mean “day”"),
        ({"date": "day", "test_from": "03/04/2024"}, "such as 2024-12-31"),
        ({"date": "day", "test_from": "2030-01-01"}, "is on or after"),
        ({"date": "day", "test_from": "2020-01-01"}, "is before"),
        ({"date": "day", "test_from": "2024-01-15", "validation": 30}, "none to train on"),
        ({"date": "day", "test": 0}, "No rows are held out"),
    ],
)
def test_a_partition_that_cannot_be_made_says_why(options, message):
    with pytest.raises(InputError, match=message):
        parts_of(visits(0).assign(one=1, empty=np.nan), **options)


def test_a_form_s_hidden_fields_neither_change_the_mode_nor_are_stored():
    shown = Partition.parse({"mode": "random", "group": "customer", "date": "day", "test_from": ""})
    assert shown == Partition() and shown.changed() == {}
    by_date = Partition(date="day", test_from="2024-03-01")
    assert Partition.parse(by_date.changed()) == by_date


def test_partitions_that_hold_out_other_rows_have_other_names():
    options = [{}, {"group": "a"}, {"group": "b"}, {"date": "a"}, {"date": "a", "test_from": 5}]
    assert len({str(Partition(**own)) for own in options}) == len(options)
