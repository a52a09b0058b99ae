"""Summarise: one row for each group, from the rows up to an as-of date."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from analytics.arrays import Mask
from analytics.base.options import option
from analytics.base.step import TOO_LATE
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.prepare.counterparts.statistics import (
    weights_code,
)
from analytics.pycode import NoCounterpart, RawCode, Script
from analytics.reading.matching import as_dates
from analytics.tables.as_of import DAY, IsoDate, day_of, end_of, latest_date, only_date
from analytics.tables.customer_history import next_days_target, rfm_fields
from analytics.tables.keys import alike_as_one, group_codes
from analytics.tables.measures import Measure, RowGroups, measured_field
from analytics.tables.operation import (
    Column,
    Names,
    TableOperation,
    Tabular,
    as_key,
    check_result,
    table_of,
)
from analytics.tables.summary_code import (
    AS_TEXT,
    measure_code,
    write_one_spelling,
    write_orders,
    write_rfm,
)
from analytics.words import count, listed


def _by_field(given: Any) -> Any:
    """Measures by field, from a mapping or from a form's list such as ["sum of paid"]."""
    if isinstance(given, Mapping):
        return {str(name): [own] if isinstance(own, str) else own for name, own in given.items()}
    if not isinstance(given, list | tuple):
        return given or {}
    measures: dict[str, list[str]] = {}
    for text in given:
        measure, _, name = str(text).partition(" of ")
        measures.setdefault(name, []).append(measure)
    return measures


