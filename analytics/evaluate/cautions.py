"""Warnings that can be given before a model is fitted."""

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.report import Notice
from analytics.words import count, listed

LEAK_R_SQUARED = 0.95  # an input that explains more by itself gives the target away
ROWS_PER_PARAMETER = 10
SAMPLE_ROWS = 2_000  # enough to see an input give the target away
BINS = 40


def cautions(cases: Cases) -> list[Notice]:
    texts = []
    by_value, by_missing = giveaways(cases)
    for names, how in ((by_value, "The values of"), (by_missing, "The gaps in")):
        if names:
            texts.append(
                f"{how} {listed(names)} all but give {cases.target.name} away. "
                "Leave out any field that would not be known when the prediction is needed."
            )
    parameters = sum(max(1, len(variable.categories) - 1) for variable in cases.inputs)
    if cases.weights.sum() < ROWS_PER_PARAMETER * parameters:
        texts.append(
            f"{count(cases.weights.sum(), 'training row')} for {count(parameters, 'parameter')} is "
            "under ten rows each, so the model may learn noise. Use fewer inputs or more rows."
        )
    return [Notice(text=text, warning=True) for text in texts]


def giveaways(cases: Cases) -> tuple[list[str], list[str]]:
    """The inputs whose values, and those whose missingness, all but determine the target."""
    if len(cases) > SAMPLE_ROWS:
        cases = cases.take(np.random.default_rng(0).choice(len(cases), SAMPLE_ROWS, replace=False))
    outcome = np.eye(cases.classes)[cases.y] if cases.classes else cases.y[:, None]
    outcome = outcome - outcome.mean(axis=0)
    by_value: list[str] = []
    by_missing: list[str] = []
    if not outcome.any():
        return by_value, by_missing
    outcome = np.asfortranarray(outcome / np.abs(outcome).max())
    for variable, values in zip(cases.inputs, cases.x.T, strict=True):
        missing = np.isnan(values)
        if not variable.is_category:
            ranks = np.searchsorted(np.sort(values), values)
            values = ranks * min(BINS, len(values) // 5) // len(values)
        if missing.any() and _determines(missing, outcome):
            by_missing.append(variable.name)
        elif _determines(np.where(missing, 0, values + 1), outcome):
            by_value.append(variable.name)
    return by_value, by_missing


def _determines(codes: np.ndarray, centred: Floats) -> bool:
    """Judged by the adjusted R-squared of the groups' means, so that tiny groups earn nothing."""
    groups = codes.astype(np.intp)
    sizes = np.bincount(groups)
    residual_df = len(groups) - np.count_nonzero(sizes)
    if residual_df < 10:
        return False
    between = sum(np.bincount(groups, column) ** 2 for column in centred.T) / np.maximum(sizes, 1)
    unexplained = (1 - between.sum() / (centred**2).sum()) * (len(groups) - 1) / residual_df
    return bool(1 - unexplained > LEAK_R_SQUARED)
