"""The multilayer perceptron: a regression on hidden units h = tanh(b + w·x)."""

import numpy as np

from analytics.base.cases import Cases
from analytics.base.design import Design
from analytics.base.options import option
from analytics.methods.committee.mixin import Boostable
from analytics.methods.counterparts.pipelines import (
    estimator_of,
    fit_pipeline,
    standardising_target,
    write_coding,
)
from analytics.methods.neural.model import Network
from analytics.methods.neural.seeds import Seeds
from analytics.methods.neural.training import MIN_HELD_OUT, TrainingOptions, TrainingSet, train
from analytics.methods.scaling import MAX_Z
from analytics.pycode import Script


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
        tries=(10, 20, 30, 40, 50),
    )
    decay: float | None = option(
        None,
        "Weight decay",
        "A penalty on squared weights, which keeps the network smooth. 0 turns it off. "
        "Automatic suits it to the number of rows, and a perceptron tries a lighter one too.",
        ge=0,
        le=1e6,
        expert=True,
        simpler="higher",
        tries=(0.01, 0.1, 1, 10, 100),
    )

    def weight_decay(self, cases: Cases) -> float:
        usual = self._strong_decay(cases) / (1 if cases.classes else 4)
        return float(usual if self.decay is None else self.decay)

    def _strong_decay(self, cases: Cases) -> float:
        return float(min(np.sqrt(cases.weights.sum()) / 10, 8))

    def note_too_few_rows(self, model: Network, data: TrainingSet) -> None:
        if self.overfit_set and not data.held_out.any():
            model.note(
                f"An overfit-prevention set would have had under {MIN_HELD_OUT} rows, "
                "so every training row was learned from. Add rows if you can."
            )


class Mlp(NeuralMethod):
    """Layers of simple units, whose weights are adjusted until the outputs match the target."""

    key = "mlp"
    title = "Multilayer perceptron"

    units: int | None = option(
        None,
        "Hidden units",
        "More units can follow more intricate patterns.",
        ge=1,
        le=500,
        simpler="lower",
        tries=(1, 2, 3, 5, 8, 12, 20),
    )
    second_layer: int = option(
        0,
        "Second layer's units",
        "0 gives one hidden layer, which is usually enough.",
        ge=0,
        le=500,
        simpler="lower",
        tries=(0, 2, 4, 8, 16),
    )
    early_stopping: bool = option(
        True,
        "Stop early",
        "Keep the weights that did best on the overfit-prevention set. Turn it off to see overfitting.",
        simpler="higher",
    )
    max_cycles: int = option(
        500,
        "Most epochs",
        "An epoch is one step, taken after seeing every row.",
        ge=1,
        le=100_000,
        simpler="lower",
        tries=(5, 10, 20, 50, 100, 200, 500),
    )
    patience: int = option(
        30,
        "Patience",
        "Stop after this many epochs with no new best.",
        ge=1,
        expert=True,
        when={"early_stopping": True},
    )
    max_seconds: float | None = option(
        None, "Time limit (s)", "For each network.", gt=0, expert=True, blank="none", tunable=False
    )
    accuracy: float | None = option(
        None,
        "Stop at accuracy (%)",
        "Stop once the overfit-prevention set reaches this accuracy, or for a number this R-squared.",
        gt=0,
        le=100,
        expert=True,
        blank="never",
        simpler="lower",
        tries=(60, 70, 80, 90, 95),
    )

    def fit(self, cases: Cases) -> Network:
        design, data = Design.learn(cases), TrainingSet.of(cases, self.overfit_set)
        hidden = self._hidden(cases)
        inputs, decays = design.matrix(cases.x, MAX_Z), self._decays(cases, data)
        patience = self.patience if self.early_stopping else None
        seconds = (self.max_seconds or np.inf) / len(decays)
        fits = []
        for decay in decays:
            options = TrainingOptions(decay, self.max_cycles, patience, seconds, self.accuracy)
            fits.append(train(inputs, data, hidden, options, cases.seed))
        # A fit that reached the accuracy asked for beats one with a lower loss.
        layers, history = min(fits, key=lambda fit: (fit[1].stop != "accuracy", fit[1].loss))
        model = Network(cases, design, layers, history, self.fit)
        self.note_too_few_rows(model, data)
        if any(tried.stop == "time" for _, tried in fits):
            model.complete = False
            model.note("The time limit cut training short. Raise it to go on.", warning=True)
        elif history.stop == "epochs" and history.kept > 0.95 * self.max_cycles:
            model.note("The loss may not have stopped falling. Raise “Most epochs” to find out.")
        return model

    def _decays(self, cases: Cases, data: TrainingSet) -> list[float]:
        """Noisy data needs a strong penalty and an intricate boundary a light one, so both are tried."""
        strong = self.weight_decay(cases)
        if self.decay is not None or not data.held_out.any():
            return [strong]
        return [strong, strong / 30] if self.early_stopping else [strong / 30]

    def counterpart(self, code: Script, model: Network) -> None:
        code.differs(
            "scikit-learn's network starts from other random weights and takes other steps. It trains "
            "to the end on all the rows, so only its weight decay, alpha, keeps it from overfitting."
        )
        write_coding(code, model)
        cases = model.training
        settings = {
            "hidden_layer_sizes": self._hidden(cases),
            "activation": "tanh",
            "solver": "lbfgs",
            "alpha": round(self._strong_decay(cases) if self.decay is None else self.decay, 4),
            "max_iter": max(self.max_cycles, 1_000),
            "random_state": cases.seed % 2**32,
        }
        network = estimator_of(code, model, "neural_network", "MLP", **settings)
        fit_pipeline(code, model, network if cases.classes else standardising_target(code, network))

    def floats_to_predict(self, cases: Cases) -> int:
        return 2 * int(max(self._hidden(cases)))  # each unit's sum, and its value

    def _hidden(self, cases: Cases) -> list[int]:
        """The units in each hidden layer. More rows can support more, and more classes need them."""
        automatic = max(np.clip(np.sqrt(cases.weights.sum()) / 2, 8, 20), cases.classes)
        return [self.units or int(automatic), *[self.second_layer] * bool(self.second_layer)]
