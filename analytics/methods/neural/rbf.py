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
from analytics.methods.neural.model import Network
from analytics.methods.neural.training import TrainingOptions, TrainingSet, forward, train
from analytics.methods.scaling import MAX_Z

SIZES = (8, 25, 80)  # the numbers of units that are tried
CLUSTERED_ROWS = 1_500
KMEANS_ITER = 5  # centres need only be spread through the data


class Basis(NamedTuple):
    """Hidden units exp(-|x - centre|² / (2 width²)), scaled to sum to 1 in each row."""

    centres: Floats
    width: float

    def responses(self, inputs: Floats) -> Floats:
        from scipy.special import softmax

        # Minus half the squared distance, but for a term that is the same for every centre.
        exponents = inputs @ self.centres.T
        exponents -= (self.centres**2).sum(axis=1) / 2
        exponents /= self.width**2
        return softmax(exponents, axis=1)


@dataclass(eq=False)
class RadialNetwork(Network):
    """`layers` holds only the output layer."""

    basis: Basis
    losses: dict[int, float] = field(default_factory=dict)  # units -> loss

    link_note = f"Links into a hidden unit give the place of its centre. {Network.link_note}"

    def activations(self, x: Floats) -> list[Floats]:
        responses = self.basis.responses(self.design.matrix(x, MAX_Z))
        return [responses, *forward(self.layers, responses)]

    def links(self) -> list[Floats]:
        return [self.basis.centres, *super().links()]

    def describe(self) -> Report:
        if len(self.losses) < 2:
            return super().describe()
        chart = Chart(
            title="Loss by hidden units",
            x_title="Hidden units",
            y_title="Loss, overfit-prevention set",
            series=[Series(x=list(self.losses), y=list(self.losses.values()))],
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
        simpler="lower",
        tries=(2, 3, 5, 10, 20, 40),
    )
    overlap: float = option(
        2.5,
        "Overlap",
        "Each unit's width, as a multiple of a row's usual distance from its centre.",
        ge=0.01,
        le=100,
        simpler="higher",
        tries=(0.5, 1, 1.5, 2.5, 4, 6, 10),
    )

    def fit(self, cases: Cases) -> RadialNetwork:
        design, data = Design.learn(cases), TrainingSet.of(cases, self.overfit_set)
        inputs, random = design.matrix(cases.x, MAX_Z), np.random.default_rng(cases.seed)
        rows = random.permutation(np.flatnonzero(~data.held_out))[:CLUSTERED_ROWS]
        points, weights = np.ascontiguousarray(inputs[rows]), cases.weights[rows]
        sizes = [self.units] if self.units else SIZES if data.held_out.any() else SIZES[1:2]
        options = TrainingOptions(self.weight_decay(cases), max_epochs=100, patience=15)
        networks = []
        for step, size in enumerate(sizes):
            report_progress(step / len(sizes), f"Trying {size} hidden units")
            centres = best_centres(points, weights, size, 1, KMEANS_ITER, cases.seed)
            distance = np.sqrt(np.average(nearest(points, centres)[1], weights=weights))
            basis = Basis(centres, self.overlap * (distance if distance > 1e-6 else 0.2))
            # The output layer learns far faster from responses in standard units.
            responses = basis.responses(inputs)
            mean, spread = responses[rows].mean(axis=0), responses[rows].std(axis=0) + 1e-6
            responses -= mean
            responses /= spread
            with listening(None):
                (layer,), history = train(responses, data, [], options, cases.seed)
            layer[:, :-1] /= spread
            layer[:, -1] -= layer[:, :-1] @ mean
            networks.append(RadialNetwork(cases, design, [layer], history, self.fit, basis))
        model = min(networks, key=lambda network: network.history.loss)
        model.losses = {len(net.basis.centres): net.history.loss for net in networks}
        self.note_too_few_rows(model, data)
        if self.units and (found := len(model.basis.centres)) < self.units:
            model.note(f"The rows gave only {found} distinct centres, not {self.units}.")
        return model