class Summarise(TableOperation):
    """Makes one row of each group of rows, such as each customer's orders."""

    key = "summarise"
    title = "Summarise"

    by: Names = option(
        (), "A row for each", "The fields that define a group.", widget="fields", blank="choose"
    )
    measures: Annotated[dict[str, tuple[Measure, ...]], BeforeValidator(_by_field)] = option(
        {},
        "Measures",
        "What to work out within each group. The sum of paid is called paid_sum. First and last "
        "go by the date field if there is one, and otherwise by the order of the rows.",
        widget="measures",
        blank="none",
    )
    count: bool = option(
        False, "Count the rows", "Add the field count. It is added anyway if nothing else is."
    )
    date: str | None = option(
        None,
        "Date field",
        "When each row happened.",
        widget="field",
        levels=("date",),
        blank="automatic",
    )
    as_of: IsoDate = option(
        None,
        "As-of date",
        "Rows after this day, such as 2024-12-31, take no part in the measures. With a target, "
        "empty means the latest day that leaves it enough days.",
    )
    rfm: bool = option(
        False,
        "Recency, frequency, monetary",
        "Add the days since each group's last row, its number of rows and its total amount, "
        "each with a score from 1 to 5.",
    )
    amount: str | None = option(
        None,
        "Amount field",
        "Its sum is the monetary value.",
        widget="field",
        levels=("continuous",),
        when={"rfm": True},
        blank="none",
    )
    next_days: int | None = option(
        None,
        "Target from the next (days)",
        "Add a target that says whether the group has any row in this many days after the "
        "as-of date.",
        ge=1,
        le=36_500,
        blank="no target",
    )
    outcome: Literal["churn", "active"] = option(
        "churn",
        "The target is",
        "churn is yes if nothing happens in those days, and active is yes if anything does.",
        labels={"churn": "churn", "active": "active"},
    )
    exact_keys: bool = option(
        False,
        "Keep 007 and 7 apart",
        "Otherwise values that differ only in leading zeros or padding are one group, as in a join.",
        expert=True,
    )

    def resolved(self, *tables: Dataset) -> Self:
        [data] = tables
        if not self.by:
            raise InputError("Choose the field that defines the groups (by).")
        if self.amount and not self.rfm:
            raise InputError("An amount is for the monetary value. Set rfm=True too.")
        if not (self.as_of or self.rfm or self.next_days):
            return self
        dated = self.but(date=self.date or only_date(data))
        if self.as_of:
            return dated
        return dated.but(as_of=day_of(dated.span(data)[1] - (self.next_days or 0) * DAY))

    def span(self, data: Dataset) -> tuple[pd.Timestamp, pd.Timestamp]:
        """The days of the first and the last row."""
        if (dates := as_dates(data, str(self.date))).isna().all():
            raise InputError(f"{self.date} has no dates.")
        return dates.min().normalize(), dates.max().normalize()

    def apply(self, *tables: Dataset) -> Dataset:
        return self.resolved(*tables)._summary(*tables)

    def name_for(self, names: Sequence[str]) -> str:
        return f"{names[0]} by {listed(self.by)}"

    def in_words(self) -> str:
        parts = [f"{own} of {name}" for name, wanted in self.measures.items() for own in wanted]
        parts += ["the count of rows"] * self.count
        parts += ["RFM"] * self.rfm
        parts += [f"{self.outcome} in the next {self.next_days} days"] * bool(self.next_days)
        when = f", as of {self.as_of}" if self.as_of else ""
        return f"Summarised by {listed(self.by)}{when}: {listed(parts) or 'the count of rows'}."

    def counterpart(
        self, code: Script, tables: Sequence[Dataset], others: Sequence[RawCode], made: Dataset
    ) -> None:
        has_orders = self.write_summary(code, tables[0], list(made.fields))
        code.write("data = summary.reset_index()")
        if has_orders:
            code.write(AS_TEXT)

    def write_summary(self, code: Script, data: Dataset, names: Sequence[str]) -> bool:
        """Define `summary`, with the keys as its index, and say if it may hold ordered categories.

        `names` are those of the result's fields.
        """
        by, pending = list(self.by), iter(names[len(self.by) :])
        for name in [] if self.exact_keys else by:
            if name in self.measures and alike_as_one(column := data.column(name)) is not column:
                raise NoCounterpart(
                    f"{name} is measured as it is spelt, but grouped as 007 is with 7"
                )
            write_one_spelling(code, data, name)
        ranked = (
            name for name, own in self.measures.items() if {"min", "max", "commonest"} & {*own}
        )
        has_orders = write_orders(code, data, [*by, *ranked])
        weights = weights_code(data, "data")
        self._write_rows(code, data, weights)
        code.write("keys = [data[name] for name in $by]\ngroups = data.groupby(keys)", by=by)
        code.write("summary = pd.DataFrame(index=groups.size().index)")
        sizes = RawCode("groups.size()" if weights is None else f"{weights}.groupby(keys).sum()")
        if self.count or not (self.measures or self.rfm):
            code.write("summary[$name] = $sizes", name=next(pending), sizes=sizes)
        if self.date and any({"first", "last"} & {*own} for own in self.measures.values()):
            code.write(
                """
                dated = data.dropna(subset=$date).sort_values($date, kind="stable")
                in_order = dated.groupby([dated[name] for name in $by])
                """,
                date=self.date,
                by=by,
            )
        for name, wanted in self.measures.items():
            for own in dict.fromkeys(wanted):
                groups = "in_order" if self.date and own in ("first", "last") else "groups"
                measure = measure_code(code, own, name, data, groups)
                code.write("summary[$name] = $measure", name=next(pending), measure=measure)
        if self.rfm:
            totals = [sizes]
            if self.amount:
                totals.append(
                    RawCode(f"{measure_code(code, 'sum', self.amount, data, 'groups')}.fillna(0)")
                )
            made = list(islice(pending, 2 * len(totals) + 3))
            write_rfm(code, str(self.as_of), str(self.date), totals, made)
        if outcome := next(pending, None):
            code.write(
                """
                soon = later[later[$date] < end + pd.Timedelta(days=$days)]
                is_active = summary.index.isin(soon.set_index($by).index)
                summary[$name] = np.where(is_active, $active, $idle)
                """,
                date=self.date,
                days=self.next_days,
                by=by,
                name=outcome,
                active="yes" if self.outcome == "active" else "no",
                idle="no" if self.outcome == "active" else "yes",
            )
        return has_orders

    def _write_rows(self, code: Script, data: Dataset, weights: RawCode | None) -> None:
        """Leave in `data` the rows that are summarised, and in `later` those after the as-of date."""
        if weights is not None:
            code.write("data = data[$weights > 0]", weights=weights)
        if not self.date:
            return
        if (dates := data.column(self.date)).dtype.kind != "M" or (
            dates.dt.tz and self.date in self.by
        ):
            raise NoCounterpart(f"{self.date} is not stored as plain dates")
        if dates.dt.tz:
            code.write("data[$date] = data[$date].dt.tz_localize(None)", date=self.date)
        if self.as_of:
            code.write("end = $end  # the first moment that is too late", end=end_of(self.as_of))
            if self.next_days:
                code.write("later = data[data[$date] >= end]", date=self.date)
            code.write("data = data[data[$date] < end]", date=self.date)

    def _summary(self, data: Dataset) -> Dataset:
        notes: list[str] = []
        keys = [data.column(name) for name in self.by]
        for index, key in enumerate([] if self.exact_keys else keys):
            keys[index] = alike_as_one(key)
            if keys[index] is not key:
                notes.append(
                    f"In {self.by[index]}, values such as 007 and 7 are taken as the same."
                )
        used = _without(np.ones(len(data), np.bool_), data, self.by, notes)
        weights = weights_of(data) if data.with_role("weight") else None
        if weights is not None:
            used &= weights > 0
            notes.append(f"Each row counts as often as {data.with_role('weight')[0]} says.")
        dates = as_dates(data, self.date) if self.date else None
        later = np.zeros(len(data), np.bool_)
        if dates is not None and self.as_of:
            used = _without(used, data, [str(self.date)], notes)
            later = used & (dates >= end_of(self.as_of)).to_numpy()
            notes.append(f"As of {self.as_of}: {count(later.sum(), 'later row')} left out.")
            if pd.Timestamp(self.as_of) > dates.max() + 31 * DAY:
                notes.append(f"The rows end long before that, on {day_of(dates.max())}.")

        # A group with no row up to the as-of date did not exist then.
        rows = np.flatnonzero(used & ~later)
        if not len(rows):
            raise InputError(" ".join([*notes, "That leaves no rows to summarise."]))
        if dates is not None and any({"first", "last"} & {*own} for own in self.measures.values()):
            rows = rows[np.argsort(dates.to_numpy()[rows], kind="stable")]
        every_code, first_rows = group_codes(keys, rows)
        groups = RowGroups(
            every_code[rows], len(first_rows), None if weights is None else weights[rows]
        )
        check_result(groups.count, len(keys) + sum(map(len, self.measures.values())))

        n, is_unique = groups.count, len(keys) == 1
        columns = [
            (as_key(_plain(data.field(name)), n, is_unique=is_unique), key.take(first_rows))
            for name, key in zip(self.by, keys, strict=True)
        ]
        until = self.as_of[:10] if self.as_of else latest_date(data)
        for field, values in self._measured(data, rows, groups, dates):
            field = field.but(until=max(field.until, until))
            if self.next_days and field.until > until:
                field = field.but(role="none", caveat=TOO_LATE)
            columns.append((field, values))
        if dates is not None and self.next_days:
            codes = np.where(later, every_code, -1)
            columns += next_days_target(
                self.outcome, str(self.as_of), self.next_days, dates, codes, groups.count, notes
            )
        return table_of(columns, notes)

    def _measured(
        self, data: Dataset, rows: Any, groups: RowGroups, dates: pd.Series | None
    ) -> Iterator[Column]:
        is_whole = len(rows) == len(data) and bool((np.diff(rows) > 0).all())

        def measure(own: Measure, name: str) -> pd.Series:
            field, column = data.field(name), data.column(name)
            if dates is not None and name == self.date:
                field, column = field.but(level="date"), dates
            elif dates is not None and own in ("first", "last"):
                column = column.where(dates.notna())
            return groups.measure(own, field, column if is_whole else column.take(rows))

        if self.count or not (self.measures or self.rfm):
            yield Field(name="count", level="continuous"), groups.sizes()
        for name, wanted in self.measures.items():
            field = data.field(name)
            if name == self.date:
                field = field.but(level="date")
            elif data.column(name).dtype.kind == "M":  # such as the day of a later return
                field = field.but(until=day_of(as_dates(data, name).take(rows).max()))
            for own in dict.fromkeys(wanted):
                yield measured_field(field, own), measure(own, name)
        if self.rfm:
            last = measure("max", str(self.date)).dt.normalize()
            recency = (pd.Timestamp(str(self.as_of)).normalize() - last).dt.days
            monetary = measure("sum", self.amount).fillna(0) if self.amount else None
            yield from rfm_fields(recency, pd.Series(groups.sizes()), monetary)


