"""What a summary can add about customers: recency, frequency and monetary value, and churn."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.tables.as_of import DAY, end_of
from analytics.tables.operation import (
    Column,
)
from analytics.words import count

RANKED = "ranks each row among all the others"


def rfm_fields(
    recency: pd.Series, frequency: pd.Series, monetary: pd.Series | None
) -> Iterator[Column]:
    """The three values, and their quintiles: 5 is the most recent, frequent or valuable."""
    values = {"recency": recency, "frequency": frequency, "monetary": monetary}
    labels = {"recency": "Days since the last row", "frequency": "Rows", "monetary": "Total amount"}
    scores = {}
    for name, column in values.items():
        if column is not None:
            yield Field(name=name, level="continuous", label=labels[name]), column
            ranks = column.rank(ascending=name != "recency").to_numpy() - 0.5
            scores[f"{name}_score"] = 1 + (5 * ranks / len(ranks)).astype(np.int64)
    scores["rfm_score"] = sum(
        digit * scores.get(f"{name}_score", 0)
        for digit, name in zip((100, 10, 1), values, strict=True)
    )
    # The quintiles come from all rows, test rows among them, so they are no inputs until chosen.
    for name, score in scores.items():
        yield Field(name=name, level="ordinal", role="none", caveat=RANKED), score


def next_days_target(
    outcome: str,
    as_of: str,
    days: int,
    dates: pd.Series,
    codes: Any,
    n_groups: int,
    notes: list[str],
) -> list[Column]:
    """Whether each group has a row in the next `days`, if that is known yet.

    `codes` gives the group of each row after the as-of date, and -1 for the others.
    """
    last = dates.max().normalize()
    if dates.max() < end_of(as_of):
        notes.append(f"No row is later than {as_of}, so {outcome} is not known yet.")
        return []
    if last < pd.Timestamp(as_of).normalize() + days * DAY:
        raise InputError(
            f"The rows end on {last.date()}, less than {count(days, 'day')} after {as_of}, so "
            f"{outcome} is not known for every group. Choose an as-of date of "
            f"{(last - days * DAY).date()} or earlier, or fewer days."
        )
    within = codes[(dates < end_of(as_of) + days * DAY).to_numpy()]
    is_active = np.bincount(within[within >= 0], minlength=n_groups) > 0
    is_yes = is_active == (outcome == "active")
    label = f"{'Any' if outcome == 'active' else 'No'} row in the {days} days after {as_of}"
    field = Field(name=outcome, level="flag", role="target", label=label, after=as_of[:10])
    notes.append(f"{outcome} is yes for {is_yes.sum():,} of {count(n_groups, 'group')}.")
    return [(field, np.where(is_yes, "yes", "no"))]
