"""From a table's rows to the history of each series."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.report import Notice
from analytics.base.variable import numbers_of
from analytics.compose.forecast.aggregation import Observations, is_amount, is_crowded, repeats
from analytics.compose.forecast.long_files import each_or_total, joint_codes
from analytics.compose.forecast.options import SeriesOptions
from analytics.compose.forecast.periods import SeriesId, TimedRows
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.forecasting.history import History, Summary, by_period, input_columns
from analytics.methods.forecasting.time_axis.spacing import closed_times
from analytics.words import count, listed

MIN_COMPLETE = 0.95  # of a period's usual rows, by size, must be there
MAX_PARTIAL = 1 / 3  # where more periods than this lack rows, rows come and go by nature


class SeriesBuilder:
    """Builds the History of each series. Raises `Ambiguous` if it is unclear how rows combine."""

    def __init__(self, run: Run, method: SeriesOptions, data: Dataset) -> None:
        self.rows = rows = TimedRows(run, method, data)
        self.aggregates = {field: _choose_aggregate(rows, field) for field in rows.fields}

    def history(self, series_id: SeriesId) -> tuple[History, list[Notice]]:
        """The series within the estimation span, and notices of how it was made."""
        rows, method, axis = self.rows, self.rows.method, self.rows.axis
        own = series_id.rows(rows.groups, len(rows.data))
        positions = rows.positions[own]
        obs, notices = _observations(rows, series_id.field, own)
        weights = rows.weights
        _check_finite(obs.values, series_id.field)
        if obs.share_periods:
            y = self._aggregate(obs, self.aggregates[series_id.field], positions, notices)
        else:
            if (weights[obs.rows] != 1).any():
                text = "Each period has one row, so the size of its weight is not used."
                notices.append(Notice(text=text))
            weights = np.ones(len(weights))
            y = by_period(obs.values, obs.positions, weights[obs.rows], "mean")

        inputs = {}
        for variable in rows.inputs:
            coded = variable.encode(rows.data.column(variable.name).iloc[own])
            for column, values in input_columns(variable, coded).items():
                _check_finite(values, variable.name)
                inputs[column] = by_period(values, positions, weights[own], "mean")
        history = History(series_id.name, axis, y, inputs)
        if method.skip_closed and (history := history.without_closed()).axis != axis:
            axis = history.axis
            text = "never have a value, so they are skipped and get no forecast."
            notices.append(Notice(text=f"{closed_times(axis)} {text}"))
        start = axis.position_of(method.start) if method.start else 0
        stop = axis.position_of(method.end) + 1 if method.end else None
        return history.span(start, stop), notices

    def _aggregate(
        self, obs: Observations, aggregate: Summary, occupied: Ints, notices: list[Notice]
    ) -> Floats:
        """Combine each period's rows. `occupied` are the periods that have any, even without a value."""
        rows, method, axis = self.rows, self.rows.method, self.rows.axis
        across = f" of every {listed(rows.keys)}" * bool(rows.keys)
        text = f"Rows{across} in the same {axis.noun} were combined by their {aggregate}."
        notices.append(Notice(text=text))
        # In order of size, so that not even a sum's last digit depends on the order of the rows.
        obs = obs.take(np.argsort(obs.values))
        total = obs.total_member() if rows.keys and not method.keep_repeats else None
        if total is not None:
            name = rows.member_name(obs.rows[obs.members == total][0])
            notices.append(Notice(text=f"Left out, as the total of the others: {name}."))
            obs = obs.take(obs.members != total)
        y = by_period(obs.values, obs.positions, rows.weights[obs.rows], aggregate)
        if aggregate != "sum" and not rows.keys:
            return y

        if rows.finest and not method.keep_partial and not is_crowded(obs.cells):
            coverage = obs.coverage(axis, rows.finest)[obs.positions.min() :]
            if np.mean(coverage < MIN_COMPLETE) <= MAX_PARTIAL:
                partial = obs.positions.min() + np.flatnonzero(coverage < MIN_COMPLETE)
                partial = partial[~np.isnan(y[partial])]
                y[partial] = np.nan
                notices += self._coverage_notices(obs, partial)
                return y
            text = f"Many {axis.noun}s lack some of their rows, and use just those that they have."
            notices.append(Notice(text=text, warning=True))
        if aggregate == "sum" and not method.fill and is_crowded(obs.positions):
            # A period with no transactions sums to zero. One whose values are blank does not.
            periods = np.arange(obs.positions.min(), len(y))
            y[periods[~np.isin(periods, occupied)]] = 0
        return y

    def _coverage_notices(self, obs: Observations, partial: Ints) -> list[Notice]:
        rows, axis, notices = self.rows, self.rows.axis, []
        if len(partial):
            lacking = f"some {listed(rows.keys)} has no value" if rows.keys else "rows are missing"
            text = f"Left out, since {lacking} then: {listed(axis.labels(partial), 4)}."
            notices.append(Notice(text=text, warning=True))
        spans = obs.spans()
        short = (spans["first"] > spans["first"].min()) | (spans["last"] < spans["last"].max())
        if short.any():
            firsts = obs.rows[np.unique(obs.members, return_index=True)[1]]
            names = sorted(map(rows.member_name, firsts[short.to_numpy()]))
            text = f"Starting late or stopping early, which shifts the level: {listed(names, 4)}."
            notices.append(Notice(text=text, warning=True))
        return notices


def _observations(rows: TimedRows, field: str, own: Ints) -> tuple[Observations, list[Notice]]:
    """Those of these rows that count towards a series of the field."""
    values = numbers_of(rows.data.column(field).iloc[own], field)
    positions = rows.positions[own]
    obs = Observations(own, values, rows.stamps[own], positions, rows.members[own])
    obs = obs.take((positions >= 0) & ~np.isnan(values))
    if rows.method.keep_repeats or not obs.share_periods:
        return obs, []
    if not rows.finest and obs.are_transactions():
        return obs, []
    cells = joint_codes(obs.cells, rows.group_codes[obs.rows])
    repeated = repeats(cells, obs.values)
    if not repeated.any():
        return obs, []
    when = listed(rows.axis.labels(np.unique(obs.positions[repeated])), 4)
    text = (
        f"{count(repeated.sum(), 'repeated row')} left out, so that nothing counts twice: {when}."
    )
    remedy = Choice(label="Count repeated rows", options={"keep_repeats": True, "aggregate": "sum"})
    return obs.take(~repeated), [Notice(text=text, warning=True, choices=[remedy])]


def _choose_aggregate(rows: TimedRows, field: str) -> Summary:
    """How the rows of one period combine: as chosen, or as the data makes clear."""
    method, axis = rows.method, rows.axis
    if method.aggregate or not rows.share_periods:
        return method.aggregate or "mean"
    if rows.keys:
        raise each_or_total(rows.data, rows.keys, rows.splits, field)
    obs, _ = _observations(rows, field, np.arange(len(rows.data)))
    periods = joint_codes(obs.positions, rows.group_codes[obs.rows])
    shared = np.bincount(periods)[periods] > 1
    if not shared.any():
        return "mean"
    rolled_up = method.interval and (
        pd.Index(joint_codes(obs.stamps, rows.group_codes[obs.rows])).is_unique
    )
    if is_amount(field) and (rolled_up or (is_crowded(periods) and obs.are_transactions())):
        return "sum"
    when = listed(axis.labels(np.unique(obs.positions[shared])), 3)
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


def _check_finite(values: Floats, name: str) -> None:
    if np.isinf(values).any():
        raise InputError(f"There are infinite values in {name}. Correct them or make them missing.")
