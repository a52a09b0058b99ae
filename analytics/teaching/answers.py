"""How an exercise finds its model and reads its answer from that model's report."""

import re
from collections.abc import Callable, Collection
from decimal import Decimal
from itertools import product
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from analytics.base.report import FORMER_NAMES, Format, Report, Table
from analytics.compose.run import Run
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError
from analytics.numerals import Quantity, readings
from analytics.printing import brief, column_formats, shown
from analytics.words import number, percent

PERCENT_IGNORED = Quantity(percent="points")


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Needs(StrictModel):
    """Which models will do. An empty list allows anything."""

    methods: list[str] = []
    options: dict[str, Any] = {}
    empty: list[str] = []  # options that must be left blank
    steps: list[str] = []  # that the recipe must have
    kinds: list[TargetKind] = []
    inputs: list[str] = []  # that it must have
    without: list[str] = []  # inputs that it must not have
    opened: bool = False  # its test rows must have been sealed, and then opened
    tool: str = (
        ""  # the answer is in what this tool showed for the model, rather than in its report
    )
    asked: dict[str, Any] = {}  # that tool's settings

    def met_by(self, run: Run, kind: TargetKind | None, inputs: Collection[str] = ()) -> bool:
        # A committee's or a split model's report lacks the method's own tables.
        if run.split or run.method not in (self.methods or [run.method]):
            return False
        wanted = {"committee": "single"} | self.options | dict.fromkeys(self.empty)
        options = {"committee": "single"} | run.build().model_dump(mode="json")
        return (
            (not self.kinds or kind in self.kinds)
            and all(options.get(name) == value for name, value in wanted.items())
            and set(self.steps) <= {spec.step for spec in run.source.recipe if spec.on}
            and set(self.inputs) <= set(inputs)
            and set(self.without).isdisjoint(inputs)
        )


class Answer(NamedTuple):
    """A figure or label from a report, against which typed text is marked."""

    value: float | str
    is_share: bool = False  # so that 0.25 and 25% both count
    choices: tuple[str, ...] = ()  # where the value is a label
    exact: bool = False
    tied: tuple[float | str, ...] = ()  # as right as `value`, since the report prints them alike
    printed: str = ""  # a number's digits in the report

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return self.value
        return percent(self.value) if self.is_share else number(self.value)

    def matches(self, typed: str, tolerance: float) -> bool:
        if isinstance(self.value, str):
            labels = (self.value, *self.tied)
            return typed.strip().casefold() in (str(label).casefold() for label in labels)
        # Reports show three decimals, so a difference of two figures can be out by 0.001.
        margin = 0.051 if self.exact else max(tolerance * abs(self.value), 0.0011)
        return self._distance(typed) <= margin

    def matches_printed(self, typed: str, tolerance: float = 0) -> bool:
        """Whether the text is right to the last digit that the report prints, or within `tolerance`."""
        if isinstance(self.value, str):
            return self.matches(typed, 0)
        if typed == self.printed:
            return True
        if self.printed.startswith("<"):  # a p-value, of which only a bound is printed
            return self._replace(value=0.0)._distance(typed.lstrip("< ")) <= float(self.printed[1:])
        last_digit = int(Decimal(re.sub("[,%]", "", self.printed)).as_tuple().exponent)
        half = 0.5 * 10.0**last_digit / (100 if self.printed.endswith("%") else 1)
        return self._distance(typed) <= max(1.000001 * half, tolerance * abs(self.value))

    def is_meant_rather_than(self, right: "Answer", typed: str, tolerance: float) -> bool:
        """Whether the student gave this mistaken answer, which may lie very near the right one."""
        if not self.matches(typed, tolerance):
            return False
        if not right.matches(typed, tolerance):
            return True
        if isinstance(self.value, str) or isinstance(right.value, str):
            return False
        return not right.rounds_to(typed) and self._distance(typed) < right._distance(typed)

    def _distance(self, typed: str) -> float:
        return min(error for error, _ in self._errors(typed))

    def rounds_to(self, typed: str) -> bool:
        decimals = len(found[1]) if (found := re.search(r"[.,](\d+)\D*$", typed)) else 0
        return any(error <= 0.5 * 10.0**-decimals / scale for error, scale in self._errors(typed))

    def _errors(self, typed: str) -> list[tuple[float, int]]:
        """How far off each reading of the text is, with 100 if it is read as a percentage, or 1."""
        if not (numbers := readings(typed, PERCENT_IGNORED)):
            raise InputError("Type a number, such as 0.75 or 12.")
        scales = [100] if "%" in typed else [1, 100] if self.is_share else [1]
        if "%" in typed and abs(float(self.value)) > 1 and not self.is_share:
            scales.append(1)  # the report may give a percentage as a plain number
        return [
            (abs(given / scale - float(value)), scale)
            for given, scale, value in product(numbers, scales, (self.value, *self.tied))
        ]


