"""Code that learns a statistic from the rows in `train`, with their weights if they have any."""

from math import isclose, isnan
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.prepare.counterparts.functions import function
from analytics.prepare.counterparts.values import column_code, expression, short, stored_as
from analytics.pycode import NoCounterpart, RawCode, Script

ROUNDING = 1e-12  # two ways to work a number out agree to this share of it
WEIGHTED = {"mean": "weighted_mean", "median": "weighted_quantile", "std": "weighted_sd"}


def weights_code(rows: Dataset, table: str = "train") -> RawCode | None:
    if not (names := rows.with_role("weight")):
        return None
    if stored_as(rows.column(names[0])) != "number":
        raise NoCounterpart(f"The weight {names[0]} is not stored as numbers")
    return column_code(names[0], table)


def formula_for(code: Script, statistic: str, values: str, train: Dataset) -> RawCode:
    """`statistic` is pandas' name for it."""
    if (weights := weights_code(train)) is None or statistic not in WEIGHTED:
        return RawCode(f"{values}.{statistic}()")
    return RawCode(f"{function(code, WEIGHTED[statistic])}({values}, {weights})")


def statistic_code(
    code: Script, statistic: str, values: str, train: Dataset, numbers: Floats, learned: float
) -> Any:
    """Code that gives the `learned` statistic of the training rows' `numbers`; or else that number.

    A mean of 2.9999999999999996 is not one of 3 to a later step, so there the last digit must agree.
    """
    weights = weights_of(train)
    if code.is_literal and statistic in ("mean", "std"):
        return short(learned)
    if isnan(learned) or (statistic == "std" and weights[~np.isnan(numbers)].sum() <= 1):
        return short(learned)
    is_weighted = weights_code(train) is not None
    if statistic in ("mean", "std") and is_weighted:
        agrees = not is_round(learned)
    elif statistic in ("mean", "std"):
        agrees = not is_round(learned) or pd.Series(numbers).agg(statistic) == learned
    else:  # pandas' least and greatest values count the rows of no weight
        agrees = statistic == "median" or pd.Series(numbers).agg(statistic) == learned
    return formula_for(code, statistic, values, train) if agrees else short(learned)


def quartiles_code(code: Script, values: str, train: Dataset) -> RawCode:
    if (weights := weights_code(train)) is None:
        return RawCode(f'np.nanquantile({values}, [0.25, 0.75], method="averaged_inverted_cdf")')
    quantile = function(code, "weighted_quantile")
    return RawCode(f"({quantile}({values}, {weights}, q) for q in (0.25, 0.75))")


def sizes_code(values: str, train: Dataset) -> RawCode:
    """How many training rows have each value, in the values' order."""
    if (weights := weights_code(train)) is None:
        return RawCode(f"{values}.value_counts().sort_index()")
    return expression("$weights.groupby($values).sum()", weights=weights, values=RawCode(values))


def is_round(value: float) -> bool:
    """Whether, but for rounding error, it is a number that a file might hold."""
    return isclose(value, float(f"{value:.7g}"), rel_tol=ROUNDING) or abs(value) < ROUNDING


def is_at(numbers: Floats, limits: Any) -> bool:
    """Whether rounding error could put one of the numbers on the other side of a limit."""
    return any(np.isclose(numbers, limit, ROUNDING, ROUNDING).any() for limit in limits)
