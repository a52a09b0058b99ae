"""Plays on cross-validation, voting, decision lists and k-means."""

from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from analytics import Partition, fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.compose.ensemble.members import MemberOutputs
from analytics.compose.ensemble.rules import Vote
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.folds import scores_by_fold
from analytics.compose.registry import method_class
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import as_dataset
from analytics.methods.clusters.kmeans import lloyd
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import marker, points, points_by_group
from analytics.words import count, percent

METHODS = ("logistic", "discriminant", "naive_bayes", "knn", "svm")


@cache
def _fold_scores(shuffle: int) -> pd.DataFrame:
    frame = example_frame(160, 3).dropna().sample(frac=1, random_state=shuffle)
    source, data = Source(partition=Partition(mode="all")), as_dataset(frame)
    scores = {}
    for key in METHODS:
        run = Run(source=source, method=key, target="left", inputs=tuple(INPUTS))
        scores[method_class(key).title] = scores_by_fold(run, data)["AUC"]
    return pd.DataFrame(scores)


class Reshuffle(Play):
    shuffle: int = slider(1, "Shuffle", "The same rows, dealt into other folds.", 1, 12)

    def show(self) -> list[Block]:
        scores = _fold_scores(self.shuffle)
        means, errors = scores.mean().sort_values(ascending=False), scores.sem()
        colours = {name: index for index, name in enumerate(scores)}
        low, high = means - errors, means + errors
        layers = [
            points(
                [mean], [name], low=[low[name]], high=[high[name]], colour=colours[name], size=11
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
                series=layers,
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
        errors = np.sqrt(self.alike) * shared + np.sqrt(1 - self.alike) * own
        right = errors < np.quantile(errors, 0.7, axis=0)
        sizes = np.arange(1, 42, 2)
        votes = right.T.astype(np.int64)  # class 1 is the right one
        one_hot, vote = np.eye(2)[votes], Vote("voting")
        majority = [
            vote(MemberOutputs(one_hot[:n], votes[:n])).argmax(axis=1).mean() for n in sizes
        ]
        now = majority[self.voters // 2]
        grid = 2 * right[:30, : self.voters].T - 1
        sample = Series(kind="heatmap", x=range(1, 31), y=range(1, self.voters + 1), z=grid)
        voters = count(self.voters, "voter")
        return [
            Text(text=f"The majority of {voters} is right {percent(now)} of the time."),
            Chart(
                title="Accuracy of the majority",
                x_title="Voters",
                percent="y",
                y_range=(0.65, 1.01),
                series=[Series(x=sizes, y=majority), marker(self.voters, now)],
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
SegmentChoice = Literal["young", "rich", "both", "none"]


class OrderTheRules(Play):
    first: SegmentChoice = option(
        "young", "First rule", "It takes every row that it covers.", labels=RULE_NAMES
    )
    second: SegmentChoice = option(
        "both", "Second rule", "It sees only what is left.", labels=RULE_NAMES
    )
    third: SegmentChoice = option(
        "none", "Third rule", "It sees only what is left.", labels=RULE_NAMES
    )

    def show(self) -> list[Block]:
        random = np.random.default_rng(2)
        age, income = random.integers(18, 61, 400), random.integers(20, 101, 400)
        young, rich = age <= 30, income > 65
        covers = {"young": young, "rich": rich, "both": young & rich}
        chance = 0.05 + 0.25 * young + 0.15 * rich + 0.4 * (young & rich)
        frame = pd.DataFrame({"age": age, "income": income, "bought": random.random(400) < chance})
        chosen = [rule for rule in (self.first, self.second, self.third) if rule != "none"]
        segments = [{"terms": RULES[rule]} for rule in chosen]
        model = fit("decision_list", frame, "bought", segments=segments)
        names = [*(f"{n}. {RULE_NAMES[rule]}" for n, rule in enumerate(chosen, 1)), "Remainder"]
        table = model.tables["Segments"][["Cover", "Frequency", "Probability"]].head(len(names))
        table = table.set_axis(pd.Index(names, name="Segment"))
        taken = np.argmax([*(covers[rule] for rule in chosen), np.ones(400, np.bool_)], axis=0)
        pool = [
            points(
                age[taken == n], income[taken == n], name=name, guide=name == "Remainder", size=6
            )
            for n, name in enumerate(names)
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
        true_centres = np.repeat([[0, 0], [4, 1], [1.5, 4]], 50, axis=0)
        rows = np.random.default_rng(1).normal(true_centres, 0.9)
        centres = rows[np.random.default_rng(self.start).choice(len(rows), self.k, replace=False)]
        path = [centres.copy()]
        for _ in range(10):
            lloyd(rows, np.ones(len(rows)), centres, 1)
            path.append(centres.copy())
        squares = ((rows[:, None] - np.array(path)[:, None]) ** 2).sum(axis=3)
        within = squares.min(axis=2).sum(axis=1)
        clusters = squares[self.step].argmin(axis=1) + 1
        frame = pd.DataFrame(rows, columns=["x", "y"]).assign(group=clusters)
        marks = points(*path[self.step].T, name="Centre", symbol="x", size=15, colour=9)
        return [
            Text(
                text=f"After {count(self.step, 'step')} the within-cluster sum "
                f"of squares is {within[self.step]:,.0f}."
            ),
            Chart(title="Clusters", series=[*points_by_group(frame), marks]),
            Chart(
                title="Within-cluster sum of squares",
                x_title="Step",
                series=[Series(x=range(11), y=within), marker(self.step, within[self.step])],
            ),
        ]
