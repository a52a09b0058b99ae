"""Who is most likely to have the event next, and how many will."""

from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.method import Probe
from analytics.base.options import option
from analytics.base.report import Block, Chart, Notice, Series, Table, Text
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.inference import IDENTIFIER
from analytics.methods.survival.model import MAX_PERIODS, SurvivalModel
from analytics.methods.survival.options import TIME_LEVELS
from analytics.words import count, number, percent

MAX_LISTED = 5_000


class AtRisk(Probe):
    """Each row's chance of the event in the time ahead, riskiest first."""

    title = "Predictions: who is most at risk?"
    tab = "Who is most at risk?"
    any_field = True

    who: Literal["current", "all"] = option(
        "current",
        "Rows",
        "Current rows are those that have not had the event.",
        labels={"current": "Current only"},
    )
    start: Literal["now", "zero"] = option(
        "now",
        "Starting from",
        "From now, the chance is for a row that has already lasted as long as it has.",
        labels={"now": "Survival so far", "zero": "Time zero, as if new"},
    )
    interval: float = option(
        1,
        "Interval",
        "The length of a period, in the time field's units.",
        gt=0,
        le=1e15,
    )
    periods: int = option(5, "Periods", "How many intervals to look ahead.", ge=1, le=MAX_PERIODS)
    at: str | None = option(
        None,
        "Or at a time field",
        "A field that says how far ahead to look for each row, in place of the intervals.",
        widget="field",
        levels=TIME_LEVELS,
        blank="regular intervals",
    )
    cutoff: float = option(
        0.5, "Cut-off", "The event is predicted when its chance is above this.", ge=0, le=1
    )

    def answer(self, model: SurvivalModel, data: Dataset) -> list[Block]:
        rows, chances = self._chances(model, data)
        weights, last = weights_of(rows), chances[:, -1]
        known, predicted = ~np.isnan(last), last > self.cutoff
        ahead = number(self.interval * self.periods)
        span = f"their own {self.at}" if self.at else f"{ahead} ({model.time})"
        reading = (
            f"Of {count(weights[known].sum(), 'row')} with a prediction, {weights[predicted].sum():,.0f} "
            f"pass the cut-off for the event within {span}, and adding up the chances "
            f"gives {number(float(weights[known] @ last[known]))} expected events."
        )
        if (self.who, self.start, self.at) == ("all", "zero", model.method.time) and known.any():
            actual = model.had_event(rows)[known]
            right = np.average(predicted[known] == actual, weights=weights[known])
            share = np.average(actual, weights=weights[known])
            reading += (
                f" That matches what happened for {percent(right)} of them, training rows included; "
                f"always giving the commoner outcome would match {percent(max(share, 1 - share))}."
            )
        blocks: list[Block] = [Text(text=reading)]
        if not known.all():
            text = (
                f"No prediction for {count(weights[~known].sum(), 'row')}: the time is missing, or "
                f"lies beyond {model.time} {number(model.max_times.max())}, the longest seen in training. "
                "The baseline curve comes from the data alone, so it stops there."
            )
            text += " Each stratum has its own limit." * bool(model.method.strata)
            blocks.append(Notice(text=text))
        if self.who == "current" and model.method.entry and not model.method.subject:
            text = (
                "Each row is taken for a different subject. If one has several rows, set "
                "“Subject” and fit again, so that only its last row is current."
            )
            blocks.append(Notice(text=text))
        if not self.at:
            blocks += self._by_period(model, chances, weights)
        table = self._table(model, rows, chances)
        note = f"The first {MAX_LISTED:,}. “Download ranked list” gives them all."
        note *= len(table) > MAX_LISTED
        formats = {name: "percent" for name in table if name.startswith("Chance")}
        ranked = Table.of("Ranked by risk", table.head(MAX_LISTED), formats=formats, note=note)
        return [*blocks, ranked]

    def ranked(self, model: SurvivalModel, data: Dataset) -> pd.DataFrame:
        return self._table(model, *self._chances(model, data))

    def _chances(self, model: SurvivalModel, data: Dataset) -> tuple[Dataset, Floats]:
        raw = data.take(model.known_rows())
        rows = model.recipe.transform(raw)
        if self.who == "current":
            current = ~model.had_event(rows)
            if subject := model.method.subject:
                times = pd.Series(model.lifetimes(rows).time)
                last = times.groupby(rows.column(subject).to_numpy()).transform("max")
                current &= ~(times < last).to_numpy()
            raw, rows = raw.take(current), rows.take(current)
        past = model.method.time if self.start == "now" else None
        ahead, periods = (self.at, 1) if self.at else (self.interval, self.periods)
        return rows, model.event_chances(raw, ahead, past, periods)

    def _table(self, model: SurvivalModel, rows: Dataset, chances: Floats) -> pd.DataFrame:
        names = [name for name, field in rows.fields.items() if field.caveat == IDENTIFIER][:1]
        table = rows.frame[[model.method.subject] if model.method.subject else names].astype(str)
        table[model.time] = model.lifetimes(rows).time
        table.insert(0, "Row" if "Row" not in table else "Row in file", rows.frame.index + 1)
        for period, chance in enumerate(chances.T, 1):
            table[f"Chance by {self.at or number(self.interval * period, 8)}"] = chance
        last = chances[:, -1]
        table["Predicted"] = np.select([last > self.cutoff, last >= 0], ["event", "no event"], "")
        return table.iloc[np.argsort(-last, kind="stable")].reset_index(drop=True)

    def _by_period(self, model: SurvivalModel, chances: Floats, weights: Floats) -> list[Block]:
        ends = pd.Index(self.interval * np.arange(1, self.periods + 1), name="Time ahead")
        expected = weights @ np.nan_to_num(np.diff(chances, prepend=0))
        columns = {
            "Rows in range": weights @ ~np.isnan(chances),
            "Expected events": expected,
            "Past the cut-off": weights @ (chances > self.cutoff),
        }
        bars = [Series(kind="bars", x=[number(end, 8) for end in ends], y=expected)]
        note = "Each period counts the rows whose time is still within the observed range."
        title, x_title = "Expected events in each period", f"{model.time} ahead"
        chart = Chart(title=title, x_title=x_title, series=bars)
        return [chart, Table.of("By period", pd.DataFrame(columns, ends), note=note)]
