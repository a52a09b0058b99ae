"""The radial basis function network (Moody and Darken, 1989)."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import Design
from analytics.base.options import option
from analytics.base.progress import listening, report_progress
from analytics.base.report import Chart, Report, Series
from analytics.methods.clusters.kmeans import best_centres
from analytics.methods.clusters.space import nearest
from analytics.methods.neural.mlp import NeuralMethod
from analytics.methods.neural.model import Network, network_inputs
from analytics.methods.neural.training import Task, TrainingRules, forward, train
from analytics.methods.numerics.exponential import softmax

SIZES = (8, 25, 80)  # the numbers of units that are tried
CLUSTERED_ROWS = 1_500
ROUNDS = 5  # of k-means; centres need only be spread through the data


class Basis(NamedTuple):
    """Gaussian bumps of one width. A row's responses are scaled to sum to 1."""

    centres: Floats
    width: float

    def responses(self, inputs: Floats) -> Floats:
        # Minus half the squared distance, but for a term that is the same for every centre.
        closeness = inputs @ self.centres.T
        closeness -= (self.centres**2).sum(axis=1) / 2
        closeness /= self.width**2
        return softmax(closeness)


@dataclass(eq=False)
class RadialNetwork(Network):
    """`layers` holds only the output layer."""

    basis: Basis
    tried: dict[int, float] = field(default_factory=dict)  # units -> loss

    def activations(self, x: Floats) -> list[Floats]:
        responses = self.basis.responses(network_inputs(self.design, x))
        return [responses, *forward(self.layers, responses)]

    def links(self) -> list[Floats]:
        return [self.basis.centres, *super().links()]

    def link_note(self) -> str:
        return f"Links into a hidden unit give the place of its centre. {super().link_note()}"

    def describe(self) -> Report:
        if len(self.tried) < 2:
            return super().describe()
        chart = Chart(
            title="Loss by hidden units",
            x_title="Hidden units",
            y_title="Loss, overfit-prevention set",
            series=[Series(x=list(self.tried), y=list(self.tried.values()))],
        )
        return super().describe() + Report(sections={"Training": [chart]})


class RbfNetwork(NeuralMethod):
    """Finds clusters of rows, then predicts from how close a row is to each cluster's centre."""

    key = "rbf_network"
    title = "RBF network"

    units: int | None = option(
        None,
        "Hidden units",
        "One for each k-means centre. Automatic tries a few sizes on the overfit-prevention set.",
        ge=1,
        le=500,
    )
    overlap: float = option(
        2.5,
        "Overlap",
        "Each unit's width, as a multiple of a row's usual distance from its centre.",
        ge=0.01,
        le=100,
    )

    def fit(self, cases: Cases) -> RadialNetwork:
        design, task = Design.learn(cases), Task.of(cases, self.overfit_set)
        inputs, random = network_inputs(design, cases.x), np.random.default_rng(cases.seed)
        rows = random.permutation(np.flatnonzero(~task.watched))[:CLUSTERED_ROWS]
        points, weights = np.ascontiguousarray(inputs[rows]), cases.weights[rows]
        sizes = [self.units] if self.units else SIZES if task.watched.any() else SIZES[1:2]
        networks, rules = [], TrainingRules(self.penalty(cases), cycles=100, patience=15)
        for step, size in enumerate(sizes):
            report_progress(step / len(sizes), f"Trying {size} hidden units")
            centres = best_centres(points, weights, size, 1, ROUNDS, cases.seed)
            distance = np.sqrt(np.average(nearest(points, centres)[1], weights=weights))
            basis = Basis(centres, self.overlap * (distance if distance > 1e-6 else 0.2))
            # The output layer learns far faster from responses in standard units.
            responses = basis.responses(inputs)
            mean, spread = responses[rows].mean(axis=0), responses[rows].std(axis=0) + 1e-6
            responses -= mean
            responses /= spread
            with listening(None):
                (layer,), history = train(responses, task, [], rules, cases.seed)
            layer[:, :-1] /= spread
            layer[:, -1] -= layer[:, :-1] @ mean
            networks.append(RadialNetwork(cases, design, [layer], history, self.fit, basis))
        model = min(networks, key=lambda network: network.history.loss)
        model.tried = {len(it.basis.centres): it.history.loss for it in networks}
        self.remark(model, task)
        if self.units and (found := len(model.basis.centres)) < self.units:
            model.note(f"The rows gave only {found} distinct centres, not {self.units}.")
        return model
