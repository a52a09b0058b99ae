"""Plays on Shapley values, proxies, conflicting ideas of fairness, and gaps made by chance."""

from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import betainc, expit

from analytics import fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.evaluate.charts import Line
from analytics.evaluate.groups.means import GroupedRows
from analytics.evaluate.groups.measures import measure_groups
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import bars, scored
from analytics.words import number, percent

BASE_RENT, EXTRAS = 600, {"Large": 200, "Central": 100, "Garden": 50}
GROUPS = 8


class ShareTheCredit(Play):
    together: int = slider(60, "Extra for both", "For being both large and central.", -100, 200, 10)

    def rent(self, features: tuple[str, ...]) -> int:
        both = {"Large", "Central"} <= set(features)
        return BASE_RENT + sum(map(EXTRAS.__getitem__, features)) + self.together * both

    def show(self) -> list[Block]:
        added = {
            ", ".join(order): {
                name: self.rent(order[: place + 1]) - self.rent(order[:place])
                for place, name in enumerate(order)
            }
            for order in permutations(EXTRAS)
        }
        table = pd.DataFrame.from_dict(added, "index").rename_axis("Order")
        table.loc["Average"] = shapley = table.mean()
        parts = " + ".join(f"{number(value)} ({name.lower()})" for name, value in shapley.items())
        return [
            Text(
                text=f"{BASE_RENT} (the base) + {parts} = {self.rent(tuple(EXTRAS)):,}, the rent."
            ),
            Table.of("What each feature adds, in every order", table),
            Chart(title="Shapley values", horizontal=True, series=[bars(shapley, shapley.index)]),
        ]


class HideTheGroup(Play):
    apart: int = slider(
        95, "Living apart (%)", "Who live in their group's usual district. 50 is mixed.", 50, 100
    )
    sees_group: bool = option(False, "Show the model the group", "As well as district and income.")

    def show(self) -> list[Block]:
        random, n = np.random.default_rng(2), 4_000
        is_b, income = np.arange(n) % 2, random.normal(size=n)
        district = np.where(random.random(n) < self.apart / 100, is_b, 1 - is_b)
        defaults = 1 * (random.random(n) < expit(1.4 * is_b - 1.5 * income - 1))
        frame = pd.DataFrame({"b": is_b, "district": district, "income": income, "y": defaults})

        def refused(*inputs: str) -> pd.Series:
            predicted = fit("logistic", frame, "y", list(inputs)).predict(frame)["prediction"]
            return predicted.astype(float).groupby(is_b).mean()

        shown = refused("income", "district", *["b"] * self.sees_group)
        models = {
            "With the group": refused("income", "b"),
            "This model": shown,
            "Income alone": refused("income"),
        }
        rates = pd.DataFrame(models).set_axis(["Group A", "Group B"])
        a, b = shown
        return [
            Text(
                text=f"This model refuses {percent(a)} of group A and {percent(b)} of group B. With "
                f"the group as an input, the gap is {100 * np.ptp(rates['With the group']):.0f} points."
            ),
            Chart(
                title="Refused a loan",
                percent="y",
                y_range=(0, 0.8),
                wide=True,
                series=[bars(own.index, own, name=str(name)) for name, own in rates.iterrows()],
            ),
        ]


class TwoCutoffs(Play):
    cutoff_a: float = slider(0.5, "Cut-off for A", "30% of group A default.", 0.1, 0.9, 0.01)
    cutoff_b: float = slider(0.5, "Cut-off for B", "How many default is set below.", 0.1, 0.9, 0.01)
    rate_b: int = slider(50, "Defaults in B (%)", "At 30 the two groups are alike.", 10, 70, 5)

    def show(self) -> list[Block]:
        rates = pd.DataFrame(
            {"A": _rates(0.3, self.cutoff_a), "B": _rates(self.rate_b / 100, self.cutoff_b)}
        )
        gaps = 100 * (rates.B - rates.A).abs()
        said = ", ".join(f"{gap:.0f} in {str(name).lower()}" for name, gap in gaps.items())
        layers = [bars(rates.index, rates[name], name=f"Group {name}") for name in rates]
        return [
            Text(text=f"The probabilities are right in both groups. The gaps, in points: {said}."),
            Chart(title="Rates by group", percent="y", y_range=(0, 1), wide=True, series=layers),
        ]


def _rates(actual: float, cutoff: float) -> dict[str, float]:
    """For a group whose true probabilities follow a beta distribution with the mean `actual`."""
    a, b = 4 * actual, 4 * (1 - actual)
    selected, found, alarms = 1 - betainc([a, a + 1, a], [b, b, b + 1], cutoff)
    return {
        "Selection rate": selected,
        "True positive rate": found,
        "False positive rate": alarms,
        "Precision": found * actual / selected,
    }


class GapsByChance(Play):
    people: int = slider(25, "People in each group", "All are treated alike.", 10, 1_000, 5)
    draw: int = slider(1, "Draw", "Other people, with the same coin.", 1, 20)

    def show(self) -> list[Block]:
        random, n = np.random.default_rng(self.draw), GROUPS * self.people
        rows = scored(random.random(n) < 0.5, random.random(n))
        grouped = GroupedRows(np.arange(n) % GROUPS, GROUPS, rows.weights)
        _, selection, *_ = measure_groups([Line("", 0, rows)], grouped)
        found, names = selection.groups, [f"Group {code + 1}" for code in range(GROUPS)]
        verdict = "could be chance"
        if selection.differs:
            verdict = "is more than chance, which it says wrongly in under one draw in twenty"
        layers = [
            bars(names, found.means, low=found.low, high=found.high),
            Series(x=names, y=[0.5] * GROUPS, guide=True),
        ]
        return [
            Text(
                text=f"The rates run from {percent(found.means.min())} to "
                f"{percent(found.means.max())}. The board's By group tab would say that this {verdict}."
            ),
            Chart(
                title="Selected, with 95% intervals",
                percent="y",
                y_range=(0, 1),
                wide=True,
                series=layers,
            ),
        ]
