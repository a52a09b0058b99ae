"""Whether a new fit is the model that a board entry reports on."""

import numpy as np
from numpy.typing import ArrayLike

from analytics.base.report import Report, Table
from analytics.compose.assessment import Outcome
from analytics.errors import InputError
from analytics.evaluate.predictions import Predictions

TOLERANCE = 1e-5  # another machine's rounding passes, and another model does not
# Forecasts, rules, and survival, cluster and component models save no predictions. These fix theirs.
DEFINING_TABLES = (
    "Forecasts",
    "Variables in the equation",
    "Cluster means",
    "Peer group means",
    "Score coefficients",
    "Leading rules",
)
HELD_OUT_COLUMNS = ("Held-out", "Holds")  # of those tables; a sealed fit lacks them


class Irreproducible(InputError):
    """An entry's model cannot be fitted again. The page offers the new fit as an entry of its own."""

    def __init__(self, message: str, entry_id: str) -> None:
        super().__init__(message)
        self.entry_id = entry_id


def reproduces(outcome: Outcome, saved: Predictions | Report) -> bool:
    """`saved` is an entry's predictions, or its report if it has none."""
    if isinstance(saved, Predictions):
        return outcome.predictions is not None and _same_predictions(saved, outcome.predictions)
    before, after = _figures(saved), _figures(outcome.report)
    # A later version may report more figures, and a sealed fit has fewer.
    return all(_close(before[name], after[name]) for name in before.keys() & after.keys())


def _same_predictions(saved: Predictions, new: Predictions) -> bool:
    saved = saved.without("cv")
    if ("test" in saved.part_names) != ("test" in new.part_names):  # one of them is sealed
        classes = max(saved.classes, new.classes, key=len)  # test rows may have one of their own
        if not {*saved.classes, *new.classes} <= set(classes):
            return False
        saved, new = (own.without("test").with_classes(classes) for own in (saved, new))
    if saved.positive != new.positive or not np.array_equal(saved.rows, new.rows):
        return False
    if saved.classes:
        return np.array_equal(saved.predicted, new.predicted) and _close(
            saved.probabilities, new.probabilities, TOLERANCE
        )
    # Against the target's spread, since a large mean would hide any difference.
    margin = TOLERANCE * saved.actual.std()
    return np.allclose(saved.predicted, new.predicted, rtol=1e-12, atol=margin, equal_nan=True)


def _figures(report: Report) -> dict[str, list[float]]:
    tables = {
        block.title: [
            cell
            for row in block.rows
            for column, cell in zip(block.columns, row, strict=False)
            if isinstance(cell, int | float) and not column.startswith(HELD_OUT_COLUMNS)
        ]
        for block in report.blocks
        if isinstance(block, Table) and block.title in DEFINING_TABLES
    }
    return tables | {
        f"{score.name}, {part}": [value]
        for score in report.scores
        for part, value in score.values.items()
    }


def _close(first: ArrayLike, second: ArrayLike, margin: float = 1e-9) -> bool:
    return np.shape(first) == np.shape(second) and np.allclose(
        first, second, rtol=TOLERANCE, atol=margin, equal_nan=True
    )
