"""Fields made from a row's past: the earlier rows of its own group."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pydantic
from pandas.api.indexers import BaseIndexer

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import NO_RECIPE
from analytics.base.options import option
from analytics.base.report import Notice, Report
from analytics.base.step import (
    FROM_TARGET,
    INTO_TARGET,
    Learned,
    Lineage,
    Lookback,
    Recipe,
    Step,
    StepRows,
)
from analytics.base.variable import as_times, numbers_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.prepare.columns import chosen_fields, fields_option, unused_name
from analytics.prepare.counterparts.values import (
    column_code,
    expression,
    has_long_integers,
    numbers_code,
    stored_as,
)
from analytics.prepare.learned import step_report
from analytics.pycode import NoCounterpart, RawCode, Script
from analytics.words import count, listed

SUFFIXES = {"lag": "lag", "difference": "diff", "rolling_mean": "mean"}


class Lag(Step):
    """Adds an earlier value, the change since then, or a mean of earlier values, within each group."""

    key = "lag"
    title = "Lag or rolling mean"
    group = "Transform"
    example = {"fields": ["visits"], "order": "age", "by": ["region"]}

    fields: tuple[str, ...] = fields_option("The fields whose past to use.")
    measure: Literal["lag", "difference", "rolling_mean"] = option(
        "lag",
        "Make",
        "A lag is an earlier value, and a difference is the row's own value less that one. "
        "A rolling mean is of earlier values alone, never the row's own.",
    )
    periods: int = option(
        1,
        "Rows back",
        "1 is the group's previous row, however long ago that was.",
        ge=1,
        le=10_000,
        when={"measure": ["lag", "difference"]},
    )
    window: int = option(
        3,
        "Window",
        "How many earlier rows to average. A row with fewer gets the mean of those that it has.",
        ge=1,
        le=10_000,
        when={"measure": "rolling_mean"},
    )
    order: str | None = option(
        None,
        "In order of",
        "A date, or a number such as a year. Rows at the same time never see each other, and later "
        "rows see them as one row, with their mean.",
        widget="field",
        levels=("date", "continuous", "ordinal", "flag"),
        blank="choose a field",
    )
    by: tuple[str, ...] = option(
        (),
        "Within",
        "The fields that mark a group, such as a customer. A row's past is that of its own group.",
        widget="fields",
        blank="the whole table",
    )

    @pydantic.field_validator("fields", "by", mode="before")
    @classmethod
    def _one_or_several(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names or ()

    @property
    def sources(self) -> dict[str, str]:
        """The field that each new one is made from."""
        span = self.window if self.measure == "rolling_mean" else self.periods
        return {f"{name}_{SUFFIXES[self.measure]}{span}": name for name in self.fields}

    @property
    def keys(self) -> tuple[str, ...]:
        """The fields that say which rows are a row's past."""
        return (*self.by, *self.named_fields())

    def learns(self) -> bool:
        return False

    def made_from(self) -> Lineage:
        return {name: tuple(dict.fromkeys((own, *self.keys))) for name, own in self.sources.items()}

    def sources_of(self, name: str) -> tuple[str, ...]:
        """The date and the group only find the value, so they give nothing of it away."""
        return (self.sources[name],) if name in self.sources else ()

    def looks_back(self) -> Lookback | None:
        # A difference holds the row's own value too.
        sources = {} if self.measure == "difference" else self.sources
        return Lookback(sources, str(self.order), self.by)

    def learn(self, train: Dataset, seed: int) -> Learned:
        chosen_fields(train, self.fields)
        if not self.order:
            raise InputError("Choose the field that puts the rows in order (“order”).")
        chosen_fields(train, self.keys)
        if self.order in self.by:
            raise InputError(
                f"Within one value of {self.order}, no row is earlier than another. "
                "Take it out of “Within”."
            )
        made = [self._field(train, name, source) for name, source in self.sources.items()]
        answers = [
            field.name
            for field in map(train.field, self.fields)
            if field.role == "target" or field.caveat in (INTO_TARGET, FROM_TARGET)
        ]
        return PastFields(self, made, answers)

    def _field(self, train: Dataset, name: str, source: str) -> Field:
        old, is_date = train.field(source), train.column(source).dtype.kind == "M"
        new = Field(name=unused_name(train, name), level="continuous")
        if self.measure == "lag":
            new = new.but(level=old.level, value_labels=old.value_labels)
            if old.level in ("date", "text"):
                return new.but(role="none", caveat=old.caveat)
        elif is_date and self.measure == "rolling_mean":
            raise InputError(f"{source} holds dates, which have a lag or a difference but no mean.")
        elif train.column(source).dtype.kind == "O" and old.level != "continuous":
            raise InputError(
                f"{source} holds categories, which have a lag but no {self.measure.replace('_', ' ')}. "
                "Derive a field of 1 and 0 from it first."
            )
        return new

    def values(self, column: pd.Series, field: Field, past: "Periods") -> Any:
        """One new field, for every row."""
        if self.measure == "lag" and field.level != "continuous":
            codes, found = pd.factorize(column)
            earlier = past.lag(past.agreed(codes), self.periods)
            return pd.Series(found).reindex(earlier).array
        numbers = numbers_of(column, str(column.name))
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        if self.measure == "rolling_mean":
            return past.rolling_mean(past.means(numbers), self.window)
        earlier = past.lag(past.means(numbers), self.periods)
        return earlier if self.measure == "lag" else numbers - earlier

    def in_words(self) -> str:
        back = f"value {count(self.periods, 'row')} earlier"
        what = {
            "lag": f"the {back}",
            "difference": f"the change from the {back}",
            "rolling_mean": f"the mean of up to {count(self.window, 'earlier row')}",
        }[self.measure]
        within = f", within each {listed(self.by)}" if self.by else ""
        verb = "is" if len(self.sources) == 1 else "are each"
        return f"{listed(self.sources)} {verb} {what}, in order of {self.order}{within}."

    def counterpart(
        self, code: Script, learned: "PastFields", before: StepRows, after: StepRows
    ) -> None:
        rows, keys = before.data, [*self.by, str(self.order)]
        if stored_as(rows.column(keys[-1])) == "text":
            raise NoCounterpart(f"{self.order} is text, which pandas would sort by its letters")
        if not learned.needs_only(rows, after.data):
            if not before.is_sealed:
                raise NoCounterpart(
                    "A row's past is found among the rows before they were resampled"
                )
            code.differs("On the page, a row's past also takes in the sealed test rows.")
        code.comment(self.in_words())
        has_ties = rows.frame[keys].dropna().duplicated().any()
        if has_ties:
            code.comment(
                "Rows at the same time never see each other, and later rows see them as one."
            )
            code.write("keys = $keys", keys=keys)
        else:
            known = expression(".dropna(subset=$keys)", keys=keys)
            known = known if rows.frame[keys].isna().any(axis=None) else RawCode("")
            code.write("ordered = data$known.sort_values($order)", known=known, order=self.order)
        for field in learned.fields:
            self._write_field(code, field, rows, has_ties)

    def _write_field(self, code: Script, field: Field, rows: Dataset, has_ties: bool) -> None:
        source, new = self.sources[field.name], field.name
        is_number = self.measure != "lag" or field.level == "continuous"
        if has_long_integers(rows.column(source)):
            raise NoCounterpart(f"A gap would round the long numbers in {source}")

        def values(table: str) -> RawCode:
            return (
                numbers_code(code, rows, source, table) if is_number else column_code(source, table)
            )

        if has_ties:
            one = "mean()" if is_number else "first().where(periods.nunique() == 1)"
            code.write(
                "periods = $values.groupby([data[key] for key in keys])", values=values("data")
            )
            code.write(f"values = periods.{one}")
            series, by = RawCode("values"), list[Any](self.by)
        else:
            series, by = values("ordered"), [column_code(name, "ordered") for name in self.by]
        if by:
            series = expression("$series.groupby($by)", series=series, by=by if by[1:] else by[0])
        past = f"shift({self.periods})"
        if self.measure == "rolling_mean":
            past = f"shift().rolling({self.window}, min_periods=1).mean()"
            past = f"transform(\n    lambda own: own.{past}\n)" if by else past
        code.write("earlier = $series.$past", series=series, past=RawCode(past))
        if has_ties:
            code.write("earlier = data[keys].join(earlier.rename(0), on=keys)[0]")
        own = f"{values('data')} - " if self.measure == "difference" else ""
        code.write("data[$new] = $made", new=new, made=RawCode(f"{own}earlier"))


