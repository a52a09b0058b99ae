"""Plays on the Kaplan-Meier curve and exponential smoothing."""

from typing import Any

import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Text
from analytics.methods.survival.curves import kaplan_meier
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import points
from analytics.words import count, percent

MONTHS = np.array([2, 3, 4, 6, 6, 7, 9, 11, 12, 14, 17, 20])
LEFT = np.array([1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1, 0], np.bool_)


class SlideThroughTime(Play):
    month: int = slider(4, "Month", "Since each customer joined.", 0, 20)

    def show(self) -> list[Block]:
        table = kaplan_meier(MONTHS.astype(float), LEFT).loc[: self.month]
        survival, at_risk = table["Survival"].iloc[-1], int((self.month <= MONTHS).sum())
        events = int((LEFT & (self.month == MONTHS)).sum())
        step = f"is multiplied by {at_risk - events}/{at_risk}" if events else "stays level"
        people, over = np.arange(1, len(MONTHS) + 1), self.month >= MONTHS
        lifetimes = [
            Series(x=[0, min(end, self.month)], y=[person] * 2, colour=0, guide=end < self.month)
            for person, end in zip(people, MONTHS, strict=True)
        ]
        left, censored = over & LEFT, over & ~LEFT
        ends = [
            points(MONTHS[left], people[left], name="Left", colour=4, symbol="x", size=10),
            points(
                MONTHS[censored],
                people[censored],
                name="Censored",
                colour=2,
                symbol="circle-open",
                size=10,
            ),
        ]
        curve = Series(kind="step", x=[*table.index, self.month], y=[*table["Survival"], survival])
        return [
            Text(
                text=f"In month {self.month}, {events} of the {count(at_risk, 'customer')} at risk "
                f"left, so the curve {step}. It stands at {percent(survival)}."
            ),
            Chart(
                title="Twelve customers: solid while at risk",
                x_title="Month",
                x_range=(0, 20.5),
                series=[*lifetimes, *ends],
            ),
            Chart(
                title="Kaplan-Meier curve",
                x_title="Month",
                percent="y",
                x_range=(0, 20.5),
                y_range=(0, 1.03),
                series=[curve],
            ),
        ]


class SmoothAndForecast(Play):
    alpha: float = slider(
        0.9, "Level weight", "How far the level moves to each value.", 0.05, 1, 0.05
    )
    gamma: float = slider(
        0.8, "Trend weight", "How far the trend moves to each change.", 0, 1, 0.05
    )
    origin: int = slider(40, "Last month seen", "The model sees nothing later.", 20, 48)
    reveal: bool = option(False, "Reveal the future", "Show what happened next.")

    def show(self) -> list[Block]:
        random = np.random.default_rng(8)
        sales = 100 + np.cumsum(1.2 + random.normal(0, 1, 60)) + random.normal(0, 5, 60)
        past, months = pd.DataFrame({"sales": sales[: self.origin]}), np.arange(1, 61)
        weights: dict[str, Any] = {"alpha": self.alpha, "gamma": self.gamma}
        model = fit("smoothing", past, "sales", form="holt", period=1, holdout=0, **weights)
        ahead, future = model.forecast(12), slice(self.origin, self.origin + 12)
        forecast, low, high = ahead["forecast"].to_numpy(), ahead["lower"], ahead["upper"]
        layers = [
            Series(name="Seen", x=months[: self.origin], y=past["sales"]),
            Series(name="Forecast", x=months[future], y=forecast, low=low, high=high),
        ]
        text = f"The forecast for a year on is {forecast[-1]:.0f}."
        if self.reveal:
            layers.append(points(months[future], sales[future], name="What happened"))
            error = np.abs(forecast - sales[future]).mean()
            text += f" Over the year it missed by {error:.1f} on average."
        return [
            Text(text=text),
            Chart(
                title="Monthly sales",
                x_title="Month",
                x_range=(0, 61),
                y_range=(70, 230),
                series=layers,
            ),
        ]
