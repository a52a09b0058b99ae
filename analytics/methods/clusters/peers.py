"""Peer groups on mixed fields, by the log-likelihood distance of Chiu and others (2001).

A group describes each number by a mean and a variance, and each category by a share.
A row's deviation on a field is how much less likely its group would become by taking it in.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.design import Design
from analytics.methods.clusters.kmeans import best_centres
from analytics.methods.clusters.space import FARTHEST, ClusterSpace, nearest
from analytics.methods.sampling import some_rows

CUSHION = 1 / 6  # added to every variance, so that a tight group does not make all else odd
SMALLEST = 0.02  # a smaller group is dissolved, or a few outliers would be their own peers
WORTHWHILE = 0.25  # of the best gain so far, for one more group
ROUNDS = 20
SEARCH_ROWS = 5_000


class MixedRows(NamedTuple):
    numbers: Floats  # standardised, with 0 in the gaps
    known: Floats  # 1 where `numbers` has a value
    codes: Ints  # a column of `Peers.surprises` for each category field


@dataclass(frozen=True)
class Coding:
    """A missing or unseen category is a category of its own."""

    numbers: list[int]  # the places of the inputs of each kind
    categories: list[int]
    centres: Floats
    scales: Floats
    sizes: Ints

    @classmethod
    def learn(cls, cases: Cases, design: Design) -> Self:
        plain = [at for at, column in enumerate(design.columns) if column.category is None]
        categories = [at for at, variable in enumerate(cases.inputs) if variable.is_category]
        sizes = np.array([len(cases.inputs[at].categories) + 1 for at in categories], np.intp)
        numbers = [design.columns[at].input for at in plain]
        return cls(numbers, categories, design.centres[plain], design.scales[plain], sizes)

    def rows(self, x: Floats) -> MixedRows:
        with np.errstate(over="ignore"):
            numbers = ((x[:, self.numbers] - self.centres) / self.scales).clip(-FARTHEST, FARTHEST)
        gaps = np.isnan(numbers)
        numbers[gaps] = 0
        codes = np.nan_to_num(x[:, self.categories] + 1).astype(np.intp)
        return MixedRows(numbers, 1.0 - gaps, codes + self.sizes.cumsum() - self.sizes)


@dataclass(frozen=True)
class Peers:
    """Each array has a row for each group."""

    sizes: Floats
    means: Floats
    variances: Floats
    surprises: Floats  # minus the log of each category's share

    @classmethod
    def of(cls, rows: MixedRows, weights: Floats, labels: Ints, coding: Coding) -> Self:
        sizes = np.bincount(labels, weights).astype(np.float64)
        members, width = np.eye(len(sizes))[labels].T * weights, int(coding.sizes.sum())
        known = members @ rows.known
        means = members @ rows.numbers / np.where(known > 0, known, 1)
        squares = np.where(known > 0, members @ rows.numbers**2 / np.where(known > 0, known, 1), 1)
        counts = np.zeros(len(sizes) * width)
        for codes in rows.codes.T:
            counts += np.bincount(labels * width + codes, weights, len(counts))
        shares = (counts.reshape(len(sizes), width) + 0.5) / (sizes[:, None] + 0.5)
        return cls(sizes, means, np.maximum(squares - means**2, 0), -np.log(shares.clip(max=1)))

    def distances(self, rows: MixedRows) -> Floats:
        """Rows by groups: the sums of `deviations`, with the square multiplied out for speed."""
        precision = 0.5 / (self.variances + CUSHION)
        total = rows.numbers**2 @ precision.T - 2 * rows.numbers @ (self.means * precision).T
        total += rows.known @ ((self.means**2 - self.variances) * precision).T
        total += 0.5 * np.log1p(self.variances / CUSHION).sum(axis=1)
        by_code = np.ascontiguousarray(self.surprises.T)
        for codes in rows.codes.T:
            total += by_code.take(codes, axis=0)
        return np.asarray(total)

    def deviations(self, rows: MixedRows, labels: Ints) -> Floats:
        """Rows by fields, numbers first. A missing number deviates by its group's average."""
        variances = self.variances[labels]
        excess = ((rows.numbers - self.means[labels]) ** 2 - variances) / (variances + CUSHION)
        numbers = 0.5 * (np.log1p(variances / CUSHION) + rows.known * excess)
        return np.hstack([numbers, self.surprises[labels[:, None], rows.codes]])


def find_peers(cases: Cases, groups: int | None, most: int) -> tuple[Coding, Peers]:
    """Adds groups while each lowers the BIC by a worthwhile amount."""
    space = ClusterSpace.learn(cases, "standardise")
    sample = some_rows(len(cases), SEARCH_ROWS, cases.seed)
    coding, weights = Coding.learn(cases, space.design), cases.weights[sample]
    rows, points = coding.rows(cases.x[sample]), space.points(cases.x[sample])

    def attempt(k: int) -> tuple[Peers, float]:
        # Wild values would each claim a starting centre, so the start does not see them.
        tame = points.clip(-3, 3)
        labels = nearest(tame, best_centres(tame, weights, k, 3, ROUNDS, cases.seed))[0]
        return _settle(rows, weights, labels, coding)

    (peers, bic), best_gain, misses = attempt(groups or 1), 0.0, 0
    for k in range(2, 0 if groups else most + 1):
        candidate, its_bic = attempt(k)
        gain = (bic - its_bic) / max(1, len(candidate.sizes) - len(peers.sizes))
        if gain > WORTHWHILE * best_gain:
            peers, bic, best_gain, misses = candidate, its_bic, max(best_gain, gain), 0
        elif (misses := misses + 1) == 2:
            break
    if len(sample) < len(cases):
        rows = coding.rows(cases.x)
        labels = np.unique(peers.distances(rows).argmin(axis=1), return_inverse=True)[1]
        peers = Peers.of(rows, cases.weights, labels, coding)
    return coding, peers


def _settle(rows: MixedRows, weights: Floats, labels: Ints, coding: Coding) -> tuple[Peers, float]:
    """Describe the groups, move each row to its nearest, and repeat. Gives the BIC too."""
    n = weights.sum()
    for _ in range(ROUNDS):
        sizes = np.bincount(labels, weights)
        labels = np.argsort(np.argsort(-sizes, kind="stable"))[labels]  # the largest comes first
        peers = Peers.of(rows, weights, labels, coding)
        large = max(1, int((sizes >= max(SMALLEST * n, 5)).sum()))
        peers = Peers(*(array[:large] for array in vars(peers).values()))
        distances = peers.distances(rows)
        if np.array_equal(labels, labels := distances.argmin(axis=1)):
            break
    # Saying which group a row is in has a price too; without it, any split would seem to help.
    cost = weights @ (distances.min(axis=1) - np.log(peers.sizes / n)[labels])
    parameters = large * (2 * len(coding.numbers) + int((coding.sizes - 2).sum()) + 1)
    return peers, float(2 * cost + parameters * np.log(max(n, 2)))