class Periods:
    """A period is the rows of one group at one time. They are numbered by group, then by time.

    pandas' shift, diff and rolling go by position, which would let tied rows see each other.
    """

    def __init__(self, groups: Ints, times: Floats, counted: Mask) -> None:
        """Rows that are not `counted` have a past, but are in no other row's."""
        is_placed = (groups >= 0) & ~np.isnan(times)
        ranks, moments = pd.factorize(times, sort=True)
        width = max(len(moments), 1)
        keys, key_of = np.unique(
            np.where(is_placed, groups * width + ranks, -1), return_inverse=True
        )
        self.counted = counted & is_placed
        is_period = np.bincount(key_of[self.counted], minlength=len(keys)) > 0
        before = is_period.cumsum() - is_period
        starts_group = np.diff(keys // width, prepend=-2) > 0
        first = np.maximum.accumulate(before * starts_group)
        self.size = int(is_period.sum())
        self.first_of_period = first[is_period]
        # A row's past is the periods from `first` up to, but not including, `own`.
        self.first, self.own = first[key_of], before[key_of]

    def means(self, values: Floats) -> Floats:
        known = self.counted & ~np.isnan(values)
        totals = np.bincount(self.own[known], values[known], self.size)
        sizes = np.bincount(self.own[known], minlength=self.size)
        return np.asarray(totals / np.where(sizes, sizes, np.nan))

    def agreed(self, codes: Ints) -> Floats:
        """Each period's category, or NaN where its rows differ."""
        values = np.where(codes < 0, np.nan, codes)
        means = self.means(values)
        return np.where(self.means(values**2) == means**2, means, np.nan)

    def lag(self, by_period: Floats, periods: int) -> Floats:
        earlier = self.own - periods
        return np.asarray(
            np.append(by_period, np.nan)[np.where(earlier >= self.first, earlier, -1)]
        )

    def rolling_mean(self, by_period: Floats, window: int) -> Floats:
        ends = np.arange(1, self.size + 1)
        windows = GivenWindows(bounds=(np.maximum(ends - window, self.first_of_period), ends))
        return self.lag(pd.Series(by_period).rolling(windows, min_periods=1).mean().to_numpy(), 1)


class GivenWindows(BaseIndexer):
    """Lets pandas roll over every group in one pass, where groupby makes a pass for each."""

    def get_window_bounds(
        self, num_values: int, min_periods: int, center: bool, closed: str, step: int
    ) -> Any:
        return self.bounds


@dataclass(frozen=True, eq=False)
class PastFields(Learned):
    """Finds the past of any rows in the whole table that they were taken from."""

    step: Lag
    fields: Sequence[Field]
    answers: Sequence[str]  # sources that hold the target, which rows to be scored may lack
    earlier: Recipe = NO_RECIPE
    # The table that it was learned on, which is also the past of any file that comes after it.
    history: pd.DataFrame | None = None

    @cached_property
    def _by_table(self) -> WeakKeyDictionary[Dataset, list[pd.Series]]:
        return WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_by_table"}

    def placed(self, earlier: Recipe, table: Dataset) -> Self:
        step = replace(self, earlier=earlier)
        rows, counted = step._inputs(table)
        step = replace(step, history=rows if counted.all() else rows[counted])
        step._by_table[table] = self._measure(rows, counted)
        return step

    def reads_indirectly(self) -> set[str]:
        return {str(self.step.order)}

    def look_up(self, rows: Dataset, table: Dataset) -> Dataset:
        return rows.assign_all(self._columns(rows, table))

    def replay(self, data: Dataset, raw: Dataset) -> Dataset:
        if not set(self.step.keys) <= data.fields.keys():
            return data
        table = raw if raw.whole is None else raw.whole
        columns = [
            # `with_past` may have added the field, for an inspection to vary.
            (
                field,
                raw.column(field.name) if field.name in raw.fields.keys() - table.fields else own,
            )
            for field, own in self._columns(raw, table)
            if self.step.sources[field.name] in (*data.fields, *self.answers)
        ]
        return data.assign_all(columns)

    def needs_only(self, rows: Dataset, made: Dataset) -> bool:
        """Whether these rows alone give the new fields that `made` has."""
        own = self._measure(rows.frame, np.ones(len(rows), np.bool_))
        for field, column in zip(self.fields, own, strict=True):
            a, b = (pd.Series(side.to_numpy(object)) for side in (column, made.column(field.name)))
            if column.dtype.kind == "f" and made.column(field.name).dtype.kind == "f":
                if not np.allclose(a.astype(float), b.astype(float), 1e-10, 0, equal_nan=True):
                    return False
            elif not (a.isna().equals(b.isna()) and a.dropna().equals(b.dropna())):
                return False
        return True

    def with_past(self, raw: Dataset) -> Dataset:
        return self.look_up(raw, raw if raw.whole is None else raw.whole)

    def _columns(self, rows: Dataset, table: Dataset) -> list[tuple[Field, Any]]:
        if table not in self._by_table:
            self._by_table[table] = self._continued(*self._inputs(table))
        places = slice(None) if rows is table else np.asarray(rows.frame.index)
        made = (column.array[places] for column in self._by_table[table])
        return list(zip(self.fields, made, strict=True))

    def _inputs(self, table: Dataset) -> tuple[pd.DataFrame, Mask]:
        """The fields that it reads as the earlier steps leave them, and the rows that those keep."""
        data, counted = table, np.ones(len(table), np.bool_)
        for step in self.earlier.steps:
            with suppress(InputError):  # rows to be scored may lack the fields that select
                counted &= step.keeps(data)
            data = step.replay(data, table)
        names = dict.fromkeys((*self.step.keys, *self.step.fields))
        rows, order = (
            data.frame[[name for name in names if name in data.fields]],
            str(self.step.order),
        )
        return rows.assign(**{order: as_times(data.column(order), order)}), counted

    def _continued(self, rows: pd.DataFrame, counted: Mask) -> list[pd.Series]:
        """For another table. Before a group's first row there, its past comes from the history."""
        both = pd.concat([rows.dropna(axis=1, how="all"), self.history], ignore_index=True)
        groups, times = self._keys(both)
        is_own = np.arange(len(both)) < len(rows)
        starts = pd.Series(np.where(is_own, times, np.nan)).groupby(groups).transform("min")
        used = is_own | (times < starts.to_numpy())
        counted = np.append(counted, np.ones(used.sum() - len(rows), np.bool_))
        return [column[: len(rows)] for column in self._measure(both[used], counted)]

    def _measure(self, rows: pd.DataFrame, counted: Mask) -> list[pd.Series]:
        past = Periods(*self._keys(rows), counted)
        columns = (rows[self.step.sources[field.name]] for field in self.fields)
        return [
            pd.Series(self.step.values(column, field, past))
            for column, field in zip(columns, self.fields, strict=True)
        ]

    def _keys(self, rows: pd.DataFrame) -> tuple[Ints, Floats]:
        """Each row's group, or -1 if it has none, and its time."""
        order, groups = str(self.step.order), np.zeros(len(rows), np.int64)
        if self.step.by:
            numbered = rows.groupby(list(self.step.by), sort=False, observed=True).ngroup()
            groups = numbered.fillna(-1).to_numpy(np.int64)
        return groups, numbers_of(as_times(rows[order], order), order)

    def describe(self) -> Report:
        assert self.history is not None
        past = Periods(*self._keys(self.history), np.ones(len(self.history), np.bool_))
        needed = 1 if self.step.measure == "rolling_mean" else self.step.periods
        texts = []
        if short := int((past.own - past.first < needed).sum()):
            texts.append(
                f"In {count(short, 'row')} of {len(self.history):,} there is too little past, so the "
                "new value is missing. Fill it in with a later step, or select the other rows."
            )
        if tied := int((np.bincount(past.own[past.counted]) - 1).clip(0).sum()):
            texts.append(
                f"In {count(tied, 'row')}, {self.step.order} repeats that of another row of the group. "
                "Such rows do not see each other, and later rows see them as one."
            )
        return step_report(self.step.in_words(), notices=[Notice(text=text) for text in texts])


STEPS = (Lag,)
