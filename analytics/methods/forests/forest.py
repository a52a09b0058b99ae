"""Random forests (Breiman, 2001): the mean of many trees, each grown on a bootstrap sample."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.base.options import option, up_to_every_input
from analytics.base.progress import report_progress
from analytics.base.report import Report
from analytics.methods.counterparts.pipelines import (
    estimator_of,
    fit_pipeline,
    write_coding,
)
from analytics.methods.forests.bins import BinnedInputs
from analytics.methods.forests.growth import BinnedTree, TreeLimits, grow
from analytics.methods.forests.model import TreesModel, rows_to_weight
from analytics.methods.forests.routing import predict_tree
from analytics.pycode import Script
from analytics.runtime.memory import check_memory
from analytics.words import count, number, percent

MAX_LEAVES = 5_000  # a tree, roughly, when the smallest leaf is automatic
TREES_TO_JUDGE = 5  # after which the size of the forest can be estimated


class RandomForest(Predictor):
    """Averages many deep trees, each grown on resampled rows and offered a few inputs at each split."""

    key = "random_forest"
    title = "Random forest"
    pictures = ("Improvement by input",)

    trees: int = option(
        100,
        "Trees",
        "More trees are steadier, never more overfitted.",
        ge=1,
        le=2_000,
        tries=(5, 10, 20, 50, 100, 200),
    )
    split_inputs: int | None = option(
        None,
        "Inputs at each split",
        "Fewer make the trees differ more; all of them is plain bagging. Automatic takes the square "
        "root of the number of inputs for classes, and a third for numbers.",
        ge=1,
        tries=up_to_every_input,
    )
    min_leaf: float | None = option(
        None,
        "Smallest leaf",
        "In rows. Automatic takes 5, or more for a table of over 25,000 rows.",
        ge=1,
        expert=True,
        simpler="higher",
        tries=(1, 2, 5, 10, 20, 50, 100),
    )
    max_depth: int | None = option(
        None,
        "Maximum depth",
        "The most splits between the root and a leaf.",
        ge=1,
        le=1_000,
        blank="no limit",
        expert=True,
        simpler="lower",
        tries=(1, 2, 3, 5, 8, 12, 20),
    )

    def fit(self, cases: Cases) -> "ForestModel":
        model, max_features = (
            ForestModel(cases, BinnedInputs.learn(cases)),
            self._split_inputs(cases),
        )
        min_weight = rows_to_weight(self._min_leaf(cases), cases)
        limits = TreeLimits(self.max_depth or len(cases), min_weight, max_features, penalty=0.0)
        outcomes: Floats
        if cases.classes:  # of two classes, one's share gives the other's
            outcomes = np.eye(cases.classes)[cases.y, int(cases.classes == 2) :]
        else:
            outcomes = model.scale.standard(cases.y)[:, None]
        columns = np.column_stack([np.ones(len(cases)), outcomes]) * cases.weights[:, None]
        binned = model.bins.of(cases.x)
        for seed, draws in enumerate(bootstrap_counts(cases, self.trees), cases.seed % 2**31):
            drawn = np.flatnonzero(draws)  # copied, so that more of them fit the processor's cache
            bins, stats = (
                binned.take(drawn, axis=1),
                columns.take(drawn, axis=0) * draws[drawn, None],
            )
            rows = np.arange(len(drawn), dtype=np.uint32)
            model.trees.append(grow(bins, model.bins.ordered, rows, stats, limits, seed))
            if len(model.trees) == TREES_TO_JUDGE:
                self._check_size(model.trees)
            report_progress(len(model.trees) / self.trees, f"Tree {len(model.trees)}")
        return model

    def counterpart(self, code: Script, model: "ForestModel") -> None:
        code.differs(
            "scikit-learn draws other rows and inputs. It offers a split single dummies where Chalkfit "
            "offers whole fields, and it tries every threshold where Chalkfit bins each number."
        )
        write_coding(code, model, scaler=None)
        cases = model.training
        settings = {
            "n_estimators": self.trees,
            "max_features": round(self._split_inputs(cases) / len(cases.inputs), 3),
            "min_samples_leaf": max(1, round(self._min_leaf(cases))),
            "max_depth": self.max_depth,
            "random_state": cases.seed % 2**32,
        }
        fit_pipeline(code, model, estimator_of(code, model, "ensemble", "RandomForest", **settings))

    def _check_size(self, first: list[BinnedTree]) -> None:
        """A forest's trees are much alike, so the smallest of the first few stands for them all."""
        smallest = min(first, key=lambda tree: len(tree.field))
        check_memory(
            self.trees * sum(array.nbytes for array in smallest),
            f"A forest of {count(self.trees, 'tree')}, each of about {len(smallest.field):,} nodes,",
            "Use fewer trees, or raise “Smallest leaf”.",
        )

    def _split_inputs(self, cases: Cases) -> int:
        inputs = len(cases.inputs)
        default = round(np.sqrt(inputs) if cases.classes else inputs / 3)
        return int(min(self.split_inputs or max(2, default), inputs))

    def _min_leaf(self, cases: Cases) -> float:
        return self.min_leaf or max(5, len(cases) / MAX_LEAVES)


