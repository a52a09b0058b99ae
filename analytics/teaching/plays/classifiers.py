"""Plays on cut-offs, discriminant analysis and naive Bayes."""

from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Format, Series, Table, Text
from analytics.evaluate.curves import Ranking
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import (
    axis_line,
    bars,
    direction,
    marker,
    points_by_group,
    scored,
)
from analytics.words import number, percent

LETTER_COST, SALE_VALUE = 2, 10


@cache
def _mailing() -> Ranking:
    random = np.random.default_rng(6)
    interest = random.normal(size=1_000)
    bought = (1.6 * interest - 1.8 + random.logistic(size=1_000) > 0).astype(np.int64)
    frame = pd.DataFrame({"interest": interest, "bought": bought})
    p = fit("logistic", frame, "bought").predict(frame)["p_1"].to_numpy()
    return Ranking.of(scored(bought == 1, p), 1)


class MoveTheCutoff(Play):
    cutoff: float = slider(
        0.5, "Cut-off", "Write to everyone whose probability is at least this.", 0, 1, 0.01
    )

    def show(self) -> list[Block]:
        ranking = _mailing()
        (tp, _), (fp, _) = confusion = ranking.confusion_at(self.cutoff)
        thinned = ranking.thinned()
        profits = (SALE_VALUE - LETTER_COST) * thinned.tp - LETTER_COST * thinned.fp
        profit = (SALE_VALUE - LETTER_COST) * tp - LETTER_COST * fp
        curve = [Series(x=thinned.cutoffs[1:], y=profits[1:]), marker(self.cutoff, profit)]
        counts = pd.DataFrame(
            confusion,
            pd.Index(["Would buy", "Would not"], name="Person"),
            ["Written to", "Left alone"],
        )
        x, y = thinned.roc()
        here = marker(fp / ranking.fp[-1], tp / ranking.tp[-1])
        text = f"{tp + fp:.0f} letters bring {tp:.0f} sales and a profit of {profit:,.0f}."
        return [
            Text(text=text),
            Chart(
                title="ROC curve",
                x_title="False positive rate",
                y_title="Sensitivity",
                percent="xy",
                series=[Series(x=x, y=y), here],
            ),
            Chart(title="Profit", x_title="Cut-off", series=curve),
            Table.of("1,000 people", counts),
        ]


class TurnTheProjection(Play):
    angle: int = slider(0, "Angle", "Of the line that the rows are projected on to.", 0, 175)
    prior: float = slider(0.5, "Prior of group B", "How common B is taken to be.", 0.05, 0.95, 0.05)

    def show(self) -> list[Block]:
        cloud = np.random.default_rng(5).multivariate_normal([0, 0], [[1, 0.85], [0.85, 1]], 160)
        is_b = np.arange(160) >= 80
        cloud[:, 0] += np.where(is_b, 0.8, -0.8)
        frame = pd.DataFrame(cloud, columns=["x", "y"]).assign(group=np.where(is_b, "B", "A"))
        scores = cloud @ direction(self.angle)
        projected = frame.assign(score=scores)
        model = fit("discriminant", projected, "group", ["score"], priors="equal")
        # Bayes' rule: the prior multiplies the odds that equal priors gave.
        says_b = model.predict(projected)["p_B"].to_numpy() > 1 - self.prior
        wilks = model.tables["Wilks' lambda"].iloc[0, 0]
        best = fit("discriminant", frame, "group").tables["Wilks' lambda"].iloc[0, 0]
        edges = np.linspace(-4, 4, 25)
        layers = [
            bars((edges[:-1] + edges[1:]) / 2, np.histogram(scores[rows], edges)[0], name=name)
            for name, rows in (("A", ~is_b), ("B", is_b))
        ]
        if says_b.any() and not says_b.all():
            order = np.argsort(scores)
            last = np.flatnonzero(np.diff(says_b[order]))[0]  # before the prediction changes
            cut = scores[order[last : last + 2]].mean()
            layers.append(Series(name="Boundary", x=[cut, cut], y=[0, 25], colour=4))
        line = axis_line(self.angle, 3.3, colour=2)
        return [
            Text(
                text=f"Wilks' lambda is {wilks:.2f}; the best line gives {best:.2f}. "
                f"The rule gets {percent((~says_b[~is_b]).mean())} of A "
                f"right and {percent(says_b[is_b].mean())} of B."
            ),
            Chart(title="Two groups", equal_scales=True, series=[*points_by_group(frame), line]),
            Chart(title="Their shadows on the line", x_title="Score", series=layers),
        ]


Seen = Literal["unknown", "yes", "no"]
# The share of yes among leavers, and among stayers.
RATES = {"complained": (0.6, 0.1), "contract": (0.2, 0.6), "student": (0.3, 0.25)}


@cache
def _naive_bayes() -> Any:
    """Fitted to the whole population: a row for each combination, weighted by how many have it."""
    levels = [["leave", "stay"], *[["yes", "no"]] * len(RATES)]
    frame = pd.MultiIndex.from_product(levels, names=["fate", *RATES]).to_frame(index=False)
    stays = (frame["fate"] == "stay").to_numpy(np.intp)
    shares = [
        np.where(frame[name] == "yes", np.take(rates, stays), 1 - np.take(rates, stays))
        for name, rates in RATES.items()
    ]
    frame["people"] = np.where(stays, 900, 100) * np.prod(shares, axis=0)
    return fit("naive_bayes", frame, "fate", weight="people", smoothing=0)


class AddEvidence(Play):
    complained: Seen = option("unknown", "Complained", "Whether the customer has complained.")
    contract: Seen = option("unknown", "On a contract", "Whether the customer has a contract.")
    student: Seen = option("unknown", "A student", "Whether the customer is a student.")

    def show(self) -> list[Block]:
        people = np.array([100.0, 900.0])
        rows = {"Everyone": people}
        for name, rates in RATES.items():
            if (seen := getattr(self, name)) != "unknown":
                shares = np.array(rates) if seen == "yes" else 1 - np.array(rates)
                people = people * shares
                label = f"{name}: {seen} ({shares[0]:.0%} of leavers, {shares[1]:.0%} of stayers)"
                rows[label] = people
        table = pd.DataFrame(rows, ["Leavers", "Stayers"]).T.rename_axis("Of whom")
        table["P(leave)"] = table["Leavers"] / table.sum(axis=1)
        p = _naive_bayes().predict(pd.DataFrame([dict(self)]))["p_leave"].iloc[0]
        formats: dict[str, Format] = {"P(leave)": "percent", "Leavers": "count", "Stayers": "count"}
        steps = [label.partition(" (")[0] for label in table.index]
        return [
            Text(
                text=f"{number(people[0])} ÷ ({number(people[0])} + {number(people[1])}): "
                f"naive Bayes puts the chance of leaving at {percent(p)}."
            ),
            Table.of("Bayes' rule in counts", table, formats=formats),
            Chart(
                title="Probability of leaving",
                horizontal=True,
                percent="x",
                x_range=(0, 1),
                series=[bars(table["P(leave)"], steps)],
            ),
        ]
