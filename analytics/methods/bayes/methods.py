"""Bayesian network classifiers, and the simplest of them, naive Bayes."""

from typing import Literal

import numpy as np

from analytics.base.cases import Cases
from analytics.base.method import CLASSES, Predictor
from analytics.base.options import Options, option, up_to_every_input
from analytics.base.report import Report
from analytics.errors import InputError
from analytics.methods.bayes.counting import Tally
from analytics.methods.bayes.independence import IndependenceTests
from analytics.methods.bayes.model import NetworkModel
from analytics.methods.bayes.nodes import Binning, NetworkNode, learn_nodes, states_of
from analytics.methods.bayes.probes import Evidence, Multiplication, multiplication
from analytics.methods.bayes.report import describe_network
from analytics.methods.bayes.structure import markov_blanket, naive, tree_augmented
from analytics.methods.counterparts.pipelines import (
    fit_pipeline,
    has_gaps,
    write_columns,
)
from analytics.pycode import Script, call


class BayesMethod(Predictor):
    """The options that every kind of network has."""

    targets = CLASSES
    probes = (Evidence, Multiplication)

    binning: Binning = option(
        "equal_counts",
        "Binning",
        "How a number is cut into states. Supervised cuts where the target's classes change.",
    )
    bins: int = option(
        5,
        "Bins",
        "The most states that a number is cut into.",
        ge=2,
        le=50,
        when={"binning": ["equal_counts", "equal_width"]},
        simpler="lower",
    )
    smoothing: float = option(
        2,
        "Smoothing",
        "Imaginary rows for each cell, so that an unseen pattern is unlikely, not impossible.",
        ge=0,
        le=1e6,
        simpler="higher",
        tries=(0, 0.1, 0.5, 1, 2, 5, 20, 100),
    )

    def tally(self, cases: Cases) -> tuple[list[NetworkNode], Tally]:
        nodes = learn_nodes(cases, self.binning, self.bins)
        sizes = np.array([node.size for node in nodes], np.int64)
        return nodes, Tally(states_of(nodes, cases.x, cases.y), sizes, cases.weights.copy())


class BayesModel(NetworkModel):
    def describe(self) -> Report:
        return describe_network(self)


class NaiveModel(BayesModel):
    def describe(self) -> Report:
        rows = self.test or self.training
        worked = multiplication(self, int(rows.ids[0]), rows.x[:1])
        return super().describe() + Report(sections={"One row": worked})


class NaiveBayes(BayesMethod):
    """Multiplies the evidence of each input, as if inputs were unrelated within each class."""

    key = "naive_bayes"
    title = "Naive Bayes"

    def fit(self, cases: Cases) -> BayesModel:
        nodes, tally = self.tally(cases)
        return NaiveModel(cases, nodes, tally, naive(tally, range(tally.target)), self.smoothing)

    def counterpart(self, code: Script, model: BayesModel) -> None:
        code.differs(
            "scikit-learn has gaps filled in where Chalkfit leaves that input out of the product, and "
            "it bins the numbers and smooths the counts in its own way."
        )
        strategy = "uniform" if "width" in self.binning else "quantile"
        filling = [call("SimpleImputer")] * has_gaps(model, categories=False)
        bins = call("KBinsDiscretizer", self.bins, encode="ordinal", strategy=strategy)
        write_columns(code, model, [*filling, bins], [call("OrdinalEncoder")])
        code.use("sklearn.naive_bayes", "CategoricalNB")
        fit_pipeline(code, model, call("CategoricalNB"))


class StructureOptions(Options):
    """The options that choose the arrows. A class of their own puts them at the top of the form."""

    structure: Literal["tan", "markov_blanket", "naive"] = option(
        "tan",
        "Structure",
        "In naive Bayes each input depends on the target alone; in TAN, on one other input too. "
        "A Markov blanket keeps only the inputs that the target needs.",
        labels={"tan": "TAN", "naive": "Naive Bayes"},
    )
    preselect: bool = option(
        False,
        "Preselect inputs",
        "Start from only the inputs most clearly related to the target.",
        simpler="higher",
    )
    most_inputs: int = option(
        10,
        "Most inputs",
        "How many to preselect.",
        ge=1,
        when={"preselect": True},
        simpler="lower",
        tries=up_to_every_input,
    )


class BayesNet(BayesMethod, StructureOptions):
    """Learns which fields depend on which, and predicts by Bayes' rule from tables of probabilities."""

    key = "bayes_net"
    title = "Bayesian network"

    keep: tuple[str, ...] = option(
        (),
        "Always keep",
        "Inputs that stay in the network whatever the tests say.",
        widget="fields",
        blank="none",
        expert=True,
    )
    test: Literal["likelihood_ratio", "pearson"] = option(
        "likelihood_ratio",
        "Independence test",
        "The chi-square used for preselection and for a Markov blanket.",
        expert=True,
    )
    alpha: float = option(
        0.01,
        "Significance level",
        "Two fields count as related when the test's p value is below this.",
        gt=0,
        lt=1,
        expert=True,
        simpler="lower",
        tries=(0.001, 0.01, 0.05, 0.1, 0.2, 0.5),
    )
    conditioning: int = option(
        5,
        "Largest conditioning set",
        "The most other fields held fixed in a test. Fewer is quicker, but can leave needless arrows.",
        ge=0,
        le=10,
        expert=True,
        when={"structure": "markov_blanket"},
        tries=(0, 1, 2, 3, 5),
    )

    def fit(self, cases: Cases) -> BayesModel:
        nodes, tally = self.tally(cases)
        tests = IndependenceTests(tally, self.test == "pearson", self.alpha, self.conditioning)
        for name in self.keep:
            if name not in cases.names:
                raise InputError(
                    f"{name} is under “Always keep”, but is not an input. Make it one."
                )
        inputs, kept = list(range(tally.target)), sorted({*map(cases.names.index, self.keep)})
        if self.preselect:
            related = [
                node
                for node in tests.ranked(tally.target, inputs)
                if node not in kept and tests.dependent(node, tally.target)
            ]
            inputs = sorted(kept + related[: max(0, self.most_inputs - len(kept))])
        if self.structure == "markov_blanket":
            parents = markov_blanket(tests, inputs, kept)
        else:
            parents = (tree_augmented if self.structure == "tan" else naive)(tally, inputs)
        return BayesModel(cases, nodes, tally, parents, self.smoothing)
