import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Text
from analytics.methods.survival.curves import kaplan_meier
from analytics.teaching.playing import Play, slider
from analytics.words import count, percent

MONTHS = np.array([2, 3, 4, 6, 6, 7, 9, 11, 12, 14, 17, 20])
LEFT = np.array([1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1, 0], np.bool_)


class SlideThroughTime(Play):
    month: int = slider(4, "Month", "Since each customer joined.", 0, 20)

    def show(self) -> list[Block]:
        table = kaplan_meier(MONTHS.astype(float), LEFT).loc[: self.month]
        survival, at_risk = table["Survival"].iloc[-1], int((self.month <= MONTHS).sum())
        events = int((LEFT & (self.month == MONTHS)).sum())
        step = (
            f"so the curve is multiplied by {at_risk - events}/{at_risk}"
            if events
            else "so the curve stays level"
        )
        people, over = np.arange(1, len(MONTHS) + 1), self.month >= MONTHS
        lives = [
            Series(x=[0, min(end, self.month)], y=[person] * 2, colour=0, guide=end < self.month)
            for person, end in zip(people, MONTHS, strict=True)
        ]
        ends = [
            Series(
                kind="points",
                name=name,
                x=MONTHS[rows],
                y=people[rows],
                colour=colour,
                symbol=symbol,
                size=10,
            )
            for name, rows, colour, symbol in (
                ("Left", over & LEFT, 4, "x"),
                ("Censored", over & ~LEFT, 2, "circle-open"),
            )
        ]
        curve = Series(kind="step", x=[*table.index, self.month], y=[*table["Survival"], survival])
        return [
            Text(
                text=f"In month {self.month}, {events} of the {count(at_risk, 'customer')} at risk "
                f"left, {step}. It stands at {percent(survival)}."
            ),
            Chart(
                title="Twelve customers: solid while at risk",
                x_title="Month",
                x_range=(0, 20.5),
                series=[*lives, *ends],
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
        model = fit(
            "smoothing",
            past,
            "sales",
            form="holt",
            alpha=self.alpha,
            gamma=self.gamma,
            period=1,
            holdout=0,
        )
        ahead, future = model.forecast(12), slice(self.origin, self.origin + 12)
        layers = [
            Series(name="Seen", x=months[: self.origin], y=past["sales"]),
            Series(
                name="Forecast",
                x=months[future],
                y=ahead["forecast"],
                low=ahead["lower"],
                high=ahead["upper"],
            ),
        ]
        text = f"The forecast for a year on is {ahead['forecast'].iloc[-1]:.0f}."
        if self.reveal:
            layers.append(
                Series(kind="points", name="What happened", x=months[future], y=sales[future])
            )
            text += (
                f" Over the year it missed by "
                f"{np.abs(ahead['forecast'].to_numpy() - sales[future]).mean():.1f} on average."
            )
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
