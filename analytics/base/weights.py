"""Frequency weights."""

from collections.abc import Collection

import numpy as np

from analytics.arrays import Floats
from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.inference import THIN, cases_per_row, recounted
from analytics.errors import InputError
from analytics.words import listed, number

LARGEST_WEIGHT = (1e-9, 1e12)  # outside these, products of sums of weights overflow or vanish


def weights_of(data: Dataset) -> Floats:
    """Each row's frequency weight; a missing one counts as zero."""
    names = data.with_role("weight")
    if not names:
        return np.ones(len(data))
    if len(names) > 1:
        raise InputError(f"Only one field can be the weight, but {listed(names)} all are.")
    weights = numbers_of(data.column(names[0]), names[0])
    if (weights < 0).any() or np.isinf(weights).any():
        raise InputError(f"The weight {names[0]} has negative or infinite values. Correct them.")
    return np.nan_to_num(weights)


def with_cases_counted(data: Dataset, overridden: Collection[str]) -> Dataset:
    """Judge the fields of many categories by their cases, unless the user has `overridden` them."""
    if not (names := data.with_role("weight")):
        return data
    cases, fields = cases_per_row(numbers_of(data.column(names[0]), names[0])), []
    for name, field in data.fields.items():
        if field.caveat == THIN and name not in overridden:
            column = data.column(name)
            fields.append(recounted(field, column.nunique(), column.count() * cases))
    return data.described(*fields)


def check_scale(data: Dataset, largest: float) -> None:
    if not LARGEST_WEIGHT[0] <= largest <= LARGEST_WEIGHT[1]:
        raise InputError(
            f"The largest value of the weight {data.with_role('weight')[0]} is {number(largest)}. "
            "A weight says how many times its row counts: rescale it to average about 1."
        )
