"""Plays on neural networks, support vector machines and nearest neighbours."""

from functools import cache
from typing import Any, Literal

import numpy as np

from analytics import fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Text
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import (
    AXIS,
    accuracy,
    bars,
    boundary,
    fresh_accuracy,
    marker,
    on_grid,
    points,
    ring,
)
from analytics.words import count, percent

EPOCHS = 150


def _accuracies(model: Any) -> str:
    return (
        f"Accuracy is {percent(accuracy(model, ring()))} on these rows "
        f"and {percent(fresh_accuracy(model))} on new ones."
    )


@cache
def _network(units: int, epochs: int) -> Any:
    return fit("mlp", ring(), "group", units=units, max_cycles=epochs, overfit_set=0, decay=0)


@cache
def _losses(units: int) -> tuple[list[int], dict[str, list[float]]]:
    def loss(epochs: int, rows: int, seed: int) -> float:
        frame = ring(rows, seed)
        inner = _network(units, epochs).predict(frame)["p_inner"]
        likelihood = np.where(frame["group"] == "inner", inner, 1 - inner)
        return float(-np.log(likelihood.clip(1e-3)).mean())

    epochs = [1, 3, 6, 10, 15, 20, 30, 45, 60, 90, 120, EPOCHS]
    return epochs, {
        "New rows": [loss(n, 1_000, 99) for n in epochs],
        "Training": [loss(n, 160, 4) for n in epochs],
    }


class WatchItTrain(Play):
    epochs: int = slider(3, "Epochs", "How long the network has trained.", 1, EPOCHS)
    units: int = slider(3, "Hidden units", "Each one draws a soft straight line.", 1, 6)

    def show(self) -> list[Block]:
        model = _network(self.units, self.epochs)
        hidden = on_grid(model, lambda x: model.activations(x)[0])[::2, ::2]
        gap = np.full((len(hidden), 2), np.nan)
        strip = np.hstack([np.hstack([hidden[:, :, unit], gap]) for unit in range(self.units)])
        epochs, losses = _losses(self.units)
        lines = [Series(name=name, x=epochs, y=values) for name, values in losses.items()]
        here = marker(self.epochs, float(np.interp(self.epochs, epochs, losses["Training"])))
        units = Series(kind="heatmap", x=range(strip.shape[1]), y=range(len(strip)), z=strip)
        return [
            Text(text=_accuracies(model)),
            boundary(model),
            Chart(title="Loss", x_title="Epoch", series=[*lines, here]),
            Chart(
                title="What each hidden unit sees", series=[units], bare=True, key=False, wide=True
            ),
        ]


class BendTheMargin(Play):
    kernel: Literal["linear", "polynomial", "rbf"] = option(
        "rbf", "Kernel", "How likeness is measured.", labels={"rbf": "RBF"}
    )
    c: float = slider(0, "C (power of 10)", "The price of breaking the margin.", -2, 3, 0.5)
    gamma: float = slider(
        -0.5, "Gamma (power of 10)", "Larger means a shorter reach.", -2, 1.5, 0.25
    )

    def show(self) -> list[Block]:
        shape: dict[str, Any] = {} if self.kernel == "linear" else {"gamma": 10**self.gamma}
        if self.kernel == "polynomial":
            shape = {"gamma": min(10**self.gamma, 1), "degree": 2}
        model = fit("svm", ring(), "group", kernel=self.kernel, c=10**self.c, **shape)
        support = ring().iloc[model.used.ids[model.support]]
        values = on_grid(model, model.decision_values)[:, :, 0]
        layers = [
            Series(kind="contour", x=AXIS, y=AXIS, z=values, levels=(-1, 1, 2), guide=True),
            Series(kind="contour", x=AXIS, y=AXIS, z=values, levels=(0, 0, 1), colour=4),
            points(support.x, support.y, symbol="circle-open", size=12, guide=True),
        ]
        chart = boundary(model, *layers, title="Margin (dashed), support vectors (ringed)")
        shares = bars(["These rows", "New rows"], [accuracy(model, ring()), fresh_accuracy(model)])
        vectors = count(len(support), "support vector")
        return [
            Text(text=f"{vectors} of {len(ring())}. {_accuracies(model)}"),
            chart,
            Chart(title="Accuracy", percent="y", y_range=(0, 1.01), series=[shares]),
        ]


@cache
def _errors_by_k() -> dict[int, float]:
    return {k: 1 - fresh_accuracy(fit("knn", ring(), "group", k=k)) for k in range(1, 100, 4)}


class ChangeK(Play):
    k: int = slider(1, "Neighbours (k)", "How many rows vote.", 1, 97, 2)

    def show(self) -> list[Block]:
        model, errors = fit("knn", ring(), "group", k=self.k), _errors_by_k()
        here = marker(self.k, 1 - fresh_accuracy(model))
        curve = [Series(x=list(errors), y=list(errors.values())), here]
        return [
            Text(text=_accuracies(model)),
            boundary(model),
            Chart(title="Error rate on new rows", x_title="k", percent="y", series=curve),
        ]
