"""Plays on how a tree splits, merges categories and overfits."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.stats.impurity import gain_ratio, gini, information_gain
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import accuracy, bars, boundary, fresh_accuracy, marker, ring
from analytics.teaching.textbook.chaid import merge_categories
from analytics.words import percent


@cache
def _unpruned_tree(depth: int) -> Any:
    no_limits: dict[str, Any] = {"min_parent": 0, "min_child": 0, "min_gain": 0}
    return fit("cart", ring(), "group", max_depth=depth, prune=False, surrogates=0, **no_limits)


class SlideASplit(Play):
    cut: int = slider(55, "Split at age", "Younger rows go left.", 20, 68)

    def show(self) -> list[Block]:
        random = np.random.default_rng(1)
        age = random.integers(18, 71, 300)
        left = random.random(300) < np.where(age <= 34, 0.75, 0.2)

        def impurity(cut: int) -> float:
            table = np.bincount(2 * (age > cut) + left, minlength=4).reshape(2, 2).astype(float)
            return float(np.average(gini(table), weights=table.sum(axis=1)))

        cuts, edges = range(20, 69), np.arange(17.5, 71, 2)
        counts = [
            bars(edges[:-1] + 1, np.histogram(age[rows], edges)[0], name=name)
            for name, rows in (("Stayed", ~left), ("Left", left))
        ]
        line = Series(x=[self.cut + 0.5] * 2, y=[0, np.histogram(age, edges)[0].max()], colour=2)
        curve = [Series(x=cuts, y=list(map(impurity, cuts))), marker(self.cut, impurity(self.cut))]
        return [
            Text(
                text=f"Up to age {self.cut}, {percent(left[age <= self.cut].mean())} left; above it, "
                f"{percent(left[age > self.cut].mean())}. Impurity goes from "
                f"{impurity(99):.3f} to {impurity(self.cut):.3f}."
            ),
            Chart(title="Customers by age", x_title="Age", stacked=True, series=[*counts, line]),
            Chart(title="Gini impurity after the split", x_title="Split at age", series=curve),
        ]


class AddAnId(Play):
    values: int = slider(
        200, "Values of the id", "200 gives each row a value of its own.", 2, 200, 2
    )

    def show(self) -> list[Block]:
        random = np.random.default_rng(3)
        contract = random.random(200) < 0.5
        left = random.random(200) < np.where(contract, 0.15, 0.8)
        region, ids = random.integers(0, 4, 200), np.arange(200) % self.values
        fields = {"contract": contract, "region": region, "id": ids}
        tables = [pd.crosstab(values, left).to_numpy(float) for values in fields.values()]
        sentences, charts = [], []
        for title, measure in (("Information gain", information_gain), ("Gain ratio", gain_ratio)):
            gains = pd.Series([measure(table) for table in tables], list(fields))
            sentences.append(f"{title} picks {gains.idxmax()}.")
            charts.append(Chart(title=title, series=[bars(gains.index, gains)]))
        return [Text(text=" ".join(sentences)), *charts]


class MergeCategories(Play):
    merges: int = slider(0, "Merges made", "Each joins the two groups that differ least.", 0, 4)

    def show(self) -> list[Block]:
        names = ["North", "South", "East", "West", "Coast", "Hills"]
        counts = np.array([[78, 22], [41, 39], [93, 27], [52, 58], [20, 70], [65, 25]], float)
        steps = list(merge_categories(counts))
        groups = [[index] for index in range(len(names))]
        for step in steps[: self.merges]:
            groups = step.groups

        def label(group: list[int]) -> str:
            return " + ".join(names[index] for index in group)

        text = "Every remaining pair differs at the 5% level, so CHAID stops here."
        if self.merges < len(steps):
            pair, p, _ = steps[self.merges]
            text = (
                f"{' and '.join(map(label, pair))} differ least (p = {p:.2f}), so they merge next."
            )
        table = pd.DataFrame(
            [counts[group].sum(axis=0) for group in groups],
            pd.Index(map(label, groups), name="Region"),
            ["Stayed", "Left"],
        )
        rates = bars(table["Left"] / table.sum(axis=1), table.index)
        return [
            Text(text=text),
            Chart(title="Share who left", horizontal=True, percent="x", series=[rates]),
            Table.of("Customers", table),
        ]


@cache
def _errors_by_depth() -> tuple[list[float], list[float]]:
    trees = [_unpruned_tree(depth) for depth in range(1, 13)]
    training = [1 - accuracy(tree, ring()) for tree in trees]
    return training, [1 - fresh_accuracy(tree) for tree in trees]


class SlideTheDepth(Play):
    depth: int = slider(2, "Depth", "The most questions that the tree may ask.", 1, 12)

    def show(self) -> list[Block]:
        training, test = _errors_by_depth()
        now = self.depth - 1
        lines = [
            Series(name="Test", x=range(1, 13), y=test),
            Series(name="Training", x=range(1, 13), y=training),
            marker(self.depth, test[now]),
        ]
        return [
            Text(
                text=f"At depth {self.depth} the tree gets {percent(training[now])} of its "
                f"training rows wrong, and {percent(test[now])} of new rows."
            ),
            boundary(_unpruned_tree(self.depth)),
            Chart(title="Error rate", x_title="Depth", percent="y", series=lines),
        ]
