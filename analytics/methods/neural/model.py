"""A fitted network and its report."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import Design
from analytics.base.model import Model
from analytics.base.report import Block, Report, Table, View
from analytics.methods.neural.training import LossHistory, forward
from analytics.methods.scaling import MAX_Z, Scale
from analytics.words import count, listed, number

MAX_DRAWN = 24  # units in a layer of the diagram
MAX_TABULATED = 20_000  # weights
STOP_REASONS = {
    "overfitting": "the loss on the overfit-prevention set had stopped falling",
    "converged": "no step lowered the loss any further",
    "epochs": "it reached the limit on epochs",
    "time": "it reached the time limit",
    "accuracy": "it reached the accuracy asked for",
}


@dataclass(eq=False)
class Network(Model):
    """`layers` holds a matrix for each layer: a row for each unit, with its bias last."""

    training: Cases
    design: Design
    layers: list[Floats]
    history: LossHistory
    refit: Callable[[Cases], "Network"]

    link_note = "Blue weights are positive and orange ones negative; thicker ones are larger."

    def __post_init__(self) -> None:
        super().__init__(self.training)
        self.scale = Scale.learn(self.training)

    @property
    def size(self) -> str:
        return count(sum(layer.size for layer in self.layers), "weight")

    def activations(self, x: Floats) -> list[Floats]:
        """For coded rows, the values of each hidden layer's units and then of the outputs."""
        return forward(self.layers, self.design.matrix(x, MAX_Z))

    def estimate(self, x: Floats) -> Floats:
        outputs = self.activations(x)[-1]
        return outputs if self.training.classes else self.scale.original(outputs[:, 0])

    def links(self) -> list[Floats]:
        """What the diagram draws between each layer and the next, without the biases."""
        return [layer[:, :-1] for layer in self.layers]

    def describe(self) -> Report:
        links, history = self.links(), self.history
        hidden = listed(str(len(layer)) for layer in links[:-1])
        epochs = len(history.training) - 1
        kept = f" The weights of epoch {history.kept} were kept." * (history.kept < epochs)
        if not history.kept:
            kept = (
                f" No epoch beat the starting weights, so it learned nothing of {self.target.name}."
            )
        summary = {
            "Input units": links[0].shape[1],
            **{f"Units in hidden layer {i}": len(w) for i, w in enumerate(links[:-1], 1)},
            "Output units": len(links[-1]),
            "Weights": sum(layer.size for layer in self.layers),
            "Epochs": epochs,
            "Epoch kept": history.kept,
        }
        sizes = Table.of(
            "Network summary",
            pd.DataFrame({"Count": summary}).rename_axis("Part"),
            note=f"Weight decay was {number(history.decay, 2)}.",
            renamed=["Epochs", "Epoch kept"],
        )
        by_weight = _diagram("Network by weight", self._names(), links, self.link_note)
        return Report(
            readings=[
                f"The network has {hidden} hidden units and {count(summary['Weights'], 'weight')}. "
                f"Training ended after {count(epochs, 'epoch')}, as {STOP_REASONS[history.stop]}.{kept}"
            ],
            sections={
                "Network": [self._by_field()],
                "Training": [history.chart(), sizes],
                "Weights": [by_weight, *self._tables()],
            },
        )

    def _names(self) -> list[list[str]]:
        *hidden, _ = self.links()
        return [
            [column.name for column in self.design.columns],
            *([f"H{i}.{j + 1}" for j in range(len(w))] for i, w in enumerate(hidden, 1)),
            [f"{self.target.name} = {label}" for label in self.target.labels] or [self.target.name],
        ]

    def _by_field(self) -> View:
        """A field's columns, and a target's classes, merge into one node."""
        names, links = self._names(), [np.abs(link) for link in self.links()]
        fields = np.array([column.input for column in self.design.columns])
        in_field = fields[:, None] == np.arange(len(self.inputs))
        links[0] = np.sqrt(links[0] ** 2 @ in_field / in_field.sum(axis=0).clip(1))
        links[-1] = np.sqrt((links[-1] ** 2).mean(axis=0, keepdims=True))
        names[0], names[-1] = self.training.names, [self.target.name]
        note = "A node for each field, the most strongly linked first. Thicker links are stronger."
        return _diagram("Network by field", names, links, note, signed=False)

    def _tables(self) -> list[Block]:
        names, tables = self._names()[-len(self.layers) - 1 :], list[Block]()
        for depth, layer in enumerate(self.layers, 1):
            which = "Output" if depth == len(self.layers) else f"Hidden layer {depth}"
            sources = pd.Index([*names[depth - 1], "Bias"], name="From")
            if layer.size <= MAX_TABULATED:
                frame = pd.DataFrame(layer.T, sources, names[depth])
                tables.append(Table.of(f"{which} weights", frame))
        return tables


def _diagram(
    title: str, names: list[list[str]], links: list[Floats], note: str, signed: bool = True
) -> View:
    """A picture of the network, with only the most strongly linked units of a large layer."""
    strengths = [np.abs(link).sum(axis=0) for link in links] + [np.abs(links[-1]).sum(axis=1)]
    shown = [np.argsort(-strength, kind="stable")[:MAX_DRAWN] for strength in strengths]
    shown[1:] = map(np.sort, shown[1:])
    if hidden := sum(map(len, names)) - sum(map(len, shown)):
        note += f" {count(hidden, 'weaker node')} not drawn."
    data = {
        "layers": [[layer[i] for i in nodes] for layer, nodes in zip(names, shown, strict=True)],
        "links": [link[np.ix_(shown[i + 1], shown[i])].round(3) for i, link in enumerate(links)],
        "signed": signed,
    }
    return View(kind="neural_net", title=title, data=data, note=note)
