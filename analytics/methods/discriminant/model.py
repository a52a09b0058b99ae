"""A fitted discriminant analysis: the canonical functions, and Bayes' rule along them.

P(k | x) is proportional to prior[k] exp(-d² / 2) / sqrt|S|, where d is the row's Mahalanobis
distance from the centroid of group k, and S is that group's covariance matrix on the functions.
"""

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.report import Block, Notice, Table, Text
from analytics.errors import InputError
from analytics.methods.discriminant.scatter import WilksSearch
from analytics.methods.equations.model import EquationModel
from analytics.methods.one_row import verdict
from analytics.methods.selection.selection import Selection
from analytics.methods.terms.terms import Terms
from analytics.words import listed


class CanonicalModel(EquationModel):
    priors: Floats

    def __init__(
        self, cases: Cases, terms: Terms, selection: Selection, search: WilksSearch, separate: bool
    ) -> None:
        self.all_terms, self.full_scatter = terms, search.scatter  # whether selected or not
        self.priors, self.scatter = search.priors, search.scatter.subset(selection.columns[1:])
        outcomes = [f"score for “{label}”" for label in cases.target.labels]
        super().__init__(cases, selection, self.scatter.fisher_functions(self.priors), outcomes)
        self.eigenvalues, self.directions = self.scatter.canonical_functions()
        self.centroids = (self.scatter.means - self.scatter.grand_mean) @ self.directions
        self.separate = separate and len(self.eigenvalues) > 0
        pooled = np.eye(len(self.eigenvalues))
        self.covariances = self._group_covariances() if self.separate else [pooled] * cases.classes
        self._note_perfect_predictors()

    @property
    def coefficients(self) -> Floats:
        """Fisher's functions as textbooks give them, measured from zero and not from the means."""
        zero = -(self.terms.centres / self.terms.scales)[1:]
        return self.scatter.fisher_functions(self.priors, zero) / self.terms.scales

    def functions(self, x: Floats) -> Floats:
        """Each row's value on each canonical discriminant function."""
        offsets = self.scatter.grand_mean @ self.directions
        return self.terms.matrix(x)[:, 1:] @ self.directions - offsets

    def distances(self, functions: Floats) -> Floats:
        """The squared Mahalanobis distance of each row from each group's centroid."""
        differences = (functions.clip(-1e100, 1e100) - centroid for centroid in self.centroids)
        pairs = zip(differences, self.covariances, strict=True)
        return np.column_stack([((d @ np.linalg.inv(cov)) * d).sum(axis=1) for d, cov in pairs])

    def posteriors(self, functions: Floats) -> Floats:
        """Bayes' rule, with a normal distribution about each centroid."""
        log_dets = np.linalg.slogdet(np.array(self.covariances))[1]
        logs = np.log(self.priors) - (self.distances(functions) + log_dets) / 2
        return np.asarray(scipy.special.softmax(logs, axis=1))

    def estimate(self, x: Floats) -> Floats:
        if self.separate:
            return self.posteriors(self.functions(x))
        return np.asarray(
            scipy.special.softmax(self.scores(x), axis=0).T
        )  # the same, in fewer steps

    def conclude(self, x: Floats) -> list[Block]:
        p, labels = self.estimate(x)[0], pd.Index(self.target.labels, name="Class")
        columns = {"Prior": self.priors, "Squared distance": self.distances(self.functions(x))[0]}
        frame = pd.DataFrame(columns | self.probability_columns(p), labels)
        text = f"The model predicts {verdict(self, x)}."
        blocks: list[Block] = [Text(text=text), Table.of("From distance to probability", frame)]
        if self.separate:
            text = "The sums below assume pooled covariances, so they may favour another class."
            blocks.append(Notice(text=text))
        return blocks

    def _group_covariances(self) -> list[Floats]:
        cases, covariances = self.terms.cases, []
        deviations = self.functions(cases.x) - self.centroids[cases.y]
        for group, size in enumerate(self.scatter.sizes):
            rows = cases.y == group
            squares = (deviations[rows].T * cases.weights[rows]) @ deviations[rows]
            if size <= 1 or np.linalg.eigvalsh(squares)[0] < 1e-9 * size:
                raise InputError(
                    f"The rows with {self.target.name} = {self.target.labels[group]} are too few or "
                    "too alike to have covariances of their own. Use pooled covariances."
                )
            covariances.append(squares / (size - 1))
        return covariances

    def _note_perfect_predictors(self) -> None:
        within, total = self.full_scatter.within.diagonal(), self.full_scatter.total.diagonal()
        fixed = (total > 1e-9 * self.scatter.sizes.sum()) & (within < 1e-11 * total)
        if fixed.any():
            names = listed(np.array(self.all_terms.plain_names)[fixed])
            self.note(
                f"Left out for never varying within a class: {names}. "
                f"It gives {self.target.name} away, which this method cannot use; a tree can.",
                warning=True,
            )
