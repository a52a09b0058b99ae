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
