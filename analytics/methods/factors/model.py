"""A fitted component or factor analysis.

The correlation matrix is taken as L L', plus each field's unique variance on the diagonal if there
are factors. The loadings L, fields by factors, are extracted, rotated, and turned into score weights.
"""

from itertools import compress

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.factors import extraction
from analytics.methods.factors.options import PcaOptions
from analytics.methods.factors.rotation import Axes, rotate
from analytics.methods.factors.standardising import Standardiser
from analytics.methods.numerics.gram import cross_products
from analytics.words import count, listed

MAX_FIELDS = 1_000
MAX_FACTORED = 300
MAX_ROTATED = 60
NEGLIGIBLE = 1e-11  # of the largest eigenvalue; a smaller one is rounding error
KINDS = {
    "components": "principal component",
    "principal_axis": "principal-axis factor",
    "maximum_likelihood": "maximum-likelihood factor",
}


class FactorSolution(Model):
    fallback = "the training mean"

    def __init__(self, training: Cases, method: PcaOptions) -> None:
        super().__init__(training)
        self.method = method
        self.noun = "component" if method.extraction == "components" else "factor"
        self.cases, self.notices = method.usable(training)
        self.rows = self.cases.weights.sum()
        self.standardiser = self._standardiser()
        self.names = self.standardiser.names
        standard = self.standardiser.matrix(self.cases.x)
        self.correlations = cross_products(standard, self.cases.weights) / (self.rows - 1)

        self.scales = self._scales()  # each field's standard deviation, as the analysis sees it
        matrix = self.correlations * np.outer(self.scales, self.scales)
        self.eigenvalues = np.maximum(np.linalg.eigvalsh(matrix)[::-1], 0)
        self.thresholds = self._thresholds()
        self.extraction = self._extract(matrix, self._n_factors())
        self.loadings = self._drop_empty(self.extraction.loadings)
        self.loadings *= self._signs(self.loadings)
        self.rotated = method.rotation != "none" and self.loadings.shape[1] > 1
        self.axes = self._rotate()

        # Components are exact sums of the fields. Factors can only be estimated, by regression.
        if self.noun == "component":
            weights = self.loadings / (self.loadings**2).sum(axis=0) * self.scales[:, None]
        else:
            weights = np.linalg.solve(self.correlations, self.loadings / self.scales[:, None])
        self.score_weights = weights @ self.axes.directions
        self.titles = [f"{self.noun.capitalize()} {k + 1}" for k in range(weights.shape[1])]
        self.name = self._name()

    @property
    def size(self) -> str:
        return count(len(self.titles), self.noun)

    def estimate(self, x: Floats) -> Floats:
        """Each row's scores."""
        return np.asarray(self.standardiser.matrix(x) @ self.score_weights)

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        return pd.DataFrame(self.estimate_rows(data), columns=self.titles)

    def redundant_fields(self) -> list[str]:
        """The fields that are exact combinations of one another."""
        values, vectors = extraction.eigen(self.correlations)
        involved = (vectors[:, values < NEGLIGIBLE * values[0]] ** 2).sum(axis=1) > 1e-8
        return list(compress(self.names, involved))

    def _name(self) -> str:
        details = [
            count(len(self.titles), KINDS[self.method.extraction]),
            self.method.rotation * self.rotated,
            "of covariances" * bool((self.scales != 1).any()),
        ]
        return ", ".join(filter(None, details))

    def _standardiser(self) -> Standardiser:
        if self.rows < 2:
            raise InputError("The weight field adds up to under two rows. Scale it up.")
        found = Standardiser.learn(self.cases)
        limit = MAX_FIELDS if self.noun == "component" else MAX_FACTORED
        if not 2 <= len(found.parts) <= limit:
            raise InputError(
                f"This analysis needs 2 to {limit:,} columns that vary, and there "
                f"{'is' if len(found.parts) == 1 else 'are'} {len(found.parts):,} in "
                f"{listed(self.cases.names)}. Choose other inputs."
            )
        if found.constant:
            self.note(f"Left out for never varying: {listed(found.constant)}.", warning=True)
        if coded := listed(v.name for v in self.inputs if len(v.labels) > 2 and not v.ordered):
            self.note(f"Entered as a 0 or 1 column for each category but the last: {coded}.")
        return found

    def _scales(self) -> Floats:
        spreads = self.standardiser.spreads
        if self.method.matrix == "correlation" or self.method.extraction == "maximum_likelihood":
            return np.ones(len(spreads))
        if (extreme := np.abs(np.log10(spreads))).max() > 50:
            name = self.names[extreme.argmax()]
            raise InputError(
                f"{name} is too large or small to square. Rescale it, or use correlations."
            )
        return spreads

    def _thresholds(self) -> Floats:
        """What each eigenvalue must exceed to be kept."""
        if self.method.rule == "parallel":
            return extraction.random_eigenvalues(self.rows, self.scales, self.cases.seed)
        return np.full(len(self.names), self.method.min_eigenvalue * self.eigenvalues.mean())

    def _n_factors(self) -> int:
        method, values = self.method, self.eigenvalues
        rank = int((values > NEGLIGIBLE * values[0]).sum())
        if method.components and method.components > rank:
            raise InputError(
                f"{listed(self.names)} vary in only {count(rank, 'direction')}, "
                f"so {method.components:,} cannot be kept. Ask for fewer."
            )
        if method.components:
            return method.components
        passed = int(np.cumprod(values > self.thresholds * (1 + 1e-12))[:rank].sum())
        if not passed:
            text = f"No {self.noun} passes the rule, so the fields share little."
            self.note(f"{text} The first is shown.", warning=True)
        return passed or 1

    def _extract(self, matrix: Floats, wanted: int) -> extraction.Extraction:
        if self.noun == "component":
            return extraction.principal_components(matrix, wanted)
        if redundant := self.redundant_fields():
            raise InputError(
                f"Factoring cannot separate {listed(redundant)}, as they determine one another in "
                "these rows. Leave one out, or use principal components."
            )
        size, is_ml = len(matrix), self.method.extraction == "maximum_likelihood"
        if wanted >= size or (is_ml and (size - wanted) ** 2 < size + wanted):
            raise InputError(
                f"{count(size, 'field')} cannot support {count(wanted, 'factor')}. "
                "Ask for fewer, or use principal components."
            )
        factor = extraction.maximum_likelihood if is_ml else extraction.principal_axes
        found = factor(matrix, wanted, self.method.max_iterations)
        if found.heywood.any():
            self.note(
                f"Heywood case: the factors claim all the variance of "
                f"{listed(np.array(self.names)[found.heywood])}, which no measured field allows. "
                "Do not trust this solution: try fewer factors or principal components.",
                warning=True,
            )
        if found.unconverged is not None:
            self.note(
                f"Factoring did not converge: after {count(found.iterations, 'iteration')} the "
                f"communality of {self.names[found.unconverged]} was still moving. "
                "Allow more iterations, or ask for fewer factors.",
                warning=True,
            )
        return found

    def _drop_empty(self, loadings: Floats) -> Floats:
        """Without the factors that turned out to explain nothing."""
        nonempty = ((loadings / self.scales[:, None]) ** 2).sum(axis=0) > NEGLIGIBLE / 10
        if not nonempty.any():
            names = listed(self.names)
            raise InputError(f"{names} share nothing to factor. Choose related fields.")
        if not nonempty.all():
            self.note(f"Only {count(nonempty.sum(), self.noun)} could be extracted.", warning=True)
        return loadings[:, nonempty]

    def _signs(self, loadings: Floats) -> Floats:
        """Each axis points the way that its loadings add up to; a tie goes by the fields' names."""
        ranks = np.argsort(np.argsort(self.names))
        return np.where((1 + 1e-7 / (1 + ranks)) @ loadings < 0, -1.0, 1.0)

    def _rotate(self) -> Axes:
        kept = self.loadings.shape[1]
        if not self.rotated:
            if self.method.rotation != "none":
                self.note(f"A single {self.noun} cannot be rotated.")
            return Axes(np.eye(kept))
        if kept > MAX_ROTATED:
            raise InputError(f"At most {MAX_ROTATED} axes can be rotated, not {kept}. Keep fewer.")
        axes = rotate(self.loadings, self.method)
        if axes.collapsed:
            raise InputError(
                f"The {self.method.rotation} rotation folded two axes into one. "
                "Lower its setting, keep fewer axes, or use varimax."
            )
        if not axes.converged:
            text = "The rotation did not converge. Keep fewer axes, or try another."
            self.note(text, warning=True)
        variances = ((self.loadings @ axes.directions) ** 2).sum(axis=0)
        order = np.argsort(-variances.round(10), kind="stable")
        signed = axes.directions * self._signs(axes.pattern(self.loadings))
        return axes._replace(directions=signed[:, order])
