"""Principal components and factor analysis: a few scores in place of many related fields."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.gaps import CompleteRows
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Report
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.methods.factors import extraction
from analytics.methods.factors.options import FactorOptions
from analytics.methods.factors.report import FactorReport
from analytics.methods.factors.rotation import Axes, rotate
from analytics.methods.factors.standardising import Standardiser
from analytics.methods.numerics.gram import cross_products
from analytics.words import count, listed

MOST_FIELDS = 1_000
MOST_FACTORED = 300
MOST_ROTATED = 60
NOTHING = 1e-11  # of the largest eigenvalue; a smaller one is rounding error
SUMMARISED = "is summarised by scores"  # the caveat of a field that the recipe step has replaced
KINDS = {
    "components": "principal component",
    "principal_axis": "principal-axis factor",
    "maximum_likelihood": "maximum-likelihood factor",
}
SCORE_LABEL = "Component or factor score"


class Pca(CompleteRows, FactorOptions):
    """Finds the few directions along which many related fields vary together."""

    key = "pca"
    title = "Principal components"
    purpose = "describe"
    sorts_inputs = False

    hide_below: float = option(
        0.3,
        "Hide loadings below",
        "Blanks small loadings in the sorted table, so that the pattern stands out.",
        ge=0,
        le=1,
        expert=True,
    )

    @classmethod
    def accepts(cls, field: Field) -> bool:
        """Measurements and ratings: the original ones, even when the recipe has scored them."""
        is_input = field.role == "input" or (field.role == "none" and field.caveat == SUMMARISED)
        return is_input and field.level in ("continuous", "ordinal") and field.label != SCORE_LABEL

    def fit(self, cases: Cases) -> "FactorModel":
        return FactorModel(cases, self)


class FactorModel(Model):
    fallback = "the training mean"

    def __init__(self, training: Cases, method: Pca) -> None:
        super().__init__(training)
        self.method, self.noun = (
            method,
            "component" if method.extraction == "components" else "factor",
        )
        self.cases, self.notices = method.usable(training)
        self.rows = self.cases.weights.sum()
        self.standardiser = self._standardiser()
        self.names = self.standardiser.names
        standard = self.standardiser.matrix(self.cases.x)
        self.correlations = cross_products(standard, self.cases.weights) / (self.rows - 1)

        self.units = self._units()  # each field's standard deviation, as the analysis sees it
        matrix = self.correlations * np.outer(self.units, self.units)
        self.eigenvalues = np.maximum(np.linalg.eigvalsh(matrix)[::-1], 0)
        self.chance: Floats | None = None
        self.extraction = self._extract(matrix, self._count())
        self.loadings = self._real(self.extraction.loadings)
        self.loadings *= self._signs(self.loadings)
        self.axes = self._rotate()

        # Components are exact sums of the fields. Factors can only be estimated, by regression.
        if self.noun == "component":
            weights = self.loadings / (self.loadings**2).sum(axis=0) * self.units[:, None]
        else:
            weights = np.linalg.solve(self.correlations, self.loadings / self.units[:, None])
        self.score_weights = weights @ self.axes.directions
        self.titles = [f"{self.noun.capitalize()} {k + 1}" for k in range(weights.shape[1])]
        self.name = self._name()

    def estimate(self, x: Floats) -> Floats:
        """Each row's scores."""
        return np.asarray(self.standardiser.matrix(x) @ self.score_weights)

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        return pd.DataFrame(self.estimate_rows(data), columns=self.titles)

    def describe(self) -> Report:
        return FactorReport(self).build()

    def redundant(self) -> list[str]:
        """The fields that are exact combinations of one another."""
        values, vectors = extraction.eigen(self.correlations)
        involved = (vectors[:, values < NOTHING * values[0]] ** 2).sum(axis=1) > 1e-8
        return [name for name, is_in in zip(self.names, involved, strict=True) if is_in]

    def _name(self) -> str:
        method, kept = self.method, len(self.titles)
        details = [
            count(kept, KINDS[method.extraction]),
            method.rotation * (method.rotation != "none" and kept > 1),
            "of covariances" * bool((self.units != 1).any()),
        ]
        return ", ".join(filter(None, details))

    def _standardiser(self) -> Standardiser:
        if self.rows < 2:
            raise InputError("The weight field adds up to under two rows. Scale it up.")
        found = Standardiser.learn(self.cases)
        limit = MOST_FIELDS if self.noun == "component" else MOST_FACTORED
        if not 2 <= len(found.parts) <= limit:
            raise InputError(
                f"This analysis needs 2 to {limit:,} columns that vary, and there "
                f"{'is' if len(found.parts) == 1 else 'are'} {len(found.parts):,} in "
                f"{listed(self.cases.names)}. Choose other inputs."
            )
        if found.constant:
            self.note(f"Left out for never varying: {listed(found.constant)}.", warning=True)
        if coded := [it.name for it in self.inputs if len(it.labels) > 2 and not it.ordered]:
            self.note(
                f"Entered as a 0 or 1 column for each category but the last: {listed(coded)}."
            )
        return found

    def _units(self) -> Floats:
        spreads = self.standardiser.spreads
        if self.method.matrix == "correlation" or self.method.extraction == "maximum_likelihood":
            return np.ones(len(spreads))
        if (extreme := np.abs(np.log10(spreads))).max() > 50:
            name = self.names[extreme.argmax()]
            raise InputError(
                f"{name} is too large or small to square. Rescale it, or use correlations."
            )
        return spreads

    def _count(self) -> int:
        method, values = self.method, self.eigenvalues
        rank = int((values > NOTHING * values[0]).sum())
        if method.rule == "parallel":
            self.chance = extraction.chance_eigenvalues(self.rows, self.units, self.cases.seed)
        if method.components and method.components > rank:
            raise InputError(
                f"{listed(self.names)} vary in only {count(rank, 'direction')}, "
                f"so {method.components:,} cannot be kept. Ask for fewer."
            )
        if method.components:
            return method.components
        bar = method.min_eigenvalue * values.mean() if self.chance is None else self.chance
        passed = int(np.cumprod(values > bar * (1 + 1e-12))[:rank].sum())
        if not passed:
            text = (
                f"No {self.noun} passes the rule, so the fields share little. The first is shown."
            )
            self.note(text, warning=True)
        return passed or 1

    def _extract(self, matrix: Floats, wanted: int) -> extraction.Extraction:
        if self.noun == "component":
            return extraction.principal_components(matrix, wanted)
        if redundant := self.redundant():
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
        if found.unsettled is not None:
            self.note(
                f"Factoring did not converge: after {count(found.iterations, 'iteration')} the "
                f"communality of {self.names[found.unsettled]} was still moving. "
                "Allow more iterations, or ask for fewer factors.",
                warning=True,
            )
        return found

    def _real(self, loadings: Floats) -> Floats:
        """Without the factors that turned out to explain nothing."""
        real = ((loadings / self.units[:, None]) ** 2).sum(axis=0) > NOTHING / 10
        if not real.any():
            raise InputError(
                f"{listed(self.names)} share nothing to factor. Choose related fields."
            )
        if not real.all():
            self.note(f"Only {count(real.sum(), self.noun)} could be extracted.", warning=True)
        return loadings[:, real]

    def _signs(self, loadings: Floats) -> Floats:
        """Each axis points the way that its loadings add up to; a tie goes by the fields' names."""
        ranks = np.argsort(np.argsort(self.names))
        return np.where((1 + 1e-7 / (1 + ranks)) @ loadings < 0, -1.0, 1.0)

    def _rotate(self) -> Axes:
        wanted, kept = self.method.rotation != "none", self.loadings.shape[1]
        if wanted and kept > MOST_ROTATED:
            raise InputError(f"At most {MOST_ROTATED} axes can be rotated, not {kept}. Keep fewer.")
        if wanted and kept == 1:
            self.note(f"A single {self.noun} cannot be rotated.")
        if not wanted or kept == 1:
            return Axes(np.eye(kept))
        axes = rotate(self.loadings, self.method)
        if axes.folded:
            raise InputError(
                f"The {self.method.rotation} rotation folded two axes into one. "
                "Lower its setting, keep fewer axes, or use varimax."
            )
        if not axes.converged:
            self.note(
                "The rotation did not converge. Keep fewer axes, or try another.", warning=True
            )
        order = np.argsort(
            -((self.loadings @ axes.directions) ** 2).sum(axis=0).round(10), kind="stable"
        )
        signed = axes.directions * self._signs(axes.pattern(self.loadings))
        return axes._replace(directions=signed[:, order])
