"""How an exercise finds its model and reads its answer from that model's report."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from analytics.base.report import Report, Table
from analytics.compose.run import Run
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError
from analytics.words import number, percent


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Needs(Strict):
    """Which models will do. An empty list allows anything."""

    methods: list[str] = []
    options: dict[str, Any] = {}
    empty: list[str] = []  # options that must be left blank
    steps: list[str] = []  # that the recipe must have
    kinds: list[TargetKind] = []

    def met_by(self, run: Run, kind: TargetKind | None) -> bool:
        if (self.methods and run.method not in self.methods) or (
            self.kinds and kind not in self.kinds
        ):
            return False
        # A committee's or a split model's report lacks the method's own tables.
        wanted = {"committee": "single"} | self.options | dict.fromkeys(self.empty)
        options = {"committee": "single"} | run.build().model_dump(mode="json")
        return (
            not run.split
            and all(options.get(name) == value for name, value in wanted.items())
            and set(self.steps) <= {spec.step for spec in run.source.recipe if spec.on}
        )


class Answer(NamedTuple):
    value: float | str
    is_share: bool = False  # so that 0.25 and 25% both count
    choices: tuple[str, ...] = ()  # where the value is a label
    exact: bool = False

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return self.value
        return percent(self.value) if self.is_share else number(self.value)

    def matches(self, typed: str, tolerance: float) -> bool:
        if isinstance(self.value, str):
            return typed.strip().casefold() == self.value.casefold()
        digits = re.sub(r"[\s%]", "", typed).replace("−", "-")
        # A comma may group thousands or mark decimals; either reading may be the right one.
        readings = {digits.replace(",", ""), digits.replace(",", ".")}
        given = [
            float(it) for it in readings if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", it)
        ]
        if not given:
            raise InputError("Type a number, such as 0.75 or 12.")
        if self.is_share:
            given = [it / 100 for it in given] + ([] if "%" in typed else given)
        # Reports show three decimals, so a difference of two figures can be out by 0.001.
        slack = 0.051 if self.exact else max(tolerance * abs(self.value), 0.0011)
        return any(abs(it - self.value) <= slack for it in given)


class Fact(Strict):
    """One figure or label: a headline `score`, or something from a `table`."""

    model: Needs | None = None  # where it is not the exercise's own model
    score: str | None = None
    part: str = "test"  # or "train", "validation", "baseline"
    table: str | None = None  # a title, or the start of one
    skip: list[str] = []  # rows to leave out, by label
    row: str | int | None = None  # a label, or a place from 0 (-1 is the last)
    below: dict[str, float] = {}  # keep only rows under these bounds, by column
    above: dict[str, float] = {}
    largest: str | None = None  # take the row where this column is largest
    smallest: str | None = None
    furthest: str | None = None  # from zero
    column: str | int | None = None  # without one, the answer is the row's label
    total: Literal["count", "sum"] | None = None
    minus: "Fact | None" = None
    over: "Fact | None" = None

    def read(self, report_for: Callable[[Needs | None], Report]) -> Answer:
        report = report_for(self.model)
        answer = self._score(report) if self.score else self._from_table(self._table(report))
        if self.minus:
            answer = answer._replace(
                value=float(answer.value) - float(self.minus.read(report_for).value)
            )
        if self.over:
            with np.errstate(divide="ignore", invalid="ignore"):
                answer = Answer(np.float64(answer.value) / float(self.over.read(report_for).value))
        if not isinstance(answer.value, str) and not np.isfinite(answer.value):
            raise InputError("This model has no such figure. Fit it with other data or settings.")
        return answer

    def _score(self, report: Report) -> Answer:
        for score in report.scores:
            value = score.baseline if self.part == "baseline" else score.values.get(self.part)
            if score.name == self.score and value is not None:
                return Answer(value, score.format == "percent", exact=score.format == "count")
        hint = " Hold out test rows on the Data page, and fit again." if self.part == "test" else ""
        raise InputError(f"This model has no {self.part} {self.score}.{hint}")

    def _table(self, report: Report) -> Table:
        title = self.table or ""
        tables = (it for it in report.blocks if isinstance(it, Table))
        found = [it for it in tables if it.title.startswith(title)]
        if not found:
            raise InputError(f"This model's report has no “{title}”. Check its settings.")
        return min(found, key=lambda it: it.title != title)

    def _from_table(self, table: Table) -> Answer:
        frame = table.frame()
        if isinstance(frame.index, pd.MultiIndex):
            # An outer header that never changes says nothing.
            frame = frame[~frame.index.get_level_values(-1).isin(self.skip)]
            varying = frame.index.get_level_values(0).nunique() > 1
            frame.index = [": ".join(map(str, it if varying else it[1:])) for it in frame.index]
        frame = frame.set_axis(frame.index.map(str)).drop(self.skip, errors="ignore")
        choices = tuple(dict.fromkeys(frame.index))
        try:
            return self._pick(frame, table, choices)
        except (KeyError, IndexError, ValueError) as error:
            raise InputError(
                f"The table “{table.title}” of this model lacks the figure needed."
            ) from error

    def _pick(self, frame: pd.DataFrame, table: Table, choices: tuple[str, ...]) -> Answer:
        for name, bound in self.below.items():
            frame = frame[frame[name].astype(float) < bound]
        for name, bound in self.above.items():
            frame = frame[frame[name].astype(float) > bound]
        if self.total == "count":
            return Answer(len(frame), exact=True)
        column = frame.columns[self.column] if isinstance(self.column, int) else self.column
        format = table.formats.get(column or "")
        if self.total == "sum":
            return Answer(
                float(frame[column].sum()), format == "percent", exact=_counts(frame[column])
            )

        place = list(frame.index).index(self.row) if isinstance(self.row, str) else self.row or 0
        if ranked := self.largest or self.smallest or self.furthest:
            values = frame[ranked].to_numpy(float)
            place = int(
                np.nanargmax(-values if self.smallest else abs(values) if self.furthest else values)
            )
        if column is None:
            return Answer(frame.index[place], choices=choices)
        value = frame[column].iloc[place]
        if isinstance(value, str):
            return Answer(value, choices=tuple(dict.fromkeys(frame[column].dropna().map(str))))
        return Answer(
            float(np.nan if value is None else value),
            format == "percent",
            exact=_counts(frame[column]),
        )


def _counts(column: pd.Series) -> bool:
    """Whole numbers must be given exactly."""
    return bool((column.dropna() % 1 == 0).all() and column.max() > 1)
