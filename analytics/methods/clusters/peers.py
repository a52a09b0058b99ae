"""Peer groups on mixed fields, by the log-likelihood distance of Chiu and others (2001).

A group describes each number by a mean and a variance, and each category by a share.
A row's deviation on a field is how much less likely its group would become by taking it in.
"""

from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.design import InputScale, standardise
from analytics.methods.clusters.kmeans import SEARCH_ROWS, best_centres
from analytics.methods.clusters.space import MAX_VALUE, ClusterSpace, nearest, size_ranks
from analytics.methods.sampling import sample_rows

RIDGE = 1 / 6  # added to every variance, so that a tight group does not make all else odd
MIN_SHARE = 0.02  # a smaller group is dissolved, or a few outliers would be their own peers
MIN_GAIN = 0.25  # of the best gain so far, for one more group
MAX_GROUPS = 15
MAX_ITER = 20


class MixedRows(NamedTuple):
    numbers: Floats  # standardised, with 0 where missing
    known: Floats  # 1 where `numbers` has a value
    codes: Ints  # a column of `PeerGroups.log_losses` for each category field
    n_codes: Ints  # for each category field


class MixedCoding:
    """Splits the inputs into numbers and categories. Missing or unseen is a category of its own."""

    def __init__(self, cases: Cases, scales: list[InputScale]) -> None:
        sizes = np.array([len(variable.categories) for variable in cases.inputs])
        self.numbers, self.categories = np.flatnonzero(sizes == 0), np.flatnonzero(sizes)
        self.scales = [scales[index] for index in self.numbers]
        self.n_codes = sizes[self.categories] + 1

    def rows(self, x: Floats) -> MixedRows:
        numbers = x[:, self.numbers]
        z, known = standardise(numbers, self.scales, MAX_VALUE), 1.0 - np.isnan(numbers)
        codes = np.nan_to_num(x[:, self.categories] + 1).astype(np.intp)
        return MixedRows(z, known, codes + self.n_codes.cumsum() - self.n_codes, self.n_codes)


class PeerGroups(NamedTuple):
    """Each array has a row for each group."""

    sizes: Floats
    means: Floats
    variances: Floats
    log_losses: Floats  # minus the log of each category's share

    @classmethod
    def of(cls, rows: MixedRows, weights: Floats, labels: Ints) -> Self:
        sizes = np.bincount(labels, weights).astype(np.float64)
        members, width = np.eye(len(sizes))[labels].T * weights, int(rows.n_codes.sum())
        known = members @ rows.known
        divisors = np.where(known > 0, known, 1)
        means = members @ rows.numbers / divisors
        squares = np.where(known > 0, members @ rows.numbers**2 / divisors, 1)
        counts = np.zeros(len(sizes) * width)
        for codes in rows.codes.T:
            counts += np.bincount(labels * width + codes, weights, len(counts))
        shares = (counts.reshape(len(sizes), width) + 0.5) / (sizes[:, None] + 0.5)
        return cls(sizes, means, np.maximum(squares - means**2, 0), -np.log(shares.clip(max=1)))

    def distances(self, rows: MixedRows) -> Floats:
        """Rows by groups: the sums of `deviations`, with the square multiplied out for speed."""
        precision = 0.5 / (self.variances + RIDGE)
        total = rows.numbers**2 @ precision.T - 2 * rows.numbers @ (self.means * precision).T
        total += rows.known @ ((self.means**2 - self.variances) * precision).T
        total += 0.5 * np.log1p(self.variances / RIDGE).sum(axis=1)
        by_code = np.ascontiguousarray(self.log_losses.T)
        for codes in rows.codes.T:
            total += by_code.take(codes, axis=0)
        return np.asarray(total)

    def deviations(self, rows: MixedRows, labels: Ints) -> Floats:
        """Rows by fields, numbers first. A missing number deviates by its group's average."""
        variances = self.variances[labels]
        excess = ((rows.numbers - self.means[labels]) ** 2 - variances) / (variances + RIDGE)
        numbers = 0.5 * (np.log1p(variances / RIDGE) + rows.known * excess)
        return np.hstack([numbers, self.log_losses[labels[:, None], rows.codes]])


def find_peers(cases: Cases, groups: int | None) -> tuple[MixedCoding, PeerGroups]:
    """Find that many peer groups, or add groups while each lowers the BIC by enough."""
    space = ClusterSpace.learn(cases, "standardise")
    sample = sample_rows(len(cases), SEARCH_ROWS, cases.seed)
    coding, weights = MixedCoding(cases, space.design.scales), cases.weights[sample]
    rows, points = coding.rows(cases.x[sample]), space.points(cases.x[sample])

    def fit_groups(k: int) -> tuple[PeerGroups, float]:
        # Outliers would each claim a starting centre, so the start does not see them.
        clipped = points.clip(-3, 3)
        labels = nearest(clipped, best_centres(clipped, weights, k, 3, MAX_ITER, cases.seed))[0]
        return _refine(rows, weights, labels)

    (peers, bic), best_gain, failures = fit_groups(groups or 1), 0.0, 0
    for k in range(2, 0 if groups else MAX_GROUPS + 1):
        candidate, new_bic = fit_groups(k)
        gain = (bic - new_bic) / max(1, len(candidate.sizes) - len(peers.sizes))
        if gain > MIN_GAIN * best_gain:
            peers, bic, best_gain, failures = candidate, new_bic, max(best_gain, gain), 0
        elif (failures := failures + 1) == 2:
            break
    if len(sample) < len(cases):
        rows = coding.rows(cases.x)
        labels = np.unique(peers.distances(rows).argmin(axis=1), return_inverse=True)[1]
        peers = PeerGroups.of(rows, cases.weights, labels)
    return coding, peers


def _refine(rows: MixedRows, weights: Floats, labels: Ints) -> tuple[PeerGroups, float]:
    """Describe the groups, move each row to its nearest, and repeat. Gives the BIC too."""
    n = weights.sum()
    for _ in range(MAX_ITER):
        sizes = np.bincount(labels, weights)
        labels = size_ranks(sizes)[labels]
        peers = PeerGroups.of(rows, weights, labels)
        large = max(1, int((sizes >= max(MIN_SHARE * n, 5)).sum()))
        peers = PeerGroups(*(array[:large] for array in peers))
        distances = peers.distances(rows)
        previous, labels = labels, distances.argmin(axis=1)
        if np.array_equal(previous, labels):
            break
    # Saying which group a row is in has a price too; without it, any split would seem to help.
    cost = weights @ (distances.min(axis=1) - np.log(peers.sizes / n)[labels])
    parameters = large * (2 * rows.numbers.shape[1] + int((rows.n_codes - 2).sum()) + 1)
    return peers, float(2 * cost + parameters * np.log(max(n, 2)))
