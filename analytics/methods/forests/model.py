"""What a forest and a boosted model share: binned inputs, and how they describe themselves."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Block, Chart, Series, Table
from analytics.evaluate.performance import PART_COLOURS
from analytics.methods.forests.bins import BinnedInputs
from analytics.methods.forests.growth import LEAF, BinnedTree
from analytics.methods.scaling import Scale
from analytics.words import listed

COLOURS = {"Test": PART_COLOURS["test"], "Training": PART_COLOURS["train"]}
MOST_BARS = 20
NOTABLE = 0.05  # a share of the improvement


def least_weight(rows: float, cases: Cases) -> float:
    """Weights below 1 are shares, not counts, so they must not stop a tree from growing."""
    return rows * min(1.0, float(cases.weights.mean())) * (1 - 1e-9)


class TreesModel(Model):
    fallback = "the branch learned for missing values, or else the larger branch"

    def __init__(self, training: Cases, bins: BinnedInputs) -> None:
        super().__init__(training)
        self.bins, self.scale = bins, Scale.learn(training)

    def gains(self, trees: Iterable[BinnedTree]) -> pd.Series:
        """Each input's share of all the improvement made by splits, largest first."""
        totals = np.zeros(len(self.inputs))
        for tree in trees:
            splits = tree.field != LEAF
            totals += np.bincount(tree.field[splits], tree.gain[splits], len(totals))
        names = pd.Index(self.training.names, name="Input")
        return pd.Series(totals / (totals.sum() or 1), names).sort_values(
            ascending=False, kind="stable"
        )

    def leaders(self, gains: pd.Series) -> str:
        leading = gains[gains >= NOTABLE].head(3)
        names = listed(f"{name} ({share:.0%})" for name, share in leading.items())
        return f" Its splits gain most on {names}." if names else ""

    def pictures(
        self, errors: Mapping[str, list[float]], measure: str, note: str, gains: pd.Series
    ) -> dict[str, list[Block]]:
        curves = [
            Series(name=name, colour=COLOURS.get(name, 2), x=range(1, len(values) + 1), y=values)
            for name, values in errors.items()
        ]
        top = gains.head(MOST_BARS)
        return {
            "Trees": [
                Chart(
                    title="Error against size",
                    note=note,
                    x_title="Trees",
                    y_title=measure,
                    percent="y" if measure == "Error rate" else "",
                    series=curves,
                ),
                Chart(
                    title="Improvement by input",
                    note="It favours inputs with many values, which offer more ways to split.",
                    horizontal=True,
                    percent="x",
                    series=[Series(kind="bars", x=top, y=top.index)],
                ),
                Table.of(
                    "Share of improvement", gains.to_frame("Share"), formats={"Share": "percent"}
                ),
            ]
        }

    def rmse(self, rows: Cases, estimates: Floats, weights: Floats) -> float:
        misses = (estimates - rows.y) / self.scale.spread
        return float(np.sqrt(np.average(misses**2, weights=weights)) * self.scale.spread)
