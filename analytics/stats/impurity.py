"""Measures of impurity and gain. A table has a row for each branch and a column for each class."""

import numpy as np

from analytics.arrays import Floats


def shares_of(counts: Floats) -> Floats:
    """Along the last axis. No rows at all give shares of zero."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, 1))


def entropy(counts: Floats) -> Floats:
    """In bits."""
    shares = shares_of(counts)
    return np.asarray(0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))


def gini(counts: Floats) -> Floats:
    shares = shares_of(counts)
    return np.asarray((shares * (1 - shares)).sum(axis=-1))


def information_gain(table: Floats) -> float:
    return float(entropy(table.sum(axis=0)) - shares_of(table.sum(axis=1)) @ entropy(table))


def gain_ratio(table: Floats) -> float:
    split_information = float(entropy(table.sum(axis=1)))
    return information_gain(table) / split_information if split_information else 0.0


def twoing(left: Floats, right: Floats, *, ordered: bool = False) -> Floats:
    """How well the two sides separate the best two groups of classes, which `ordered` keeps in order."""
    gaps = shares_of(left) - shares_of(right)
    gap = np.abs(gaps.cumsum(axis=-1)).max(axis=-1) if ordered else np.abs(gaps).sum(axis=-1) / 2
    size, other = left.sum(axis=-1), right.sum(axis=-1)
    return np.asarray(size * other * (gap / (size + other)) ** 2)
