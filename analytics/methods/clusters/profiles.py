"""What sets each group of rows apart, in words and in pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.design import InputScale
from analytics.base.report import Chart, Series, Table
from analytics.base.variable import Variable
from analytics.methods.sampling import sample_rows
from analytics.words import listed

MIN_CONTRAST = 0.4  # standard deviations from the overall mean
MAX_TRAITS = 3
MAX_CHARTED = 25
MAX_POINTS = 2_000


class Trait(NamedTuple):
    """A number, or one category of a field."""

    variable: Variable
    name: str

    def text(self, mean: float) -> str:
        if np.isnan(mean):
            return ""
        return f"{mean:.0%}" if self.variable.is_category else self.variable.text(mean, 3)

    def side(self, contrast: float) -> str:
        """The word for a number that is above, or below, the overall mean."""
        below, above = ("early", "late") if self.variable.calendar else ("low", "high")
        return above if contrast > 0 else below


@dataclass(frozen=True)
class Profiles:
    """Each group's means, as groups by traits. A row counts only for the inputs that it has."""

    traits: tuple[Trait, ...]
    sizes: Floats
    means: Floats  # a share, for a category
    overall: Floats
    contrasts: Floats  # the means, in standard deviations from the overall mean
    noun: str

    @classmethod
    def of(cls, cases: Cases, labels: Ints, noun: str = "Cluster") -> Self:
        sizes = np.bincount(labels, cases.weights).astype(np.float64)
        traits, figures = [], []
        for variable, values in zip(cases.inputs, cases.x.T, strict=True):
            names = [f"{variable.name} = {label}" for label in variable.labels] or [variable.name]
            traits += [Trait(variable, name) for name in names]
            known = ~np.isnan(values)
            rows = values[known], cases.weights[known], labels[known]
            figures.append(_compare_means(*rows, len(sizes), len(variable.categories)))
        means, overall, contrasts = map(np.hstack, zip(*figures, strict=True))
        return cls(tuple(traits), sizes, means, overall, np.nan_to_num(contrasts), noun)

    @property
    def names(self) -> list[str]:
        return [f"{self.noun} {group + 1}" for group in range(len(self.sizes))]

    def ranked(self, group: int) -> Ints:
        """The traits, from that on which the group differs most."""
        return np.argsort(-abs(self.contrasts[group]).round(9), kind="stable")

    def summary(self, group: int) -> str:
        """The few traits on which a group differs most, at most one for each input."""
        found: dict[str, str] = {}
        for i in self.ranked(group):
            trait, contrast = self.traits[i], self.contrasts[group, i]
            if abs(contrast) < MIN_CONTRAST or len(found) == MAX_TRAITS:
                break
            variable, mean, overall = trait.variable, self.means[group, i], self.overall[i]
            words = f"{trait.name} ({trait.text(mean)} against {trait.text(overall)})"
            if not variable.is_category:
                found[variable.name] = f"{trait.side(contrast)} {words}"
            elif contrast > 0:
                found.setdefault(variable.name, words)
        return listed(found.values()) or "close to the average on every input"

    def in_words(self, names: Sequence[str] = ()) -> Table:
        total = self.sizes.sum()
        rows = [
            (str(group + 1), size, size / total, *names[group : group + 1], self.summary(group))
            for group, size in enumerate(self.sizes)
        ]
        return Table(
            title=f"{self.noun}s in words",
            columns=[self.noun, "Rows", "Share", *["Name"] * bool(names), "Compared with all rows"],
            rows=rows,
            headers=1,
            formats={"Rows": "count", "Share": "percent"},
        )

    def chart(self, key: str = "") -> Chart:
        separation = self.sizes @ self.contrasts**2
        shown = np.argsort(-separation, kind="stable")[:MAX_CHARTED]
        heat = Series(
            kind="heatmap",
            x=self.names,
            y=[self.traits[i].name for i in shown],
            z=self.contrasts.T[shown].round(2),
            text=[list(map(self.traits[i].text, self.means[:, i])) for i in shown],
            show_text=len(self.sizes) <= 12,
        )
        note = (
            "Blue is above the overall mean and orange below, in SDs. The most telling come first."
        )
        note = f"{note} {key}".strip()
        return Chart(title=f"{self.noun} profiles", series=[heat], note=note, wide=True)

    def table(self, key: str = "") -> Table:
        rows = [
            [trait.name, *(map(trait.text, means) if trait.variable.calendar else means)]
            for trait, means in zip(self.traits, np.c_[self.means.T, self.overall], strict=True)
        ]
        return Table(
            title=f"{self.noun} means",
            columns=["Input", *self.names, "All rows"],
            rows=rows,
            headers=1,
            note=f"For a category, its share of the rows. {key}".strip(),
        )


def _compare_means(
    values: Floats, weights: Floats, labels: Ints, groups: int, categories: int
) -> tuple[Floats, Floats, Floats]:
    """For one input's traits: the groups' means, the overall means and the contrasts."""
    scale = InputScale.learn(values, weights, categories)
    sizes = np.bincount(labels, weights, groups)
    shares = weights / sizes[labels]  # of the row's own group
    if categories:
        cells = labels * categories + values.astype(np.intp)
        means = np.bincount(cells, shares, groups * categories)
        overall = scale.counts / (scale.weight or 1)
        spreads = np.sqrt(np.abs(overall * (1 - overall)))
        spreads[spreads < 1e-6] = np.inf
    else:
        means = np.bincount(labels, shares * values, groups)
        overall, spreads = np.array([scale.centre]), scale.spread if scale.varies else np.inf
    table = np.where(sizes[:, None] > 0, means.reshape(groups, -1), np.nan)
    return table, np.where(len(values), overall, np.nan), (table - overall) / spreads


def cluster_map(points: Floats, labels: Ints, names: Sequence[str], seed: int) -> Chart:
    """The points on their first two principal components."""
    rows = sample_rows(len(points), MAX_POINTS, seed)
    centred = np.pad(points[rows] - points[rows].mean(axis=0), [(0, 0), (0, 1)])
    u, s, _ = np.linalg.svd(centred / (abs(centred).max() or 1), full_matrices=False)
    x, y = (u[:, :2] * np.sqrt(len(rows)) * s[:2] / (s[0] or 1)).round(3).T
    shown = (s[:2] ** 2).sum() / ((s**2).sum() or 1)
    series = []
    for k, name in enumerate(names):
        own = labels[rows] == k
        series.append(Series(kind="points", name=name, x=x[own], y=y[own], colour=k, size=6))
    return Chart(
        title="Map of the clusters",
        x_title="First principal component",
        y_title="Second principal component",
        series=series,
        note=f"This flat view shows {shown:.0%} of the spread among {len(rows):,} rows.",
        wide=True,
    )
