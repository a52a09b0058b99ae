"""What a forest and a boosted model share: binned inputs, and how they describe themselves."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Chart, Report, Series, Table
from analytics.evaluate.performance import PART_COLOURS
from analytics.methods.forests.bins import BinnedInputs
from analytics.methods.forests.growth import LEAF, BinnedTree
from analytics.methods.scaling import Scale
from analytics.words import listed

COLOURS = {"Test": PART_COLOURS["test"], "Training": PART_COLOURS["train"]}
MAX_BARS = 20
NOTABLE = 0.05  # a share of the improvement


def rows_to_weight(rows: float, cases: Cases) -> float:
    """A limit in rows as one in weight. Weights below 1 are shares, and must not stop all growth."""
    return rows * min(1.0, float(cases.weights.mean())) * (1 - 1e-9)


class TreesModel(Model):
    fallback = "the branch learned for missing values, or else the larger branch"

    def __init__(self, training: Cases, bins: BinnedInputs) -> None:
        super().__init__(training)
        self.bins, self.scale = bins, Scale.learn(training)

    def decode(self, outputs: Floats) -> Floats:
        """Estimates from the outputs: a standardised number, or the shares of the classes."""
        if not self.training.classes:
            return self.scale.original(outputs[:, 0])
        if self.training.classes == 2:  # only the second's share is modelled
            return np.hstack([(1 - outputs).clip(0), outputs])
        return outputs

    def importances(self, trees: Iterable[BinnedTree]) -> pd.Series:
        """Each input's share of all the improvement made by splits, largest first."""
        totals = np.zeros(len(self.inputs))
        for tree in trees:
            splits = tree.field != LEAF
            totals += np.bincount(tree.field[splits], tree.gain[splits], len(totals))
        names = pd.Index(self.training.names, name="Input")
        shares = pd.Series(totals / (totals.sum() or 1), names)
        return shares.sort_values(ascending=False, kind="stable")

    def build_report(
        self,
        reading: str,
        errors: dict[str, list[float]],
        measure: str,
        note: str,
        shares: pd.Series,
    ) -> Report:
        """The report, from the errors after each tree and the `importances`."""
        if leading := [f"{name} ({s:.0%})" for name, s in shares.head(3).items() if s >= NOTABLE]:
            reading += f" Its splits gain most on {listed(leading)}."
        curves = [
            Series(name=name, colour=COLOURS.get(name, 2), x=range(1, len(values) + 1), y=values)
            for name, values in errors.items()
        ]
        top = shares.head(MAX_BARS)
        error_chart = Chart(
            title="Error against size",
            note=note,
            x_title="Trees",
            y_title=measure,
            percent="y" if measure == "Error rate" else "",
            series=curves,
        )
        bar_chart = Chart(
            title="Improvement by input",
            note="It favours inputs with many values, which offer more ways to split.",
            horizontal=True,
            percent="x",
            series=[Series(kind="bars", x=top, y=top.index)],
        )
        frame = shares.to_frame("Share")
        table = Table.of("Share of improvement", frame, formats={"Share": "percent"})
        return Report(readings=[reading], sections={"Trees": [error_chart, bar_chart, table]})

    def rmse(self, rows: Cases, estimates: Floats, weights: Floats) -> float:
        errors = (estimates - rows.y) / self.scale.spread
        return float(np.sqrt((errors**2 * weights).sum() / weights.sum()) * self.scale.spread)
