"""Tests of whether fitted probabilities match the classes that were observed."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats, Ints
from analytics.base.model import Model
from analytics.base.report import Block, Chart, Series, Table
from analytics.evaluate.charts import confusion_table
from analytics.methods.equations.classification import classified
from analytics.methods.terms.terms import Terms

GROUPS = 10


class GroupCounts(NamedTuple):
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
        observed = np.eye(cases.classes)[cases.y]
        return cls(observed * weights[:, None], probabilities * weights[:, None]).pool(patterns)

    def pool(self, groups: Ints) -> Self:
        def totals(counts: Floats) -> Floats:
            return np.array([np.bincount(groups, column) for column in counts.T], float).T

        return type(self)(totals(self.observed), totals(self.expected))

    def by_risk(self, base: int) -> Self:
        """Tenths of the rows, from the likeliest to be in the base class to the least likely."""
        sizes = self.observed.sum(axis=1)
        order = np.argsort(-self.expected[:, base] / sizes, kind="stable")
        deciles = np.empty(len(sizes), np.intp)
        deciles[order] = GROUPS * (np.cumsum(sizes[order]) - sizes[order] / 2) / sizes.sum()
        return self.pool(np.unique(deciles, return_inverse=True)[1])

    def pooling_constant(self) -> float:
        """Twice the log of the number of ways to deal each group's classes among its rows."""
        log_ways = scipy.special.gammaln(self.observed.sum(axis=1) + 1).sum()
        return 2 * (log_ways - scipy.special.gammaln(self.observed + 1).sum())

    def pearson(self) -> float:
        squares = (self.observed - self.expected) ** 2
        return (squares / np.maximum(self.expected, 1e-200)).sum()

    def deviance(self) -> float:
        return max(0.0, 2 * scipy.special.rel_entr(self.observed, self.expected + 1e-200).sum())


class GoodnessOfFit:
    """The "Fit" section of a logistic regression. `base` is the index of the base class."""

    def __init__(self, terms: Terms, weights: Floats, probabilities: Floats, base: int) -> None:
        self.cases, self.probabilities = terms.cases, probabilities
        self.patterns = GroupCounts.by_pattern(terms, weights, probabilities)
        self.deciles = self.patterns.by_risk(base)
        self.tests = self._tests(len(terms.columns))

    def _tests(self, n_columns: int) -> pd.DataFrame:
        """For more than two classes, Hosmer-Lemeshow follows Fagerland, Hosmer and Bofin (2008)."""
        deciles, patterns = self.deciles, self.patterns
        statistics = [deciles.pearson(), patterns.pearson(), patterns.deviance()]
        spare = len(patterns.observed) - n_columns
        df = (self.cases.classes - 1) * np.maximum([len(deciles.observed) - 2, spare, spare], 0)
        p = np.where(df > 0, scipy.special.chdtrc(df, statistics), np.nan)
        index = pd.Index(["Hosmer-Lemeshow", "Pearson", "Deviance"], name="Test")
        return pd.DataFrame({"Chi-square": statistics, "df": df, "p": p}, index)

    def blocks(self, model: Model) -> list[Block]:
        note = "A small p means a poor fit."
        if (self.patterns.expected < 5).mean() > 0.2:
            note += " Most patterns of inputs have few rows here, so trust only Hosmer-Lemeshow."
        positive = self.cases.target.labels[self.cases.positive]
        return [
            self._plot(positive),
            Table.of("Goodness of fit", self.tests, note=note),
            confusion_table(
                "Classification table", classified(model, self.cases, self.probabilities)
            ),
            Table.of("Hosmer-Lemeshow groups", self._groups()),
            Table.of(
                "Concordance",
                concordance(self.patterns, self.cases.positive),
                note=f"Over all pairs of training rows with just one in “{positive}”.",
                formats=dict.fromkeys(("Concordant", "Discordant", "Tied"), "percent"),
            ),
        ]

    def _plot(self, positive: str) -> Chart:
        observed, expected = (n[:, self.cases.positive] / n.sum(axis=1) for n in self.deciles)
        points = Series(kind="points", x=expected, y=observed)
        return Chart(
            title="Observed against expected",
            x_title="Expected share",
            y_title="Observed share",
            series=[points, Series(x=[0, 1], y=[0, 1], guide=True)],
            note=f"The share of “{positive}” in each Hosmer-Lemeshow group.",
            percent="xy",
        )

    def _groups(self) -> pd.DataFrame:
        columns = {
            f"{kind} {label}": counts[:, k]
            for k, label in enumerate(self.cases.target.labels)
            for kind, counts in zip(("Observed", "Expected"), self.deciles, strict=True)
        }
        return pd.DataFrame(columns, pd.RangeIndex(1, len(self.deciles.observed) + 1, name="Group"))


def concordance(patterns: GroupCounts, positive: int) -> pd.DataFrame:
    """How often a positive row has a higher probability than a negative one, over all such pairs.

    Unlike SciPy's `somersd`, it takes fractional weights.
    """
    sizes, found = patterns.observed.sum(axis=1), patterns.observed[:, positive]
    ranks = np.unique((patterns.expected[:, positive] / sizes).round(13), return_inverse=True)[1]
    positives, negatives = np.bincount(ranks, found), np.bincount(ranks, sizes - found)
    pairs, n = positives.sum() * negatives.sum(), sizes.sum()
    concordant, tied = positives @ (np.cumsum(negatives) - negatives), positives @ negatives
    lead = 2 * concordant + tied - pairs  # concordant less discordant
    figures = {
        "Concordant": concordant / pairs,
        "Discordant": (concordant - lead) / pairs,
        "Tied": tied / pairs,
        "Somers' D": lead / pairs,
        "Gamma": lead / (pairs - tied) if len(positives) > 1 else np.nan,
        "Tau-a": lead / (n * (n - 1) / 2),
        "Concordance C": (concordant + tied / 2) / pairs,
    }
    return pd.DataFrame([figures])
