from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.evaluate.curves import Ranking
from analytics.evaluate.predictions import Predictions
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import axis_line, direction, dots, marker
from analytics.words import number, percent

LETTER, SALE = 2, 10


@cache
def _mailing() -> Ranking:
    random = np.random.default_rng(6)
    interest = random.normal(size=1_000)
    bought = (1.6 * interest - 1.8 + random.logistic(size=1_000) > 0).astype(np.int64)
    frame = pd.DataFrame({"interest": interest, "bought": bought})
    p = fit("logistic", frame, "bought").predict(frame)[["p_0", "p_1"]].to_numpy()
    rows = np.arange(len(frame))
    return Ranking.of(
        Predictions("bought", ("0", "1"), 1, rows, 0 * rows, np.ones(len(rows)), bought, bought, p),
        1,
    )


class MoveTheCutoff(Play):
    cutoff: float = slider(
        0.5, "Cut-off", "Write to everyone whose probability is at least this.", 0, 1, 0.01
    )

    def show(self) -> list[Block]:
        ranking = _mailing()
        at = int((ranking.cutoffs >= self.cutoff).sum()) - 1
        hits, misses = ranking.hits[at], ranking.misses[at]
        thinned = ranking.thinned()
        profits = (SALE - LETTER) * thinned.hits - LETTER * thinned.misses
        profit = (SALE - LETTER) * hits - LETTER * misses
        counts = pd.DataFrame(
            [[hits, ranking.hits[-1] - hits], [misses, ranking.misses[-1] - misses]],
            pd.Index(["Would buy", "Would not"], name="Person"),
            ["Written to", "Left alone"],
        )
        x, y = thinned.roc()
        here = marker(misses / ranking.misses[-1], hits / ranking.hits[-1], "")
        return [
            Text(
                text=f"{hits + misses:.0f} letters bring {hits:.0f} sales and a profit of {profit:,.0f}."
            ),
            Chart(
                title="ROC curve",
                x_title="False positive rate",
                y_title="Sensitivity",
                percent="xy",
                series=[Series(x=x, y=y), here],
            ),
            Chart(
                title="Profit",
                x_title="Cut-off",
                series=[
                    Series(x=thinned.cutoffs[1:], y=profits[1:]),
                    marker(self.cutoff, profit, ""),
                ],
            ),
            Table.of("1,000 people", counts),
        ]


class TurnTheProjection(Play):
    angle: int = slider(0, "Angle", "Of the line that the rows are projected on to.", 0, 175)
    prior: float = slider(0.5, "Prior of group B", "How common B is taken to be.", 0.05, 0.95, 0.05)

    def show(self) -> list[Block]:
        cloud = np.random.default_rng(5).multivariate_normal([0, 0], [[1, 0.85], [0.85, 1]], 160)
        is_b = np.arange(160) >= 80
        cloud[:, 0] += np.where(is_b, 0.8, -0.8)
        frame = pd.DataFrame(
            {"x": cloud[:, 0], "y": cloud[:, 1], "group": np.where(is_b, "B", "A")}
        )
        shadow = frame.assign(score=cloud @ direction(self.angle))
        model = fit("discriminant", shadow, "group", ["score"], priors="equal")
        # Bayes' rule: the prior multiplies the odds that equal priors gave.
        says_b = model.predict(shadow)["p_B"].to_numpy() > 1 - self.prior
        wilks, best = (
            it.tables["Wilks' lambda"].iloc[0, 0]
            for it in (model, fit("discriminant", frame, "group"))
        )
        edges = np.linspace(-4, 4, 25)
        bars = [
            Series(
                kind="bars",
                name=str(name),
                x=(edges[:-1] + edges[1:]) / 2,
                y=np.histogram(rows["score"], edges)[0],
            )
            for name, rows in shadow.groupby("group")
        ]
        if says_b.any() and not says_b.all():
            ordered = np.argsort(shadow["score"].to_numpy())
            between = shadow["score"].to_numpy()[ordered][
                np.flatnonzero(np.diff(says_b[ordered]))[0] :
            ][:2]
            bars.append(Series(name="Boundary", x=[between.mean()] * 2, y=[0, 25], colour=4))
        return [
            Text(
                text=f"Wilks' lambda is {wilks:.2f}; the best line gives {best:.2f}. "
                f"The rule gets {percent((~says_b[~is_b]).mean())} of A "
                f"right and {percent(says_b[is_b].mean())} of B."
            ),
            Chart(
                title="Two groups",
                equal_scales=True,
                series=[*dots(frame), axis_line("", direction(self.angle), 3.3, 2)],
            ),
            Chart(title="Their shadows on the line", x_title="Score", series=bars),
        ]


Seen = Literal["unknown", "yes", "no"]
RATES = {
    "complained": (0.6, 0.1),
    "contract": (0.2, 0.6),
    "student": (0.3, 0.25),
}  # leavers, stayers


class AddEvidence(Play):
    complained: Seen = option("unknown", "Complained", "Whether the customer has complained.")
    contract: Seen = option("unknown", "On a contract", "Whether the customer has a contract.")
    student: Seen = option("unknown", "A student", "Whether the customer is a student.")

    def show(self) -> list[Block]:
        people, rows = np.array([100.0, 900.0]), {}
        rows["Everyone"] = people
        for name, rates in RATES.items():
            if (seen := getattr(self, name)) != "unknown":
                shares = np.array(rates) if seen == "yes" else 1 - np.array(rates)
                people = people * shares
                rows[f"{name}: {seen} ({shares[0]:.0%} of leavers, {shares[1]:.0%} of stayers)"] = (
                    people
                )
        table = pd.DataFrame(rows, ["Leavers", "Stayers"]).T.rename_axis("Of whom")
        table["P(leave)"] = table["Leavers"] / table.sum(axis=1)
        p = (
            self._model()
            .predict(pd.DataFrame([{name: getattr(self, name) for name in RATES}]))["p_leave"]
            .iloc[0]
        )
        steps = [label.partition(" (")[0] for label in table.index]
        return [
            Text(
                text=f"{number(people[0])} ÷ ({number(people[0])} + {number(people[1])}): "
                f"naive Bayes puts the chance of leaving at {percent(p)}."
            ),
            Table.of(
                "Bayes' rule in counts",
                table,
                formats={"P(leave)": "percent", "Leavers": "count", "Stayers": "count"},
            ),
            Chart(
                title="Probability of leaving",
                horizontal=True,
                percent="x",
                x_range=(0, 1),
                series=[Series(kind="bars", x=table["P(leave)"], y=steps)],
            ),
        ]

    @staticmethod
    @cache
    def _model() -> Any:
        """Fitted to the whole population: a row for each combination, weighted by how many have it."""
        cells = pd.MultiIndex.from_product(
            [["leave", "stay"], *[["yes", "no"]] * len(RATES)], names=["fate", *RATES]
        )
        frame = cells.to_frame(index=False)
        stays = (frame["fate"] == "stay").to_numpy(np.intp)
        shares = [
            np.where(frame[name] == "yes", np.take(it, stays), 1 - np.take(it, stays))
            for name, it in RATES.items()
        ]
        frame["people"] = np.where(stays, 900, 100) * np.prod(shares, axis=0)
        return fit("naive_bayes", frame, "fate", weight="people", smoothing=0)
