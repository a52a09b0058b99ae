"""Plays on how trees treat categories: an id's false gain, and CHAID's merging."""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.stats.impurity import gain_ratio, information_gain
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import bar_chart
from analytics.teaching.stage.marks import Boxes, Label, Mark
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import Play, slider
from analytics.teaching.textbook.predict import chaid

LEGEND = {"Stays": 0, "Quits": 1}
CUSTOMERS = 100


class AddAnId(Play):
    values: int = slider(
        2, "Values of the code", "With 100, each customer has a code of their own.", 2, CUSTOMERS, 2
    )

    def show(self) -> Picture:
        random = np.random.default_rng(3)
        contract = 1 * (random.random(CUSTOMERS) < 0.5)
        quits = 1 * (random.random(CUSTOMERS) < np.where(contract, 0.12, 0.85))
        fields = {
            "Contract": contract,
            "Region": random.integers(0, 4, CUSTOMERS),
            "Code": np.arange(CUSTOMERS) % self.values,
        }
        tables = [_crosstab(values, quits) for values in fields.values()]
        marks = [mark for row, table in enumerate(tables) for mark in _branches(table, -row)]
        down = Axis(-2.5, 0.5, ticks=[(-row, name) for row, name in enumerate(fields)])
        across = Axis(0, 1, "Each block is one branch", ticks=[])
        panels, figures = [Panel("Three ways to split", across, down, marks, legend=LEGEND)], {}
        for title, measure in (("Information gain", information_gain), ("Gain ratio", gain_ratio)):
            gains = np.array([measure(table) for table in tables])
            texts = [f"{gain:.2f}" for gain in gains]
            colours = np.where(gains == gains.max(), "accent", "muted")
            panels.append(bar_chart(title, list(fields), gains, Axis(0, 1.25), texts, colours))
            figures[f"{title} picks"] = list(fields)[gains.argmax()]
        pure = (tables[2].min(axis=1) == 0).sum()
        caption = f"The code makes {self.values} branches. Those that hold only one class: {pure}."
        return Picture(panels, caption, figures)


def _crosstab(values: Ints, labels: Ints) -> Floats:
    return np.eye(values.max() + 1)[values].T @ np.eye(2)[labels]


def _branches(table: Floats, row: int) -> list[Mark]:
    """A block for each branch, as wide as its rows and divided by class."""
    sizes = table.sum(axis=1)
    right, gap = sizes.cumsum() / sizes.sum(), min(0.01, 0.15 / len(table))
    left, right = right - sizes / sizes.sum() + gap, right - gap
    middle = row - 0.38 + 0.76 * table[:, 1] / sizes
    return [
        Boxes(left, row - 0.38, right, middle, colour=1),
        Boxes(left, middle, right, row + 0.38, colour=0),
    ]


REGIONS = ("North", "South", "East", "West", "Coast", "Hills")
COUNTS = np.array([[78, 22], [41, 39], [93, 27], [52, 58], [20, 70], [65, 25]], float)


class MergeCategories(Play):
    def show(self) -> Film:
        steps = list(chaid.merge_categories(COUNTS))
        groupings = [[[row] for row in range(len(REGIONS))], *(step.groups for step in steps)]

        def frame(merges: int) -> Picture:
            groups, figures = groupings[merges], {"Branches": str(len(groupings[merges]))}
            caption = "Each region starts as a branch of its own."
            code = lines_of(chaid.merge_categories, "groups = [[row]")
            if merges:
                pair, p, _ = steps[merges - 1]
                caption = f"{' and '.join(map(_name, pair))} differed least, so they have merged."
                figures["p value of their difference"] = f"{p:.2f}"
                code = lines_of(chaid.merge_categories, "first, second", "yield")
            if merges == len(steps):
                caption += " Every pair that is left has a p value under 0.05, so CHAID stops."
            return Picture([_shares(groups)], caption, figures, code=code)

        return Film(len(groupings), frame, 0.6)


def _name(group: list[int]) -> str:
    return " + ".join(REGIONS[row] for row in group)


def _shares(groups: list[list[int]]) -> Panel:
    """A bar for each region. Those of one group stand together, at the group's share."""
    x, shares, marks = np.zeros(len(REGIONS)), np.zeros(len(REGIONS)), list[Mark]()
    start = 0.0
    for group in groups:
        x[group] = start + np.arange(len(group))
        shares[group] = share = COUNTS[group, 1].sum() / COUNTS[group].sum()
        marks.append(Label(x[group].mean() + 0.5, share, f"{share:.0%}", side="above", bold=True))
        start += len(group) + 1.5 / (len(groups) - 1)
    bars = Boxes(x, 0, x + 1, shares, colour=1, outline="paper", glide=True)
    across = Axis(-0.2, 7.7, ticks=list(zip((x + 0.5).tolist(), REGIONS, strict=True)))
    return Panel("Share who quit", across, Axis(0, 0.9, percent=True), [bars, *marks])
