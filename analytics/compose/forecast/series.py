"""From a table's rows to the history of each series."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.report import Notice
from analytics.base.variable import numbers_of
from analytics.compose.forecast.aggregation import WHOLE, Readings, adds_up, is_crowded, repeats
from analytics.compose.forecast.long_files import each_or_total, joint_codes
from analytics.compose.forecast.periods import TimedRows, Wanted
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.forecasting.history import History, Summary, by_period, input_columns
from analytics.methods.forecasting.time_axis.spacing import closed_times
from analytics.words import count, listed

MOST_PARTIAL = 1 / 3  # where more periods than this lack rows, rows come and go by nature


@dataclass(frozen=True)
class Gathering:
    """Makes each series from the rows."""

    rows: TimedRows
    summaries: dict[str, Summary]  # by field

    @classmethod
    def of(cls, rows: TimedRows) -> Self:
        """Raises `Ambiguous` where the data does not say how rows combine."""
        return cls(rows, {field: _summary(rows, field) for field in rows.fields})

    def history(self, wanted: Wanted) -> tuple[History, list[Notice]]:
        """The series within the estimation span, and notices of how it was made."""
        rows, method, axis = self.rows, self.rows.method, self.rows.time.axis
        own = (
            np.arange(len(rows.data))
            if wanted.group is None
            else rows.groups.get(wanted.group, np.arange(0))
        )
        readings, notices = _readings(rows, wanted.field, own)
        weights = rows.weights
        if np.isinf(readings.values).any():
            raise _infinite(wanted.field)
        if len(readings.shared_periods):
            y = self._combined(
                readings, self.summaries[wanted.field], rows.time.places[own], notices
            )
        else:
            if (weights[readings.rows] != 1).any():
                text = "Each period has one row, so the size of its weight is not used."
                notices.append(Notice(text=text))
            weights = np.ones(len(weights))
            y = by_period(readings.values, readings.places, weights[readings.rows], "mean")

        inputs = {}
        for variable in rows.variables:
            coded = variable.encode(rows.data.column(variable.name).iloc[own])
            for column, values in input_columns(variable, coded).items():
                if np.isinf(values).any():
                    raise _infinite(variable.name)
                inputs[column] = by_period(values, rows.time.places[own], weights[own], "mean")
        history = History(wanted.name, axis, y, inputs)
        if method.skip_closed and (history := history.without_closed()).axis != axis:
            axis = history.axis
            text = (
                f"{closed_times(axis)} never have a value, so they are skipped and get no forecast."
            )
            notices.append(Notice(text=text))
        start = axis.place(method.start) if method.start else 0
        stop = axis.place(method.end) + 1 if method.end else None
        return history.span(start, stop), notices

    def _combined(
        self, readings: Readings, summary: Summary, occupied: Ints, notices: list[Notice]
    ) -> Floats:
        """`occupied` are the periods that have a row, with or without a value."""
        rows, method, (axis, _, _, finest) = self.rows, self.rows.method, self.rows.time
        across = f" of every {listed(rows.keys)}" * bool(rows.keys)
        notices.append(
            Notice(text=f"Rows{across} in the same {axis.noun} were combined by their {summary}.")
        )
        # In order of size, so that not even a sum's last digit depends on the order of the rows.
        readings = readings.take(np.argsort(readings.values))
        total = readings.total_member() if rows.keys and not method.keep_repeats else None
        if total is not None:
            name = rows.member_name(readings.rows[readings.members == total][0])
            notices.append(Notice(text=f"Left out, as the total of the others: {name}."))
            readings = readings.take(readings.members != total)
        y = by_period(readings.values, readings.places, rows.weights[readings.rows], summary)
        if summary != "sum" and not rows.keys:
            return y

        if finest and not method.keep_partial and not is_crowded(readings.cells):
            coverage = readings.coverage(axis, finest)[readings.places.min() :]
            if np.mean(coverage < WHOLE) <= MOST_PARTIAL:
                partial = readings.places.min() + np.flatnonzero(coverage < WHOLE)
                partial = partial[~np.isnan(y[partial])]
                y[partial] = np.nan
                notices += self._of_coverage(readings, partial)
                return y
            text = f"Many {axis.noun}s lack some of their rows, and use just those that they have."
            notices.append(Notice(text=text, warning=True))
        if summary == "sum" and not method.fill and is_crowded(readings.places):
            # A period with no transactions sums to zero. One whose values are blank does not.
            periods = np.arange(readings.places.min(), len(y))
            y[periods[~np.isin(periods, occupied)]] = 0
        return y

    def _of_coverage(self, readings: Readings, partial: Ints) -> list[Notice]:
        rows, axis, notices = self.rows, self.rows.time.axis, []
        if len(partial):
            lacking = f"some {listed(rows.keys)} has no value" if rows.keys else "rows are missing"
            text = f"Left out, since {lacking} then: {listed(axis.labels(partial), 4)}."
            notices.append(Notice(text=text, warning=True))
        spans = readings.spans()
        short = spans.index[
            (spans["first"] > spans["first"].min()) | (spans["last"] < spans["last"].max())
        ]
        if len(short):
            firsts = readings.rows[np.unique(readings.members, return_index=True)[1]]
            names = sorted(map(rows.member_name, firsts[spans.index.isin(short)]))
            text = f"Starting late or stopping early, which shifts the level: {listed(names, 4)}."
            notices.append(Notice(text=text, warning=True))
        return notices


def _readings(rows: TimedRows, field: str, own: Ints) -> tuple[Readings, list[Notice]]:
    """Those of these rows that count towards a series of the field."""
    method, finest = rows.method, rows.time.finest
    values = numbers_of(rows.data.column(field).iloc[own], field)
    places = rows.time.places[own]
    readings = Readings(own, values, rows.moments[own], places, rows.members[own])
    readings = readings.take((places >= 0) & ~np.isnan(values))
    if not len(readings.shared_periods):
        return readings, []
    if method.keep_repeats or (not finest and readings.are_transactions()):
        return readings, []
    cells = joint_codes(readings.cells, rows.group_codes[readings.rows])
    again = repeats(cells, readings.values)
    if not again.any():
        return readings, []
    when = listed(rows.time.axis.labels(np.unique(readings.places[again])), 4)
    text = f"{count(again.sum(), 'repeated row')} left out, so that nothing counts twice: {when}."
    remedy = Choice(label="Count repeated rows", options={"keep_repeats": True, "aggregate": "sum"})
    return readings.take(~again), [Notice(text=text, warning=True, choices=[remedy])]


def _summary(rows: TimedRows, field: str) -> Summary:
    """How the rows of one period combine: as chosen, or as the data makes clear."""
    method, axis = rows.method, rows.time.axis
    if method.aggregate or not rows.share_periods:
        return method.aggregate or "mean"
    if rows.keys:
        raise each_or_total(rows.data, rows.keys, rows.splits, field)
    readings, _ = _readings(rows, field, np.arange(len(rows.data)))
    periods = joint_codes(readings.places, rows.group_codes[readings.rows])
    shared = np.bincount(periods)[periods] > 1
    if not shared.any():
        return "mean"
    rolled_up = method.interval and (
        pd.Index(joint_codes(readings.moments, rows.group_codes[readings.rows])).is_unique
    )
    if adds_up(field) and (rolled_up or (is_crowded(periods) and readings.are_transactions())):
        return "sum"
    when = listed(axis.labels(np.unique(readings.places[shared])), 3)
    in_order = Choice(label="Each row is a period, in order", options={"row_order": "oldest_first"})
    raise Ambiguous(
        f"{field} has several values in the same {axis.noun} ({when}), and a forecast needs one. "
        "Add them up if they are parts of a whole, such as sales (aggregate='sum'). Average them "
        "if each is a measurement, such as a temperature (aggregate='mean').",
        [
            Choice(label="Add them up", options={"aggregate": "sum"}),
            Choice(label="Average them", options={"aggregate": "mean"}),
            *[in_order] * (axis.interval == "year" and not method.date),
        ],
    )


def _infinite(name: str) -> InputError:
    return InputError(f"There are infinite values in {name}. Correct them or make them missing.")
