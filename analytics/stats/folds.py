"""The mean of a figure over folds, and its standard error."""

import numpy as np

from analytics.arrays import Floats


def fold_mean(scores: Floats) -> float:
    """Over the folds that have a figure: one that lacks a class has no AUC."""
    known = scores[~np.isnan(scores)]
    return float(known.mean()) if len(known) else np.nan


def fold_error(scores: Floats, overlapping: bool) -> float:
    """The standard error of the folds' mean.

    Folds whose models share training rows get Nadeau and Bengio's (2003) correction.
    """
    scores = scores[np.isfinite(scores)]
    if (k := len(scores)) < 2:
        return np.nan
    scale = np.abs(scores).max() or 1  # dividing first keeps the squares from overflowing
    return float(scale * np.std(scores / scale, ddof=1) * np.sqrt(1 / k + overlapping / (k - 1)))
