"""Discriminant analysis: the directions that best separate groups, and Bayes' rule along them."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.method import CLASSES, Predictor
from analytics.base.options import option
from analytics.base.report import Block, Notice, Report, Table, Text
from analytics.errors import InputError
from analytics.methods.discriminant.report import DiscriminantReport
from analytics.methods.discriminant.scatter import WilksSearch
from analytics.methods.equations.classification import CutOff
from analytics.methods.equations.model import EquationModel, OneCase
from analytics.methods.selection.selection import Selection, select
from analytics.methods.terms.options import Regression
from analytics.methods.terms.terms import Terms
from analytics.words import listed, percent


class Discriminant(Regression, Predictor):
    """Finds the weighted sums of the inputs that best separate the classes."""

    key = "discriminant"
    title = "Discriminant analysis"
    targets = CLASSES
    probes = (CutOff, OneCase)

    priors: Literal["equal", "sizes"] = option(
        "equal",
        "Prior probabilities",
        "How likely each class is before the inputs are seen. Equal priors favour the rare "
        "classes; group sizes usually give the higher accuracy.",
        labels={"equal": "All equal", "sizes": "From group sizes"},
    )
    covariance: Literal["pooled", "separate"] = option(
        "pooled",
        "Covariances",
        "Pooled gives straight boundaries. Separate lets each class have its own spread on the "
        "discriminant functions, which bends them.",
    )

    def fit(self, cases: Cases) -> "DiscriminantModel":
        terms, matrix = Terms.learn(cases, self)
        make = partial(WilksSearch, equal_priors=self.priors == "equal")
        return DiscriminantModel(cases, self, terms, *select(self, terms, matrix, make))


class DiscriminantModel(EquationModel):
    def __init__(
        self,
        training: Cases,
        method: Discriminant,
        offered: Terms,
        selection: Selection,
        search: WilksSearch,
    ) -> None:
        self.method, self.priors, self.offered = method, search.priors, offered
        self.whole, self.scatter = search.scatter, search.scatter.of(selection.columns[1:])
        outcomes = [f"score for “{label}”" for label in training.target.labels]
        super().__init__(training, selection, self.scatter.fisher(self.priors), outcomes)
        self.eigenvalues, self.directions = self.scatter.canonical()
        self.centroids = (self.scatter.means - self.scatter.centre) @ self.directions
        self.separate = method.covariance == "separate" and len(self.eigenvalues) > 0
        pooled = [np.eye(len(self.eigenvalues))] * training.classes
        self.covariances = self._own_covariances() if self.separate else pooled
        self._note_giveaways()

    @property
    def coefficients(self) -> Floats:
        """Fisher's functions as textbooks give them, measured from zero and not from the means."""
        zero = -(self.terms.centres / self.terms.scales)[1:]
        return self.scatter.fisher(self.priors, zero) / self.terms.scales

    def functions(self, x: Floats) -> Floats:
        """Each row's value on each canonical discriminant function."""
        return self.terms.matrix(x)[:, 1:] @ self.directions - self.scatter.centre @ self.directions

    def distances(self, functions: Floats) -> Floats:
        """The squared Mahalanobis distance of each row from each group's centroid."""
        gaps = (functions.clip(-1e100, 1e100) - centroid for centroid in self.centroids)
        pairs = zip(gaps, self.covariances, strict=True)
        return np.column_stack(
            [((gap @ np.linalg.inv(own)) * gap).sum(axis=1) for gap, own in pairs]
        )

    def posteriors(self, functions: Floats) -> Floats:
        """Bayes' rule, with a normal distribution about each centroid."""
        volumes = np.linalg.slogdet(np.array(self.covariances))[1]
        logs = np.log(self.priors) - (self.distances(functions) + volumes) / 2
        return np.asarray(special.softmax(logs, axis=1))

    def estimate(self, x: Floats) -> Floats:
        if self.separate:
            return self.posteriors(self.functions(x))
        return np.asarray(special.softmax(self.scores(x), axis=0).T)  # the same, in fewer steps

    def describe(self) -> Report:
        return DiscriminantReport(self).build()

    def conclude(self, x: Floats) -> list[Block]:
        p, labels = self.estimate(x)[0], pd.Index(self.target.labels, name="Class")
        columns = {"Prior": self.priors, "Squared distance": self.distances(self.functions(x))[0]}
        frame = pd.DataFrame(columns | {"Probability": p}, labels)
        text = f"The model predicts “{labels[p.argmax()]}”, with probability {percent(p.max())}."
        blocks: list[Block] = [Text(text=text), Table.of("From distance to probability", frame)]
        if self.separate:
            text = "The sums below assume pooled covariances, so they may favour another class."
            blocks.append(Notice(text=text))
        return blocks

    def _own_covariances(self) -> list[Floats]:
        cases, found = self.terms.cases, []
        functions = self.functions(cases.x)
        for group, (size, centroid) in enumerate(
            zip(self.scatter.sizes, self.centroids, strict=True)
        ):
            gaps, weights = functions[cases.y == group] - centroid, cases.weights[cases.y == group]
            squares = (gaps.T * weights) @ gaps
            if size <= 1 or np.linalg.eigvalsh(squares)[0] < 1e-9 * size:
                raise InputError(
                    f"The rows with {self.target.name} = {self.target.labels[group]} are too few or "
                    "too alike to have covariances of their own. Use pooled covariances."
                )
            found.append(squares / (size - 1))
        return found

    def _note_giveaways(self) -> None:
        within, total = self.whole.within.diagonal(), self.whole.total.diagonal()
        fixed = (total > 1e-9 * self.whole.sizes.sum()) & (within < 1e-11 * total)
        if fixed.any():
            names = listed(np.array(self.offered.plain_names)[fixed])
            self.note(
                f"Left out for never varying within a class: {names}. "
                f"It gives {self.target.name} away, which this method cannot use; a tree can.",
                warning=True,
            )