def bootstrap_counts(cases: Cases, count: int) -> Iterator[np.ndarray]:
    """For each tree, how many times each row is drawn. Copies, or a group, are drawn together."""
    distinct, copy_of = np.unique(cases.ids if cases.by_date else cases.units, return_inverse=True)
    random, size = np.random.default_rng(cases.seed), len(distinct)
    for _ in range(count):
        yield np.bincount(random.integers(size, size=size), minlength=size)[copy_of]


class ForestModel(TreesModel):
    def __init__(self, training: Cases, bins: BinnedInputs) -> None:
        super().__init__(training, bins)
        self.trees: list[BinnedTree] = []

    @property
    def size(self) -> str:
        return count(len(self.trees), "tree")

    def estimate(self, x: Floats) -> Floats:
        binned = self.bins.of(x)
        votes = np.asarray(sum(predict_tree(tree, binned) for tree in self.trees)) / len(self.trees)
        return self.from_votes(votes)

    @cached_property
    def smoothing(self) -> float:
        """Trees that happen to agree are no proof, so no class is ever given a probability of 0."""
        return float(1 / self.training.weights.sum().clip(len(self.training)))

    def scoring_state(self) -> dict[str, Any]:
        return super().scoring_state() | {"smoothing": self.smoothing}

    def from_votes(self, votes: Floats) -> Floats:
        """Estimates from the mean of the trees' outputs."""
        if not self.training.classes:
            return self.decode(votes)
        return (1 - self.smoothing) * self.decode(votes) + self.smoothing / self.training.classes

    def describe(self) -> Report:
        cases, size = self.training, len(self.trees)
        measure, show = ("Error rate", percent) if cases.classes else ("RMSE", number)
        reading = f"The forest has {count(size, 'tree')}."
        if cases.by_date:
            errors = {"Training": self._errors(cases, [np.ones(len(cases), bool)] * size)}
            note = "There is no out-of-bag error, since a tree that left a row out saw later ones."
        else:
            left_out = (draws == 0 for draws in bootstrap_counts(cases, size))
            errors = {"Out of bag": self._errors(cases, left_out)}
            reading += (
                f" {measure} on the training rows, each predicted by the trees that left it out, "
                f"is {show(errors['Out of bag'][-1])}."
            )
            unseen = "its group" if cases.groups else "it"
            note = (
                f"Out of bag, each training row is predicted by the trees that never saw {unseen}."
            )
        if self.test:
            errors["Test"] = self._errors(self.test, [np.ones(len(self.test), bool)] * size)
        return self.build_report(reading, errors, measure, note, self.importances(self.trees))

    def _errors(self, rows: Cases, masks: Iterable[Mask]) -> list[float]:
        """The error after each tree. `masks` says which rows each tree votes on."""
        binned, errors = self.bins.of(rows.x), []
        sums, n_votes = np.zeros((len(rows), self.trees[0].values.shape[1])), np.zeros(len(rows))
        for tree, votes_on in zip(self.trees, masks, strict=True):
            sums += predict_tree(tree, binned) * votes_on[:, None]
            n_votes += votes_on
            estimates = self.decode(sums / n_votes.clip(1)[:, None])
            weights = rows.weights * (n_votes > 0)
            if not weights.any():
                errors.append(np.nan)
            elif rows.classes:
                errors.append(
                    float(np.average(self.classify(estimates) != rows.y, weights=weights))
                )
            else:
                errors.append(self.rmse(rows, estimates, weights))
        return errors
