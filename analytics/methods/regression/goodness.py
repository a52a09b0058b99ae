"""Tests of whether fitted probabilities match the classes that were observed."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import special

from analytics.arrays import Floats, Ints
from analytics.base.report import Block, Chart, Series, Table
from analytics.evaluate.charts import confusion_table
from analytics.methods.equations.classification import classified
from analytics.methods.terms.terms import Terms

GROUPS = 10


class Cells(NamedTuple):
    """Observed and expected counts of each class (columns) in groups of rows."""

    observed: Floats
    expected: Floats

    @classmethod
    def by_pattern(cls, terms: Terms, weights: Floats, probabilities: Floats) -> Self:
        """A group for each distinct combination of the model's inputs."""
        cases, used = terms.cases, terms.inputs
        x = np.zeros((len(cases), len(used) + 1))
        x[:, 1:] += terms.filled(cases.x)[:, used]
        patterns = np.unique(x.view(f"V{x.shape[1] * x.itemsize}").ravel(), return_inverse=True)[1]
        rows = cls(
            np.eye(cases.classes)[cases.y] * weights[:, None], probabilities * weights[:, None]
        )
        return rows.pooled(patterns)

    def pooled(self, groups: Ints) -> Self:
        observed, expected = (
            np.array([np.bincount(groups, it) for it in part.T], float).T for part in self
        )
        return type(self)(observed, expected)

    def by_risk(self, base: int) -> Self:
        """Tenths of the rows, from the likeliest to be in the base class to the least likely."""
        sizes = self.observed.sum(axis=1)
        order = np.argsort(-self.expected[:, base] / sizes, kind="stable")
        tenths = np.empty(len(sizes), np.intp)
        tenths[order] = GROUPS * (np.cumsum(sizes[order]) - sizes[order] / 2) / sizes.sum()
        return self.pooled(np.unique(tenths, return_inverse=True)[1])

    def orderings(self) -> float:
        """Twice the log of the number of ways to deal each group's classes among its rows."""
        sizes = self.observed.sum(axis=1)
        return float(
            2 * (special.gammaln(sizes + 1).sum() - special.gammaln(self.observed + 1).sum())
        )

    def pearson(self) -> float:
        return float(
            ((self.observed - self.expected) ** 2 / np.maximum(self.expected, 1e-200)).sum()
        )

    def deviance(self) -> float:
        return max(0.0, float(2 * special.rel_entr(self.observed, self.expected + 1e-200).sum()))


class Goodness:
    """The "Fit" section of a logistic regression. `base` is the place of the base class."""

    def __init__(self, terms: Terms, weights: Floats, probabilities: Floats, base: int) -> None:
        self.cases, self.probabilities = terms.cases, probabilities
        self.patterns = Cells.by_pattern(terms, weights, probabilities)
        self.tenths = self.patterns.by_risk(base)
        self.tests = goodness_of_fit(self.patterns, self.tenths, len(terms.columns))

    def blocks(self) -> list[Block]:
        note = "A small p means a poor fit."
        if (self.patterns.expected < 5).mean() > 0.2:
            note += " Most patterns of inputs have few rows here, so trust only Hosmer-Lemeshow."
        positive = self.cases.target.labels[self.cases.positive]
        return [
            self._plot(positive),
            Table.of("Goodness of fit", self.tests, note=note),
            confusion_table("Classification table", classified(self.cases, self.probabilities)),
            Table.of("Hosmer-Lemeshow groups", self._groups()),
            Table.of(
                "Concordance",
                concordance(self.patterns, self.cases.positive),
                note=f"Over all pairs of training rows with just one in “{positive}”.",
                formats=dict.fromkeys(("Concordant", "Discordant", "Tied"), "percent"),
            ),
        ]

    def _plot(self, positive: str) -> Chart:
        observed, expected = (it[:, self.cases.positive] / it.sum(axis=1) for it in self.tenths)
        return Chart(
            title="Observed against expected",
            x_title="Expected share",
            y_title="Observed share",
            series=[
                Series(kind="points", x=expected, y=observed),
                Series(x=[0, 1], y=[0, 1], guide=True),
            ],
            note=f"The share of “{positive}” in each Hosmer-Lemeshow group.",
            percent="xy",
        )

    def _groups(self) -> pd.DataFrame:
        columns = {
            f"{kind} {label}": counts[:, place]
            for place, label in enumerate(self.cases.target.labels)
            for kind, counts in zip(("Observed", "Expected"), self.tenths, strict=True)
        }
        return pd.DataFrame(columns, pd.RangeIndex(1, len(self.tenths.observed) + 1, name="Group"))


def goodness_of_fit(patterns: Cells, tenths: Cells, columns: int) -> pd.DataFrame:
    """With more than two classes, Hosmer-Lemeshow is that of Fagerland, Hosmer and Bofin (2008)."""
    equations, spare = patterns.observed.shape[1] - 1, len(patterns.observed) - columns
    statistics = np.array([tenths.pearson(), patterns.pearson(), patterns.deviance()])
    df = equations * np.maximum([len(tenths.observed) - 2, spare, spare], 0)
    return pd.DataFrame(
        {
            "Chi-square": statistics,
            "df": df,
            "p": np.where(df > 0, special.chdtrc(df, statistics), np.nan),
        },
        pd.Index(["Hosmer-Lemeshow", "Pearson", "Deviance"], name="Test"),
    )


def concordance(patterns: Cells, positive: int) -> pd.DataFrame:
    """Over all pairs of a positive row and another: is the positive one given the higher probability?"""
    sizes, found = patterns.observed.sum(axis=1), patterns.observed[:, positive]
    ranks = np.unique((patterns.expected[:, positive] / sizes).round(13), return_inverse=True)[1]
    hits, misses = np.bincount(ranks, found), np.bincount(ranks, sizes - found)
    pairs, n = hits.sum() * misses.sum(), sizes.sum()
    concordant, tied = hits @ (np.cumsum(misses) - misses), hits @ misses
    lead = 2 * concordant + tied - pairs
    figures = {
        "Concordant": concordant / pairs,
        "Discordant": (concordant - lead) / pairs,
        "Tied": tied / pairs,
        "Somers' D": lead / pairs,
        "Gamma": lead / (pairs - tied) if len(hits) > 1 else np.nan,
        "Tau-a": lead / (n * (n - 1) / 2),
        "Concordance C": (concordant + tied / 2) / pairs,
    }
    return pd.DataFrame([figures])
