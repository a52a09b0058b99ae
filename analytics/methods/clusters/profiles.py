"""What sets each group of rows apart, in words and in pictures."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.design import Column, Design
from analytics.base.report import Chart, Series, Table
from analytics.methods.clusters.space import centres_of, some_rows
from analytics.words import listed, number

NOTABLE = 0.4  # standard deviations from the overall mean
MOST_TRAITS = 3
MOST_CHARTED = 25
MOST_POINTS = 2_000


@dataclass(frozen=True)
class Profiles:
    """A trait is a number or one category. The arrays are groups by traits."""

    traits: tuple[Column, ...]
    sizes: Floats
    means: Floats  # a share, for a category
    overall: Floats
    contrasts: Floats  # the means, in standard deviations from the overall mean
    noun: str

    @classmethod
    def of(cls, cases: Cases, labels: Ints, noun: str = "Cluster") -> Self:
        design, groups = Design.learn(cases), int(labels.max()) + 1
        matrix, shares = design.matrix(cases.x), cases.weights / cases.weights.sum()
        overall, means = shares @ matrix, centres_of(matrix, cases.weights, labels, groups)
        spreads = np.sqrt(np.maximum(shares @ matrix**2 - overall**2, 0))
        contrasts = (means - overall) / np.where(spreads > 1e-6, spreads, np.inf)
        for place, trait in enumerate(design.columns):  # filled-in values are left out of the means
            known = cases.weights * ~np.isnan(cases.x[:, trait.input])
            totals = np.bincount(labels, known, groups)
            sums = np.bincount(labels, known * matrix[:, place], groups)
            means[:, place] = sums / np.where(totals > 0, totals, np.nan)
            overall[place] = sums.sum() / (totals.sum() or np.nan)
        means, overall = (it * design.scales + design.centres for it in (means, overall))
        sizes = np.bincount(labels, cases.weights).astype(np.float64)
        return cls(design.columns, sizes, means, overall, contrasts, noun)

    @property
    def names(self) -> list[str]:
        return [f"{self.noun} {group + 1}" for group in range(len(self.sizes))]

    def sketch(self, group: int) -> str:
        """The few traits on which a group differs most, at most one for each input."""
        found: dict[int, str] = {}
        for place in np.argsort(-abs(self.contrasts[group]).round(9), kind="stable"):
            trait, contrast = self.traits[place], self.contrasts[group, place]
            mean, overall = self.means[group, place], self.overall[place]
            if abs(contrast) < NOTABLE or len(found) == MOST_TRAITS:
                break
            if trait.category is None:
                mean = 0 if abs(mean) < 1e-9 * abs(overall) else mean  # unscaling leaves a trace
                side = "high" if contrast > 0 else "low"
                words = f"{side} {trait.name} ({number(mean, 3)} against {number(overall, 3)})"
                found[trait.input] = words
            elif contrast > 0 and np.isfinite(mean):
                found.setdefault(trait.input, f"{trait.name} ({mean:.0%} against {overall:.0%})")
        return listed(found.values()) or "close to the average on every input"

    def in_words(self) -> Table:
        rows = [
            (str(group + 1), size, size / self.sizes.sum(), self.sketch(group))
            for group, size in enumerate(self.sizes)
        ]
        return Table(
            title=f"{self.noun}s in words",
            columns=[self.noun, "Rows", "Share", "Compared with all rows"],
            rows=rows,
            headers=1,
            formats={"Rows": "count", "Share": "percent"},
        )

    def chart(self) -> Chart:
        separation = self.sizes @ self.contrasts**2
        shown = np.argsort(-separation, kind="stable")[:MOST_CHARTED]
        heat = Series(
            kind="heatmap",
            x=self.names,
            y=[self.traits[place].name for place in shown],
            z=self.contrasts.T[shown].round(2),
            text=[[self._text(place, it) for it in self.means[:, place]] for place in shown],
            show_text=len(self.sizes) <= 12,
        )
        note = (
            "Blue is above the overall mean and orange below, in SDs. The most telling come first."
        )
        return Chart(title=f"{self.noun} profiles", series=[heat], note=note, wide=True)

    def table(self) -> Table:
        index = pd.Index([trait.name for trait in self.traits], name="Input")
        frame = pd.DataFrame(self.means.T, index, self.names).assign(**{"All rows": self.overall})
        return Table.of(f"{self.noun} means", frame, note="For a category, its share of the rows.")

    def _text(self, place: int, mean: float) -> str:
        if np.isnan(mean):
            return ""
        return number(mean, 3) if self.traits[place].category is None else f"{mean:.0%}"


def cluster_map(points: Floats, labels: Ints, seed: int) -> Chart:
    """The points seen from the side that shows most of their spread."""
    rows = some_rows(len(points), MOST_POINTS, seed)
    centred = np.pad(points[rows] - points[rows].mean(axis=0), [(0, 0), (0, 1)])
    left, strengths, _ = np.linalg.svd(centred / (abs(centred).max() or 1), full_matrices=False)
    x, y = (left[:, :2] * np.sqrt(len(rows)) * strengths[:2] / (strengths[0] or 1)).round(3).T
    shown = (strengths[:2] ** 2).sum() / ((strengths**2).sum() or 1)
    series = [
        Series(
            kind="points", name=f"Cluster {cluster + 1}", x=x[own], y=y[own], colour=cluster, size=6
        )
        for cluster in range(int(labels.max()) + 1)
        for own in [labels[rows] == cluster]
    ]
    return Chart(
        title="Map of the clusters",
        x_title="First principal component",
        y_title="Second",
        series=series,
        note=f"This flat view shows {shown:.0%} of the spread among {len(rows):,} rows.",
        wide=True,
    )
