"""What is measured by group, and which of the differences are more than chance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analytics.evaluate.charts import Line
from analytics.evaluate.groups.means import GroupedRows, GroupMeans, holm
from analytics.evaluate.predictions import Predictions
from analytics.evaluate.significance import LEVEL

SIGNED = ("Calibration gap", "Mean error")  # a ratio of two of these means nothing


class GroupMeasure(NamedTuple):
    """One measure of one model in every group."""

    name: str
    line: Line | None  # None for the actual outcomes, which no model changes
    groups: GroupMeans
    p: float = np.nan  # of the group that stands out, adjusted for every comparison made

    @property
    def differs(self) -> bool:
        return self.p < LEVEL

    @property
    def standing_out(self) -> int:
        """The group with the lowest p. Of two, neither stands out more, so it is the first."""
        present = np.flatnonzero(self.groups.rows)
        return int(present[0] if len(present) == 2 else np.nanargmin(self.groups.p))


def measure_groups(lines: Sequence[Line], rows: GroupedRows) -> list[GroupMeasure]:
    """The actual outcomes, and then each model's measures.

    Where no groups differ, the chance that any of these `differs` is at most `LEVEL`: Bonferroni's
    adjustment allows for the groups of one measure, and Holm's for the measures and models.
    """
    first = lines[0].predictions
    if first.classes:
        actual = GroupMeasure("Actual rate", None, rows.means_of(first.actual == first.positive))
    else:
        actual = GroupMeasure("Actual mean", None, rows.means_of(first.actual))
    found = [actual]
    for line in lines:
        own = line.predictions
        measures = _rates(own, rows, actual.groups) if own.classes else _errors(own, rows)
        found += [GroupMeasure(name, line, groups) for name, groups in measures]
    p = np.array([np.fmin.reduce(one.groups.p) * one.groups.tests for one in found])
    return [one._replace(p=float(adjusted)) for one, adjusted in zip(found, holm(p), strict=True)]


def _rates(
    own: Predictions, rows: GroupedRows, actual: GroupMeans
) -> Iterator[tuple[str, GroupMeans]]:
    positive, selected = own.actual == own.positive, own.predicted == own.positive
    yield "Selection rate", rows.means_of(selected)
    yield "True positive rate", rows.take(positive).means_of(selected[positive])
    yield "False positive rate", rows.take(~positive).means_of(selected[~positive])
    yield "Precision", rows.take(selected).means_of(positive[selected])
    yield "Accuracy", rows.means_of(own.actual == own.predicted)
    gaps = rows.means_of(positive - own.probabilities[:, own.positive])
    # A t interval would shrink to nothing in a group with no positive row, and Wilson's does not.
    expected = actual.means - gaps.means
    yield "Calibration gap", replace(gaps, low=actual.low - expected, high=actual.high - expected)


def _errors(own: Predictions, rows: GroupedRows) -> Iterator[tuple[str, GroupMeans]]:
    yield "Mean prediction", rows.means_of(own.predicted)
    yield "Mean error", rows.means_of(own.actual - own.predicted)
    sizes = rows.means_of(own.errors)
    yield "MAE", replace(sizes, low=sizes.low.clip(0))
