"""A fitted nearest-neighbour model: the stored rows, and how k was chosen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Chart, Report, Series, Table
from analytics.methods.neighbours.blocks import RowBlocks, blocks_for
from analytics.methods.neighbours.search import StoredRows, mean_votes
from analytics.methods.sampling import at_most
from analytics.methods.scaling import DistanceSpace, Scale
from analytics.words import count, number, percent

CANDIDATES = np.array([1, 3, 5, 7, 9, 11, 15, 19, 25, 31, 41, 51, 65, 81, 101])
CV_ROWS = 1_500


@dataclass(eq=False)
class Neighbours(Model):
    training: Cases
    used: Cases  # the training rows, or a sample of them
    fixed_k: int | None
    by_distance: bool

    def __post_init__(self) -> None:
        super().__init__(self.training)
        used, classes = self.used, self.used.classes
        self.space, self.scale = DistanceSpace.learn(used), Scale.learn(used)
        prior = np.bincount(used.y, used.weights, classes) if classes else np.zeros(1)
        self.stored = StoredRows(
            weights=used.weights.astype(np.float32),
            ids=used.units.astype(np.int64),
            classes=used.y.copy() if classes else np.zeros(len(used), np.int64),
            values=np.ones(len(used)) if classes else self.scale.standard(used.y),
            prior=prior / used.weights.sum(),
            by_distance=self.by_distance,
            by_date=used.by_date,
        )
        self.k = self.fixed_k or int(self.errors.iloc[:, -1].idxmin())
        self.blocks = self._blocks(self.k)

    def _blocks(self, k: float) -> RowBlocks:
        used = self.used
        return blocks_for(self.space.points(used.x), self.space.caps, k / used.weights.mean())

    @property
    def size(self) -> str:
        return f"{count(self.k, 'neighbour')} among {len(self.used):,} rows"

    def estimate(self, x: Floats) -> Floats:
        no_ids, ks = np.full(len(x), -1), np.array([self.k], np.float64)
        means = mean_votes(self.stored, self.blocks, self.space.points(x), no_ids, ks)[:, 0]
        return means if self.used.classes else self.scale.original(means[:, 0])

    @cached_property
    def judged(self) -> Cases:
        """The rows that k is chosen on. By date they are the later half, which have a past."""
        used = self.used
        return at_most(used.take(used.held_back(0.5)) if used.by_date else used, CV_ROWS)

    @cached_property
    def errors(self) -> pd.DataFrame:
        """Leave-one-out errors for each k. The last column is the one that chooses."""
        rows, used = self.judged, self.used
        ids = used.groups.codes[rows.ids] if used.groups else rows.ids
        candidates = CANDIDATES[: max(1, np.searchsorted(CANDIDATES, len(used)))]
        ks = np.ceil(candidates * used.weights.mean())
        ks = np.unique([*ks, self.fixed_k or ks[0]])
        blocks, points = self._blocks(ks[-1]), self.space.points(rows.x)
        means = mean_votes(self.stored, blocks, points, ids.astype(np.int64), ks)
        shares, index = rows.weights / rows.weights.sum(), pd.Index(ks.astype(np.int64), name="k")
        if not rows.classes:
            squares = shares @ (means[:, :, 0] - self.scale.standard(rows.y)[:, None]) ** 2
            return pd.DataFrame({"RMSE": self.scale.spread * np.sqrt(squares)}, index)
        wrong = means.argmax(axis=2) != rows.y[:, None]
        squares = ((means - np.eye(rows.classes)[rows.y, None]) ** 2).sum(axis=2) / 2
        return pd.DataFrame({"Error rate": shares @ wrong, "Brier score": shares @ squares}, index)

    def describe(self) -> Report:
        errors = self.errors
        shown, criterion = errors.columns[0], errors.columns[-1]
        show, best = percent if self.used.classes else number, errors[criterion].idxmin()
        named = {"Error rate": "error rate"}.get(shown, shown)
        reading = (
            f"{self.target.name} is predicted from the {count(self.k, 'nearest row')}, for a "
            f"cross-validated {named} of {show(errors[shown][self.k])}. "
            f"{'That k' if best == self.k else f'k = {best}'} had the lowest {criterion} of those tried."
        )
        lines = [Series(name=name, x=errors.index, y=values) for name, values in errors.items()]
        error = errors[criterion][self.k]
        mark = Series(kind="points", name=f"k = {self.k}", x=[self.k], y=[error], size=11)
        n_rows, voters = min(CV_ROWS, len(self.judged)), "all the others"
        if self.used.groups:
            voters = "the earlier ones" if self.used.by_date else "those of other groups"
        chart = Chart(
            title="Error by k",
            x_title="Neighbours (k)",
            y_title="Cross-validated error",
            series=[*lines, mark],
            note=f"Each of {n_rows:,} training rows was predicted from {voters}. "
            "Its figures for the training rows are too good, since each row is its own neighbour.",
        )
        table = Table.of("Errors for each k", errors, formats={"Error rate": "percent"})
        return Report(readings=[reading], sections={"Choosing k": [chart, table]})
