"""Steps of a recipe.

Whatever a step learns, such as a mean or which fields to keep, it must learn from the training
rows alone. It is then applied, unchanged, to the test rows.
"""

import numpy as np

from analytics.arrays import Floats, Ints


def fill_with_mean(values: Floats, training: Floats) -> Floats:
    """A missing value is NaN."""
    mean = np.nanmean(training)
    return np.where(np.isnan(values), mean, values)


def cap_outliers(values: Floats, training: Floats) -> Floats:
    """A value more than three standard deviations from the mean is moved to that limit."""
    mean, sd = training.mean(), training.std(ddof=1)
    return np.clip(values, mean - 3 * sd, mean + 3 * sd)


def shorten_tail(values: Floats, power: float) -> Floats:
    """Box and Cox's transforms, for positive values. A power of 1 leaves the shape as it is."""
    if power == 0:
        return np.log(values)
    return (values**power - 1) / power


def bin_numbers(values: Floats, edges: Floats) -> Ints:
    """A value's bin is the number of edges that it has reached."""
    return (values[:, None] >= edges).sum(axis=1)


def boost(y: Ints, copies: int) -> Ints:
    """The training rows to use, with each row of the rarer class several times over."""
    rare = np.bincount(y).argmin()
    return np.repeat(np.arange(len(y)), np.where(y == rare, copies, 1))


def correlations(x: Floats, y: Ints) -> Floats:
    """How closely each field goes with the target, from -1 to 1. x is rows by fields."""
    standard_x, standard_y = (x - x.mean(axis=0)) / x.std(axis=0), (y - y.mean()) / y.std()
    return standard_y @ standard_x / len(y)


def best_fields(x: Floats, y: Ints, kept: int) -> Ints:
    """Give this the test rows too, and they are no longer a test."""
    strength = np.abs(correlations(x, y))
    return np.argsort(-strength)[:kept]