class ReportLookup(StrictModel):
    """Where a report has one figure or label: a headline `score`, or something in a `table`."""

    model: Needs | None = None  # where it is not the exercise's own model
    score: str | None = None
    part: str = "test"  # or "train", "validation", "cv", "baseline"
    table: str | None = None  # a title, or the start of one
    skip: list[str] = []  # rows to leave out, by label
    row: str | int | None = None  # a label, or an index from 0 (-1 is the last)
    below: dict[str, float] = {}  # keep only rows under these bounds, by column
    above: dict[str, float] = {}
    largest: str | None = None  # take the row where this column is largest
    smallest: str | None = None
    furthest: str | None = None  # from zero
    column: str | int | None = None  # without one, the answer is the row's label
    total: Literal["count", "sum"] | None = None
    minus: "ReportLookup | None" = None
    over: "ReportLookup | None" = None

    def read(self, report_for: Callable[[Needs | None], Report]) -> Answer:
        report = report_for(self.model)
        answer = self._score(report) if self.score else self._from_table(self._table(report))
        if self.minus:
            less = float(self.minus.read(report_for).value)
            first, *others = (float(value) - less for value in (answer.value, *answer.tied))
            answer = answer._replace(value=first, tied=tuple(others))
        if self.over:
            with np.errstate(divide="ignore", invalid="ignore"):
                answer = Answer(np.float64(answer.value) / float(self.over.read(report_for).value))
        if not isinstance(answer.value, str) and not np.isfinite(answer.value):
            raise InputError("This model has no such figure. Fit it with other data or settings.")
        return answer

    def read_from(self, report: Report) -> Answer:
        return self.read(lambda _: report)

    def _score(self, report: Report) -> Answer:
        for score in report.scores:
            value = score.baseline if self.part == "baseline" else score.values.get(self.part)
            if score.name == self.score and value is not None:
                is_share, is_count = score.format == "percent", score.format == "count"
                return Answer(value, is_share, exact=is_count, printed=brief(score, value))
        hint = " Hold out test rows on the Data page, and fit again." if self.part == "test" else ""
        if self.part == "cv":
            raise InputError("This model has not been cross-validated. Press Cross-validate.")
        raise InputError(f"This model has no {self.part} {self.score}.{hint}")

    def _table(self, report: Report) -> Table:
        title = self.table or ""
        tables = (block for block in report.blocks if isinstance(block, Table))
        if not (found := [table for table in tables if table.title.startswith(title)]):
            raise InputError(f"This model's report has no “{title}”. Check its settings.")
        return min(found, key=lambda table: table.title != title)

    def _from_table(self, table: Table) -> Answer:
        frame = table.frame()
        return self._worded_for({*frame.columns, *frame.index})._from_frame(frame, table)

    def _worded_for(self, labels: Collection[Any]) -> Self:
        """A lesson file may use a renamed row's or column's old name, and so may a saved report."""
        others = FORMER_NAMES | {old: new for new, old in FORMER_NAMES.items()}

        def own(name: Any) -> Any:
            return others.get(name, name) if name not in labels else name

        named = ("row", "column", "largest", "smallest", "furthest")
        changes = {key: own(getattr(self, key)) for key in named}
        changes["skip"] = list(map(own, self.skip))
        for key in ("below", "above"):
            changes[key] = {own(name): bound for name, bound in getattr(self, key).items()}
        return self.model_copy(update=changes)

    def _from_frame(self, frame: pd.DataFrame, table: Table) -> Answer:
        if isinstance(frame.index, pd.MultiIndex):
            # An outer header that never changes says nothing.
            frame = frame[~frame.index.get_level_values(-1).isin(self.skip)]
            varying = frame.index.get_level_values(0).nunique() > 1
            frame.index = [": ".join(map(str, row if varying else row[1:])) for row in frame.index]
        frame = frame.set_axis(frame.index.map(str)).drop(self.skip, errors="ignore")
        choices = tuple(dict.fromkeys(frame.index))
        try:
            answer = self._pick(frame, table, choices)
        except (KeyError, IndexError, ValueError) as error:
            raise InputError(
                f"The table “{table.title}” of this model lacks the figure needed."
            ) from error
        if answer.tied and answer.choices and {answer.value, *answer.tied} >= set(answer.choices):
            raise InputError(
                f"Every row of “{table.title}” ties, so this question has no answer here. "
                "Try other data, such as this lesson's sample."
            )
        return answer

    def _pick(self, frame: pd.DataFrame, table: Table, choices: tuple[str, ...]) -> Answer:
        for name, bound in self.below.items():
            frame = frame[frame[name].astype(float) < bound]
        for name, bound in self.above.items():
            frame = frame[frame[name].astype(float) > bound]
        if self.total == "count":
            return Answer(len(frame), exact=True)
        column = frame.columns[self.column] if isinstance(self.column, int) else self.column
        is_share = table.formats.get(column or "") == "percent"
        if self.total == "sum":
            return Answer(float(frame[column].sum()), is_share, exact=_is_counts(frame[column]))

        positions = self._positions(frame, table)
        if column is None:
            label, *others = frame.index[positions]
            return Answer(label, choices=choices, tied=tuple(others))
        value, *others = frame[column].iloc[positions]
        tied = tuple(other for other in others if pd.notna(other))
        if isinstance(value, str):
            choices = tuple(dict.fromkeys(frame[column].dropna().map(str)))
            return Answer(value, choices=choices, tied=tied)
        value = float(np.nan if value is None else value)
        printed = shown(value, _format_of(table, column))
        return Answer(value, is_share, exact=_is_counts(frame[column]), tied=tied, printed=printed)

    def _positions(self, frame: pd.DataFrame, table: Table) -> list[int]:
        """The row asked for, then any that tie with it."""
        if not (ranked := self.largest or self.smallest or self.furthest):
            row = self.row or 0
            return [list(frame.index).index(row) if isinstance(row, str) else row]
        values = frame[ranked].to_numpy(float)
        values = abs(values) if self.furthest else values
        best = int(np.nanargmax(-values if self.smallest else values))
        format = _format_of(table, ranked)
        printed = [shown(float(value), format) for value in values]
        tied = (index for index, value in enumerate(printed) if value == printed[best])
        return list(dict.fromkeys([best, *tied]))


def _format_of(table: Table, column: str) -> Format:
    return column_formats(table)[table.columns.index(column, table.headers)]


def _is_counts(column: pd.Series) -> bool:
    """Whether a column holds whole numbers, which must be given exactly."""
    return bool((column.dropna() % 1 == 0).all() and column.max() > 1)
