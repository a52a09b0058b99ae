"""Discriminant analysis: the directions that best separate groups, and Bayes' rule along them."""

from functools import partial
from typing import Literal

from analytics.base.cases import Cases
from analytics.base.method import CLASSES, Predictor
from analytics.base.options import option
from analytics.base.report import Report
from analytics.methods.discriminant.counterpart import write_discriminant
from analytics.methods.discriminant.model import CanonicalModel
from analytics.methods.discriminant.report import DiscriminantReport
from analytics.methods.discriminant.scatter import WilksSearch
from analytics.methods.equations.model import OneCase
from analytics.methods.selection.selection import select
from analytics.methods.terms.options import Regression
from analytics.methods.terms.terms import Terms
from analytics.pycode import Script


class Discriminant(Regression, Predictor):
    """Finds the weighted sums of the inputs that best separate the classes."""

    key = "discriminant"
    title = "Discriminant analysis"
    targets = CLASSES
    probes = (OneCase,)

    priors: Literal["equal", "sizes"] = option(
        "equal",
        "Prior probabilities",
        "How likely each class is before the inputs are seen. Equal priors favour the rare "
        "classes; group sizes usually give the higher accuracy.",
        labels={"equal": "All equal", "sizes": "From group sizes"},
        metric="Accuracy",
    )
    covariance: Literal["pooled", "separate"] = option(
        "pooled",
        "Covariances",
        "Pooled gives straight boundaries. Separate lets each class have its own spread on the "
        "discriminant functions, which can bend or double them.",
        simpler=("pooled", "separate"),
    )

    def fit(self, cases: Cases) -> "DiscriminantModel":
        terms, matrix = Terms.learn(cases, self)
        make_search = partial(WilksSearch, equal_priors=self.priors == "equal")
        selection, search = select(self, terms, matrix, make_search)
        return DiscriminantModel(cases, terms, selection, search, self.covariance == "separate")

    def counterpart(self, code: Script, model: CanonicalModel) -> None:
        write_discriminant(code, model, self.impute, self.priors)


class DiscriminantModel(CanonicalModel):
    def describe(self) -> Report:
        return DiscriminantReport(self).build() + self.selection.report()
