"""The multilayer perceptron."""

import numpy as np

from analytics.base.cases import Cases
from analytics.base.design import Design
from analytics.base.options import option
from analytics.methods.committee.mixin import Boostable
from analytics.methods.neural.model import Network, network_inputs
from analytics.methods.neural.seeds import Seeds
from analytics.methods.neural.training import FEWEST_WATCHED, Rules, Task, train


class NeuralMethod(Boostable):
    """The options that both kinds of network have."""

    probes = (Seeds,)

    overfit_set: float = option(
        20,
        "Overfit-prevention set (%)",
        "Training rows that the weights are not fitted to. Their loss says when to stop.",
        ge=0,
        le=90,
        expert=True,
    )
    decay: float = option(
        1,
        "Weight decay",
        "A penalty on squared weights, which keeps the network smooth. 0 turns it off.",
        ge=0,
        le=1e6,
        expert=True,
    )

    def remark(self, model: Network, task: Task) -> None:
        if self.overfit_set and not task.watched.any():
            model.note(
                f"An overfit-prevention set would have had under {FEWEST_WATCHED} rows, "
                "so every training row was learned from. Add rows if you can."
            )


class Mlp(NeuralMethod):
    """Layers of simple units, whose weights are adjusted until the outputs match the target."""

    key = "mlp"
    title = "Multilayer perceptron"

    units: int | None = option(
        None, "Hidden units", "More units can follow more intricate patterns.", ge=1, le=500
    )
    second_layer: int = option(
        0,
        "Second layer's units",
        "0 gives one hidden layer, which is usually enough.",
        ge=0,
        le=500,
    )
    early_stopping: bool = option(
        True,
        "Stop early",
        "Keep the weights that did best on the overfit-prevention set. Turn it off to see overfitting.",
    )
    max_cycles: int = option(
        500, "Most cycles", "A cycle is one step, taken after seeing every row.", ge=1, le=100_000
    )
    patience: int = option(
        30,
        "Patience",
        "Stop after this many cycles with no new best.",
        ge=1,
        expert=True,
        when={"early_stopping": True},
    )
    max_seconds: float | None = option(
        None, "Time limit (s)", "For each network.", gt=0, expert=True, blank="none"
    )
    accuracy: float | None = option(
        None,
        "Stop at accuracy (%)",
        "Stop once the overfit-prevention set reaches this accuracy, or for a number this R-squared.",
        gt=0,
        le=100,
        expert=True,
        blank="never",
    )

    def fit(self, cases: Cases) -> Network:
        design, task = Design.learn(cases), Task.of(cases, self.overfit_set)
        units = self.units or automatic_units(cases)
        rules = Rules(
            decay=self.decay,
            cycles=self.max_cycles,
            patience=self.patience if self.early_stopping else None,
            seconds=self.max_seconds or np.inf,
            accuracy=self.accuracy,
        )
        hidden = [units, self.second_layer] if self.second_layer else [units]
        layers, history = train(network_inputs(design, cases.x), task, hidden, rules, cases.seed)
        model = Network(cases, design, layers, history, self.fit)
        self.remark(model, task)
        if history.stop == "time":
            model.complete = False
            model.note("The time limit cut training short. Raise it to go on.", warning=True)
        elif history.stop == "cycles" and history.kept > 0.95 * self.max_cycles:
            model.note("The loss may not have stopped falling. Raise “Most cycles” to find out.")
        return model


def automatic_units(cases: Cases) -> int:
    """More rows can support more units, and more classes need them."""
    return int(max(np.clip(np.sqrt(cases.weights.sum()) / 3, 4, 16), cases.classes))
