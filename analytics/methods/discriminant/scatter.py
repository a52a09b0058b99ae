"""How the columns vary within and between groups, and selection by Wilks' lambda."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.methods.equations.classification import check_classes
from analytics.methods.numerics.gram import (
    Columns,
    compact,
    cross_products,
    log_determinants,
    square,
    sweep,
)
from analytics.methods.selection.search import Fit, Search, Tests, prediction_errors


@dataclass(frozen=True)
class Scatter:
    """The sums from which the analysis is solved. scikit-learn's is slower and takes no weights."""

    sizes: Floats  # of the groups
    means: Floats  # groups by columns
    within: Floats  # sums of squares and cross-products about the groups' means
    total: Floats  # and about the grand mean

    @property
    def df(self) -> float:
        return float(self.sizes.sum() - len(self.sizes))

    @property
    def grand_mean(self) -> Floats:
        return np.asarray(self.sizes @ self.means / self.sizes.sum())

    def subset(self, columns: Columns) -> "Scatter":
        within, total = square(self.within, columns), square(self.total, columns)
        return Scatter(self.sizes, self.means[:, columns], within, total)

    @cached_property
    def whitening(self) -> Floats:
        """Turns rows into points whose scatter within groups is the identity."""
        root = np.linalg.cholesky(self.within).T
        return np.asarray(scipy.linalg.lapack.dtrtri(root)[0]) if len(root) else root

    def fisher_functions(self, priors: Floats, origin: Floats | float = 0.0) -> Floats:
        """Each group's constant and slopes. A row belongs to the group that scores it highest."""
        means = self.means - origin
        slopes = means @ self.whitening @ self.whitening.T * self.df
        return np.column_stack([np.log(priors) - (slopes * means).sum(axis=1) / 2, slopes])

    def canonical_functions(self) -> tuple[Floats, Floats]:
        """The eigenvalues and eigenvectors of inverse(within) @ between, the largest first."""
        between = np.sqrt(self.sizes)[:, None] * (self.means - self.grand_mean) @ self.whitening
        _, singular, vectors = np.linalg.svd(between, full_matrices=False)
        count = min(len(self.within), len(self.sizes) - 1)
        directions = self.whitening @ vectors[:count].T * np.sqrt(self.df)
        # A function's sign is arbitrary, so the last group is put on its positive side.
        signs = np.where((self.means[-1] - self.grand_mean) @ directions < 0, -1, 1)
        return singular[:count] ** 2, directions * signs


def rao_test(log_lambda: Floats, columns: Ints, between: int, within: Floats) -> Tests:
    """Rao's F for Wilks' lambda. It is exact for up to two columns or up to three groups."""
    df = columns * float(between)
    denominator = columns**2 + between**2 - 5
    root = np.sqrt(np.where(denominator > 0, (df**2 - 4) / np.maximum(denominator, 1), 1))
    df_error = (within + (between - columns - 1) / 2) * root - df / 2 + 1
    f = np.expm1(-log_lambda / root) * df_error / df
    return Tests(f, df, scipy.special.fdtrc(df, df_error, f))


class WilksSearch(Search):
    """The deviance is n log(lambda), where lambda is the share of variation left within groups."""

    statistic = "F"

    def __init__(self, cases: Cases, matrix: Floats, equal_priors: bool) -> None:
        super().__init__(cases, matrix)
        check_classes(cases)
        members = (np.arange(cases.classes)[:, None] == cases.y) * cases.weights
        sizes = members.sum(axis=1)
        means = members @ matrix / sizes[:, None]
        products = cross_products(compact(matrix), cases.weights)
        self.variation, self.squares = products - (means.T * sizes) @ means, products.diagonal()
        self.scatter = Scatter(sizes, means, self.variation, sweep(products, [0]))
        self.priors = np.full(len(sizes), 1 / len(sizes)) if equal_priors else sizes / self.rows
        self.equations, self.room = cases.classes - 1, self.rows - cases.classes

    def refit(self, columns: Columns, near: Fit | None) -> Fit:
        scatter, estimates = self.scatter.subset(columns[1:]), np.zeros(self.scatter.means.shape)
        estimates[:, columns] = scatter.fisher_functions(self.priors)
        log_lambda = np.linalg.slogdet(scatter.within)[1] - np.linalg.slogdet(scatter.total)[1]
        return Fit(columns, estimates, float(self.rows * log_lambda))

    def gains(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        within, total = (log_determinants(swept, groups) for swept in self._swept(fit))
        return np.maximum((total - within) * self.rows, 0)

    def losses(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        within, total = (log_determinants(-swept, groups) for swept in self._swept(fit))
        return np.maximum((within - total) * self.rows, 0)

    def test(self, changes: Floats, widths: Ints, larger: Ints) -> Tests:
        others = larger - widths - 1
        return rao_test(-changes / self.rows, widths, self.equations, self.scatter.df - others)

    def errors(self, fit: Fit, cases: Cases, matrix: Floats) -> dict[str, float]:
        return prediction_errors(scipy.special.softmax(fit.estimates @ matrix.T, axis=0), cases)

    def figures(self, fit: Fit) -> dict[str, float]:
        return {"Wilks' lambda": np.exp(fit.deviance / self.rows)}

    def _swept(self, fit: Fit) -> tuple[Floats, Floats]:
        inside = fit.columns[1:]
        return sweep(self.scatter.within, inside), sweep(self.scatter.total, inside)
