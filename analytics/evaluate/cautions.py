"""Warnings that can be given before a model is fitted."""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.report import Notice
from analytics.words import count, listed

GIVEAWAY = 0.95  # the share of the target's variation that one input explains by itself
ROWS_A_PARAMETER = 10
ENOUGH_ROWS = 2_000  # to see a giveaway
BINS = 40


def cautions(cases: Cases) -> list[Notice]:
    texts = []
    by_value, by_gaps = giveaways(cases)
    for names, how in ((by_value, "The values of"), (by_gaps, "The gaps in")):
        if names:
            texts.append(
                f"{how} {listed(names)} all but give {cases.target.name} away. "
                "Leave out any field that would not be known when the prediction is needed."
            )
    parameters = sum(max(1, len(variable.categories) - 1) for variable in cases.inputs)
    if cases.weights.sum() < ROWS_A_PARAMETER * parameters:
        texts.append(
            f"{count(cases.weights.sum(), 'training row')} for {count(parameters, 'parameter')} is "
            "under ten rows each, so the model may learn noise. Use fewer inputs or more rows."
        )
    return [Notice(text=text, warning=True) for text in texts]


def giveaways(cases: Cases) -> tuple[list[str], list[str]]:
    """The inputs whose values, and those whose gaps, all but determine the target."""
    if len(cases) > ENOUGH_ROWS:
        cases = cases.take(np.random.default_rng(0).choice(len(cases), ENOUGH_ROWS, replace=False))
    outcome = np.eye(cases.classes)[cases.y] if cases.classes else cases.y[:, None]
    outcome = outcome - outcome.mean(axis=0)
    by_value: list[str] = []
    by_gaps: list[str] = []
    if not outcome.any():
        return by_value, by_gaps
    outcome = np.asfortranarray(outcome / np.abs(outcome).max())
    for variable, values in zip(cases.inputs, cases.x.T, strict=True):
        gaps = np.isnan(values)
        if not variable.is_category:
            ranks = np.searchsorted(np.sort(values), values)
            values = ranks * min(BINS, len(values) // 5) // len(values)
        if gaps.any() and _explained(gaps.astype(np.intp), outcome) > GIVEAWAY:
            by_gaps.append(variable.name)
        elif _explained(np.where(gaps, 0, values + 1).astype(np.intp), outcome) > GIVEAWAY:
            by_value.append(variable.name)
    return by_value, by_gaps


def _explained(groups: Ints, centred: Floats) -> float:
    """Adjusted R-squared of the groups' means, so that many small groups earn nothing."""
    sizes = np.bincount(groups)
    spare = len(groups) - np.count_nonzero(sizes)
    if spare < 10:
        return 0.0
    between = sum(np.bincount(groups, column) ** 2 for column in centred.T) / np.maximum(sizes, 1)
    return float(1 - (1 - between.sum() / (centred**2).sum()) * (len(groups) - 1) / spare)
