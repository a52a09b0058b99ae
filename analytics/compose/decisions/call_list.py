"""A call list: the rows most worth approaching, and what they are expected to earn.

A row's expected profit is its probability of the positive class times the revenue, less the cost.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.model import Model
from analytics.base.options import Options, option
from analytics.base.report import Block, Chart, Notice, Series, Table, Text
from analytics.base.schema import Rows
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import code_text
from analytics.dataset.inference import IDENTIFIER
from analytics.errors import InputError
from analytics.evaluate.aligned import CostAndRevenue
from analytics.evaluate.curves import MAX_POINTS
from analytics.words import count, number, percent

SHOWN_ROWS = 10
TITLES = {"rank": "Rank", "probability": "Probability", "expected_profit": "Expected profit"}


@dataclass(frozen=True)
class RankedRows:
    """Every row, the most worthwhile first. The list is the first `size`."""

    order: Ints  # positions among the rows that were scored
    probabilities: Floats
    costs: Floats
    revenues: Floats
    priorities: Floats  # what they are sorted by
    size: int

    @property
    def profits(self) -> Floats:
        return self.probabilities * self.revenues - self.costs

    def columns(self) -> dict[str, Any]:
        profits = self.profits[: self.size]
        return {
            "rank": np.arange(1, self.size + 1),
            "probability": self.probabilities[: self.size],
            "expected_profit": profits,
            "cumulative_cost": self.costs[: self.size].cumsum(),
            "cumulative_profit": profits.cumsum(),
        }


class ListLength(Options):
    take: Literal["top", "budget", "profitable"] = option(
        "top",
        "Take",
        "Where the list ends.",
        labels={
            "top": "The top rows",
            "budget": "Within a budget",
            "profitable": "All that pay",
        },
    )
    top: int = option(100, "How many", "The length of the list.", ge=1, when={"take": "top"})
    budget: float = option(
        1_000, "Budget", "The most that the list may cost.", gt=0, when={"take": "budget"}
    )


class CallList(CostAndRevenue, ListLength):
    """The rows most worth approaching, in order, with what each is expected to earn."""

    title: ClassVar[str] = "Call list"

    def ranked(self, probabilities: Floats, rows: Dataset) -> RankedRows:
        """Within a budget, rows go by expected revenue for each unit of cost."""
        costs, revenues = (
            np.broadcast_to(amount, len(rows)) for amount in self.amounts_for(lambda: rows)
        )
        if (costs < 0).any():
            raise InputError(f"{self.cost_field} has negative values, which are no costs.")
        expected = probabilities * revenues
        priorities = expected - costs
        if self.take == "budget":
            priorities = np.divide(expected, costs, np.full(len(rows), np.inf), where=costs > 0)
        # Ties are drawn by lot, since a file is often sorted by something that matters.
        lots = np.random.default_rng(0).random(len(rows))
        order = np.lexsort((lots, -probabilities, -priorities))
        size = {
            "top": min(self.top, len(rows)),
            "budget": (costs[order].cumsum() <= self.budget * (1 + 1e-12)).sum(),
            "profitable": (expected > costs).sum(),
        }[self.take]
        return RankedRows(
            order, probabilities[order], costs[order], revenues[order], priorities[order], int(size)
        )

    def describe(
        self, ranked: RankedRows, rows: Dataset, label: str, answers: Floats | None = None
    ) -> list[Block]:
        """`label` is the positive class. For test rows, `answers` is 1 where a row has it."""
        size, profits = ranked.size, ranked.profits
        earned = None if answers is None else answers[ranked.order] * ranked.revenues - ranked.costs
        if not size:
            why = "fits the budget" if self.take == "budget" else "is expected to repay its cost"
            return [Text(text=f"No row {why}."), self._chart(ranked, earned)]
        reading = (
            f"The list has {size:,} of {count(len(rows), 'row')}, with probabilities down to "
            f"{percent(ranked.probabilities[:size].min())}. It costs {number(ranked.costs[:size].sum())}. "
            f"Expect {number(ranked.probabilities[:size].sum(), 3)} to be “{label}”, "
            f"for a profit of {number(profits[:size].sum())}."
        )
        if answers is not None and earned is not None:
            reading += (
                f" In fact {answers[ranked.order[:size]].sum():,.0f} are, "
                f"for a profit of {number(earned[:size].sum())}."
            )
        blocks: list[Block] = [Text(text=reading), *_remarks(ranked)]
        return [*blocks, self._chart(ranked, earned), _first_rows(ranked, rows)]

    def _chart(self, ranked: RankedRows, earned: Floats | None) -> Chart:
        # Far past the list and the peak, the losses would dwarf both.
        longest = 3 * max(ranked.size, (ranked.profits > 0).sum(), SHOWN_ROWS)
        even = np.linspace(0, min(longest, len(ranked.order)), MAX_POINTS).astype(np.intp)
        sizes = np.union1d(even, ranked.size)
        totals = {
            name: np.append(0, profits.cumsum())[sizes]
            for name, profits in (("Expected", ranked.profits), ("Actual", earned))
            if profits is not None
        }
        ends = [min(map(min, totals.values())), max(map(max, totals.values()))]
        return Chart(
            title="Profit by length of list",
            note="The dashed line is where this list ends.",
            x_title="Rows approached",
            y_title="Profit",
            series=[
                *(Series(name=name, x=sizes, y=total) for name, total in totals.items()),
                Series(x=[ranked.size] * 2, y=ends, guide=True),
            ],
        )


def call_list(model: Model, rows: Rows, **settings: Any) -> pd.DataFrame:
    """The rows most worth approaching, best first, with their rank, probability and expected profit.

    Parameters
    ----------
    model
        A classifier from `fit`.
    rows
        A table or the path of a file, as for `predict`.
    **settings
        `top` or `budget`; with neither, every row that is expected to repay its cost is
        listed. The amounts are `cost` and `revenue`, or fields named by `cost_field` and
        `revenue_field`.

    Examples
    --------
    >>> donors = sample("charity")
    >>> model = fit("logistic", donors, "response", ["gift_count", "months_since_gift"])
    >>> len(call_list(model, donors, budget=200, cost=2, revenue=15))
    100
    """
    if len(limits := [name for name in ("top", "budget") if name in settings]) > 1:
        raise InputError("Give `top` or `budget`, not both.")
    question = CallList.parse({"take": limits[0] if limits else "profitable"} | settings)
    if isinstance(rows, str | Path):
        rows, _ = model.schema.read(Path(rows))
    probabilities = model.predict(rows).filter(regex="^p_").to_numpy()
    if not model.target.is_category or not probabilities.shape[1]:
        raise InputError("A call list needs a model that predicts a class.")
    ranked = question.ranked(probabilities[:, model.training.positive], as_dataset(rows))
    frame = rows.frame if isinstance(rows, Dataset) else rows
    return frame.iloc[ranked.order[: ranked.size]].assign(**new_columns(ranked, frame.columns))


def new_columns(ranked: RankedRows, taken: Any) -> dict[str, Any]:
    """The list's columns, under names that the file does not use."""
    columns = ranked.columns()
    while any(name in taken for name in columns):
        columns = {f"new_{name}": values for name, values in columns.items()}
    return columns


