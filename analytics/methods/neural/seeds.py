"""Does a network's result depend on where its weights started?"""

import numpy as np
import pandas as pd

from analytics.base.method import Probe
from analytics.base.options import option
from analytics.base.progress import listening, report_progress
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.dataset.dataset import Dataset
from analytics.methods.committee.model import disagreement, quality
from analytics.methods.neural.model import Network
from analytics.methods.sampling import at_most
from analytics.words import listed, number, percent

MAX_ROWS = 2_000  # for finding the leading inputs


class Seeds(Probe):
    """Trains the same network again from other random starts. Trust only what they agree on."""

    title = "Try five seeds"
    tab = "Five seeds"

    seeds: int = option(5, "Seeds", "How many starts to compare, this model's first.", ge=2, le=20)

    def answer(self, model: Network, data: Dataset) -> list[Block]:
        train = model.training
        networks = [model]
        for step in range(1, self.seeds):
            report_progress(step / self.seeds, f"Seed {step + 1} of {self.seeds}")
            with listening(None):
                networks.append(model.refit(train.but(seed=train.seed + step)))
        parts = {"Training": train} | ({"Test": model.test} if model.test else {})
        measure, show = ("Accuracy", percent) if train.classes else ("RMSE", number)
        table = pd.DataFrame(
            {
                part: [quality(rows, network.estimate(rows.x)) for network in networks]
                for part, rows in parts.items()
            },
            pd.Index([str(network.training.seed) for network in networks], name="Seed"),
        )
        points = [Series(kind="points", name=part, x=table[part], y=table.index) for part in parts]
        part, rows = list(parts.items())[-1]
        verdict = (
            f"{measure} on {part.lower()} rows runs from {show(table[part].min())} to "
            f"{show(table[part].max())}. A smaller gap between two models may be luck."
        )
        if train.classes:
            apart = disagreement(network.estimate(rows.x).argmax(axis=1) for network in networks)
            verdict += f" Two seeds disagree on {percent(apart)} of those rows, on average."
        table["Epoch kept"] = [network.history.kept for network in networks]
        table["Leading inputs"] = [listed(_leading_inputs(network)) for network in networks]
        return [
            Text(text=verdict),
            Chart(title=f"{measure} by seed", x_title=measure, y_title="Seed", series=points,
                  horizontal=True, percent="x" if train.classes else "", wide=True),
            Table.of("Seeds", table, formats=dict.fromkeys(parts if train.classes else (), "percent"),
                     renamed=["Epoch kept"]),
        ]  # fmt: skip


def _leading_inputs(network: Network) -> list[str]:
    """The three inputs whose shuffling changes the predictions most."""
    x = at_most(network.training.but(seed=0), MAX_ROWS).x
    before, shuffle = network.estimate(x), np.random.default_rng(0).permutation(len(x))
    changes = []
    for index in range(x.shape[1]):
        shuffled = x.copy(order="F")
        shuffled[:, index] = x[shuffle, index]
        changes.append(np.abs(network.estimate(shuffled) - before).mean())
    return [network.inputs[index].name for index in np.argsort(changes)[::-1][:3]]