def summarise(
    data: Tabular,
    by: str | Sequence[str],
    measures: Mapping[str, str | Sequence[str]] | None = None,
    date: str | None = None,
    as_of: Any = None,
    **options: Any,
) -> Dataset:
    """A row for each value of `by`. `measures={"paid": ["sum"]}` gives the field `paid_sum`.

    Parameters
    ----------
    data
        A Dataset or a DataFrame.
    by
        The field or fields that make the groups.
    measures
        By field, any of "count", "distinct", "sum", "mean", "median", "sd", "min", "max",
        "first", "last" and "commonest".
    date
        The field that says when each row happened.
    as_of
        A day. Rows whose `date` is after it are left out.
    **options
        Those of `Summarise`, which docs/tables.md describes.

    Examples
    --------
    >>> orders = pd.DataFrame({"customer": ["Ann", "Ann", "Bo"], "paid": [5, 7, 4]})
    >>> summarise(orders, "customer", {"paid": ["sum"]}).frame["paid_sum"].tolist()
    [12, 4]
    """
    given = {"by": by, "measures": measures, "date": date, "as_of": as_of}
    return Summarise.parse(given | options).apply(as_dataset(data))


def _plain(field: Field) -> Field:
    return field if field.role in ("input", "none") else field.but(role="input")


def _without(used: Mask, data: Dataset, names: Sequence[str], notes: list[str]) -> Mask:
    """`used`, less the rows in which one of these fields is missing."""
    for name in names:
        if (missing := used & data.column(name).isna().to_numpy()).any():
            notes.append(f"{count(missing.sum(), 'row')} with no {name} left out.")
            used = used & ~missing
    return used