def _remarks(ranked: RankedRows) -> list[Notice]:
    size, remarks = ranked.size, []
    if losing := int((ranked.profits[:size] < 0).sum()):
        saved = -ranked.profits[:size].clip(max=0).sum()
        text = (
            f"The list has {count(losing, 'row')} expected to cost more than "
            f"{'it earns' if losing == 1 else 'they earn'}. A shorter list would save {number(saved)}."
        )
        remarks.append(Notice(text=text, warning=True))
    tied = ranked.priorities == ranked.priorities[size - 1]
    tied &= ranked.probabilities == ranked.probabilities[size - 1]
    if tied[size:].any():
        text = (
            f"The model cannot tell {count(tied.sum(), 'row')} apart at the end of the list, "
            f"so {tied[:size].sum():,} of them were drawn at random."
        )
        remarks.append(Notice(text=text))
    return remarks


def _first_rows(ranked: RankedRows, rows: Dataset) -> Table:
    first = rows.take(ranked.order[: min(ranked.size, SHOWN_ROWS)])
    names = [name for name, field in rows.fields.items() if field.caveat == IDENTIFIER][:1]
    rank, *figures = (ranked.columns()[name][:SHOWN_ROWS] for name in TITLES)
    labels = [list(map(code_text, first.column(name).tolist())) for name in names]
    head, *tail = TITLES.values()
    return Table(
        title="The top of the list",
        columns=[head, "Row", *names, *tail],
        rows=list(zip(rank, first.frame.index + 1, *labels, *figures, strict=True)),
        headers=1,
        formats={"Probability": "percent"},
    )
