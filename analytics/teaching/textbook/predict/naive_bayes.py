"""Naive Bayes: start from the prior, and multiply in each piece of evidence.

    P(c | e1, ..., ep) is proportional to P(c) P(e1 | c) ... P(ep | c)

That is Bayes' rule, if the inputs are unrelated within a class. Classes and the inputs' values are
numbered from 0. Smoothing adds imaginary rows to each cell, so that no probability is zero.
"""

from collections.abc import Iterator

import numpy as np

from analytics.arrays import Floats, Ints


def prior(y: Ints, smoothing: float) -> Floats:
    """P(c): how common each class is."""
    counts = np.bincount(y) + smoothing
    return np.asarray(counts / counts.sum())


def likelihoods(values: Ints, y: Ints, smoothing: float) -> Floats:
    """P(e | c) for one input, with a row for each class c and a column for each value e."""
    counts = np.full((y.max() + 1, values.max() + 1), float(smoothing))
    for c, e in zip(y, values, strict=True):
        counts[c, e] += 1
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def posteriors(p: Floats, tables: list[Floats], evidence: list[int | None]) -> Iterator[Floats]:
    """From the prior p, yield the classes' probabilities after each input of one row."""
    for table, e in zip(tables, evidence, strict=True):
        if e is not None:  # a missing value is no evidence
            product = p * table[:, e]
            p = product / product.sum()
        yield p
