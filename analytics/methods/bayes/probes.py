"""Questions for a Bayesian network: what if this were known, and how was one row scored?"""

import numpy as np

from analytics.arrays import Floats
from analytics.base.method import Method, Probe
from analytics.base.options import option
from analytics.base.report import Block, Chart, Notice, Series, Table, Text
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError
from analytics.methods.bayes.model import NetworkModel
from analytics.methods.bayes.nodes import states_of
from analytics.methods.one_row import RowProbe, verdict
from analytics.methods.typed_values import read_value
from analytics.words import listed, percent

MAX_UNKNOWN_SHOWN = 30


class Evidence(Probe):
    """Fill in what you know and leave the rest blank. The network sums over whatever is unknown."""

    title = "Set evidence"

    evidence: dict[str, str] = option(
        {}, "Evidence", "A value for any of the inputs.", widget="case", blank="unknown"
    )

    def answer(self, model: NetworkModel, data: Dataset) -> list[Block]:
        names, target = model.training.names, model.tally.target
        x = np.full((2, len(names)), np.nan)  # nothing known, and the evidence
        for name, text in self.evidence.items():
            if name not in names:
                raise InputError(f"{name} is not an input. Choose from {listed(names)}.")
            index = names.index(name)
            x[1, index] = read_value(model.inputs[index], text, name, model.training.x[:, index])
        states = states_of(model.nodes, x)
        before, after = model.posterior(states, target)
        if not after.any():
            return [Notice(text="No training row makes this evidence possible. Turn smoothing on.")]

        known = [node for node in model.parents if node != target and not np.isnan(x[1, node])]
        facts = [f"{model.node_name(n)} {model.nodes[n].labels[states[n, 1]]}" for n in known]
        labels, positive = model.target.labels, model.training.positive
        reading = (
            f"With nothing known, the probability that {model.target.name} is {labels[positive]} "
            f"is {percent(before[positive])}."
        )
        if known:
            reading += f" Given {listed(facts)}, it is {percent(after[positive])}."
        if unused := [name for name in self.evidence if names.index(name) not in model.parents]:
            reading += f" The network does not use {listed(unused, joiner='or')}."
        stages = ["Nothing known", "Given the evidence"]
        bars = [
            Series(
                kind="bars",
                name=label,
                colour=k,
                x=stages,
                y=p,
                text=[*map(percent, p)],
                show_text=True,
            )
            for k, (label, p) in enumerate(
                zip(labels, np.column_stack([before, after]), strict=True)
            )
        ]
        rows = []
        for node in sorted(model.parents.keys() - {target, *known})[:MAX_UNKNOWN_SHOWN]:
            was, now = model.posterior(states, node)
            best, own_labels = now.argmax(), model.nodes[node].labels
            rows.append([model.node_name(node), own_labels[best], now[best], was[best]])
        columns = ["Input", "Likeliest state", "Given the evidence", "Nothing known"]
        return [
            Text(text=reading),
            Chart(title=f"Probabilities of {model.target.name}", series=bars, percent="y", y_range=(0, 1)),
            Table(title="The unknown inputs", columns=columns, rows=rows, headers=1,
                  formats=dict.fromkeys(columns[2:], "percent")),
        ]  # fmt: skip


class Multiplication(RowProbe):
    """Bayes' rule for one row: each class's prior, times the chance of each value in that class."""

    title = "Multiply it out for one row"
    tab = "Multiply it out"

    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return getattr(method, "structure", "naive") == "naive"

    def answer(self, model: NetworkModel, data: Dataset) -> list[Block]:
        return multiplication(model, *self.chosen(model, data))


def multiplication(model: NetworkModel, index: int, x: Floats) -> list[Block]:
    """Naive Bayes' working for one coded row `x`, which is at `index` in the data."""
    target, states = model.tally.target, states_of(model.nodes, x)[:, 0]
    labels, answer = model.target.labels, model.estimate(x)[0]
    product = model.probabilities[(target,)]
    rows = [["Prior", "", *product]]
    for node in sorted(model.parents.keys() - {target}):
        value, likelihoods = "missing, so skipped", np.ones_like(product)
        if (state := states[node]) < model.nodes[node].size:
            value = model.nodes[node].labels[state]
            likelihoods = model.probabilities[target, node][:, state]
        rows.append([f"× {model.node_name(node)}", value, *likelihoods])
        product = product * likelihoods
    rows += [["= Product", "", *product], ["Probability", "product ÷ their sum", *answer]]
    note = (
        "Each line is the share of that class's training rows with this value, after smoothing. "
        f"Row {index + 1} is predicted as {verdict(model, x)}."
    )
    columns = ["Factor", "This row", *labels]
    return [Table(title="The multiplication", columns=columns, rows=rows, headers=2, note=note)]
