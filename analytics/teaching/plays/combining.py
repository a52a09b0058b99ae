from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from analytics import Partition, fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.compose.ensemble.members import Opinions
from analytics.compose.ensemble.rules import Vote
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.folds import scores_by_fold
from analytics.compose.registry import method_class
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import as_dataset
from analytics.methods.clusters.kmeans import lloyd
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import dots, marker
from analytics.words import count, percent

CONTENDERS = ("logistic", "discriminant", "naive_bayes", "knn", "svm")


@cache
def _fold_scores(shuffle: int) -> pd.DataFrame:
    frame = example_frame(160, 3).dropna().sample(frac=1, random_state=shuffle)
    source, data = Source(partition=Partition(mode="all")), as_dataset(frame)
    runs = (
        Run(source=source, method=key, target="left", inputs=tuple(INPUTS)) for key in CONTENDERS
    )
    return pd.DataFrame(
        {method_class(run.method).title: scores_by_fold(run, data)["AUC"] for run in runs}
    )


class Reshuffle(Play):
    shuffle: int = slider(1, "Shuffle", "The same rows, dealt into other folds.", 1, 12)

    def show(self) -> list[Block]:
        scores = _fold_scores(self.shuffle)
        means, errors = scores.mean().sort_values(ascending=False), scores.sem()
        colours = {name: place for place, name in enumerate(scores)}
        points = [
            Series(
                kind="points",
                x=[mean],
                y=[name],
                low=[mean - errors[name]],
                high=[mean + errors[name]],
                colour=colours[name],
                size=11,
            )
            for name, mean in means.items()
        ]
        return [
            Text(
                text=f"This time {means.index[0]} wins, by {means.iloc[0] - means.iloc[1]:.3f} over "
                f"{means.index[1]}. Its standard error is {errors[means.index[0]]:.3f}."
            ),
            Chart(
                title="Cross-validated AUC, with one standard error",
                horizontal=True,
                x_range=(0.6, 0.9),
                series=points,
            ),
        ]


class AddVoters(Play):
    voters: int = slider(5, "Voters", "Each is right 70% of the time.", 1, 41, 2)
    alike: float = slider(
        0, "How alike their errors are", "0 is independent; 1 is identical.", 0, 1, 0.05
    )

    def show(self) -> list[Block]:
        random = np.random.default_rng(0)
        shared, own = random.normal(size=(4_000, 1)), random.normal(size=(4_000, 41))
        slips = np.sqrt(self.alike) * shared + np.sqrt(1 - self.alike) * own
        right = slips < np.quantile(slips, 0.7, axis=0)
        sizes = np.arange(1, 42, 2)
        votes = right.T.astype(np.int64)  # class 1 is the right one
        ballots = np.eye(2)[votes]
        majority = [
            Vote("voting")(Opinions(ballots[:it], votes[:it])).argmax(axis=1).mean() for it in sizes
        ]
        now = majority[self.voters // 2]
        sample = Series(
            kind="heatmap",
            x=range(1, 31),
            y=range(1, self.voters + 1),
            z=2 * right[:30, : self.voters].T - 1,
        )
        return [
            Text(
                text=f"The majority of {count(self.voters, 'voter')} is right {percent(now)} of the time."
            ),
            Chart(
                title="Accuracy of the majority",
                x_title="Voters",
                percent="y",
                y_range=(0.65, 1.01),
                series=[Series(x=sizes, y=majority), marker(self.voters, now, "")],
            ),
            Chart(
                title="Right (blue) and wrong (orange)",
                x_title="Row",
                y_title="Voter",
                series=[sample],
                key=False,
            ),
        ]


RULES = {
    "young": [{"field": "age", "up_to": 30}],
    "rich": [{"field": "income", "above": 65}],
    "both": [{"field": "age", "up_to": 30}, {"field": "income", "above": 65}],
}
RULE_NAMES = {
    "young": "Age up to 30",
    "rich": "Income over 65",
    "both": "Young and high income",
    "none": "No rule",
}
Rule = Literal["young", "rich", "both", "none"]


class OrderTheRules(Play):
    first: Rule = option(
        "young", "First rule", "It takes every row that it covers.", labels=RULE_NAMES
    )
    second: Rule = option("both", "Second rule", "It sees only what is left.", labels=RULE_NAMES)
    third: Rule = option("none", "Third rule", "It sees only what is left.", labels=RULE_NAMES)

    def show(self) -> list[Block]:
        random = np.random.default_rng(2)
        age, income = random.integers(18, 61, 400), random.integers(20, 101, 400)
        chance = (
            0.05 + 0.25 * (age <= 30) + 0.15 * (income > 65) + 0.4 * ((age <= 30) & (income > 65))
        )
        frame = pd.DataFrame({"age": age, "income": income, "bought": random.random(400) < chance})
        chosen = [it for it in (self.first, self.second, self.third) if it != "none"]
        model = fit(
            "decision_list", frame, "bought", segments=[{"terms": RULES[it]} for it in chosen]
        )
        names = [*(f"{place}. {RULE_NAMES[it]}" for place, it in enumerate(chosen, 1)), "Remainder"]
        table = model.tables["Segments"][["Cover", "Frequency", "Probability"]].head(len(names))
        table = table.set_axis(pd.Index(names, name="Segment"))
        covers = {"young": age <= 30, "rich": income > 65, "both": (age <= 30) & (income > 65)}
        taken = np.argmax([*(covers[it] for it in chosen), np.ones(len(age), np.bool_)], axis=0)
        pool = [
            Series(
                kind="points",
                name=name,
                x=age[taken == place],
                y=income[taken == place],
                guide=name == "Remainder",
                size=6,
            )
            for place, name in enumerate(names)
        ]
        return [
            Text(text=f"{count(table['Cover'].iloc[-1], 'row')} of 400 remain in the pool."),
            Table.of("Segments", table, formats={"Probability": "percent"}),
            Chart(title="Who each rule takes", x_title="Age", y_title="Income", series=pool),
        ]


class StepThroughKMeans(Play):
    step: int = slider(
        0, "Step", "Each gives rows to the nearest centre, then moves the centres.", 0, 10
    )
    k: int = slider(3, "Clusters (k)", "The data was made with three.", 2, 6)
    start: int = slider(1, "Start", "Another random choice of first centres.", 1, 10)

    def show(self) -> list[Block]:
        points = np.random.default_rng(1).normal(
            np.repeat([[0, 0], [4, 1], [1.5, 4]], 50, axis=0), 0.9
        )
        centres = points[
            np.random.default_rng(self.start).choice(len(points), self.k, replace=False)
        ]
        path = [centres.copy()]
        for _ in range(10):
            lloyd(points, np.ones(len(points)), centres, 1)
            path.append(centres.copy())
        squares = ((points[:, None] - np.array(path)[:, None]) ** 2).sum(axis=3)
        within = squares.min(axis=2).sum(axis=1)
        frame = pd.DataFrame(
            {"x": points[:, 0], "y": points[:, 1], "group": squares[self.step].argmin(axis=1) + 1}
        )
        x, y = path[self.step].T
        marks = Series(kind="points", name="Centre", x=x, y=y, symbol="x", size=15, colour=9)
        return [
            Text(
                text=f"After {count(self.step, 'step')} the within-cluster sum "
                f"of squares is {within[self.step]:,.0f}."
            ),
            Chart(title="Clusters", series=[*dots(frame), marks]),
            Chart(
                title="Within-cluster sum of squares",
                x_title="Step",
                series=[Series(x=range(11), y=within), marker(self.step, within[self.step], "")],
            ),
        ]
