"""One row's neighbours, and how they vote."""

import numpy as np

from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.methods.neighbours.model import Neighbours
from analytics.methods.neighbours.search import TIE
from analytics.methods.one_row import RowProbe, verdict
from analytics.methods.scaling import squared_distances
from analytics.words import count, listed, number, percent

MAX_LISTED = 200


class OneRow(RowProbe):
    """The training rows nearest to one row, and the prediction that they give."""

    title = "One row's neighbours"
    tab = "Neighbours"

    def answer(self, model: Neighbours, data: Dataset) -> list[Block]:
        (row, x), used, target = self.chosen(model, data), model.used, model.target
        squares = np.empty(len(used), np.float32)
        point = model.space.points(x)[:, 0]
        squared_distances(point, model.space.points(used.x), model.space.caps, squares)
        order = np.argsort(squares, kind="stable")
        last = min(int(used.weights[order].cumsum().searchsorted(model.k)), len(used) - 1)
        near = order[squares[order] <= squares[order[last]] * TIE]
        distances, estimate = np.sqrt(squares, dtype=np.float64), model.estimate(x)[0]

        text = f"Row {row + 1} has {count(used.weights[near].sum(), 'neighbour')}"
        text += " (some tie for the last place)" * int(len(near) > last + 1)
        text += ", itself among them" * (row in used.ids[near])
        if used.classes:
            votes = np.bincount(used.y[near], used.weights[near], used.classes)
            tally = listed(f"{number(votes[k])} {target.labels[k]}" for k in np.flatnonzero(votes))
            text += (
                f": {tally}. With one more vote, shared out as all the training rows are, that "
                f"gives {target.labels[estimate.argmax()]} a probability of {percent(estimate.max())}."
            )
            if model.rule.is_active:
                text += f" It is predicted as {verdict(model, x)}."
        else:
            text += f". Their mean {target.name}, {number(estimate)}, is the prediction."
        text += " Nearer ones count for more." * model.by_distance

        near = near[:MAX_LISTED]
        ranks = np.arange(1, len(near) + 1)
        groups = {label: used.y[near] == k for k, label in enumerate(target.labels)}
        bars = [
            Series(kind="bars", name=label, x=ranks[own], y=distances[near][own], colour=k)
            for k, (label, own) in enumerate((groups or {"": ranks > 0}).items())
        ]
        rows = [[f"{row + 1} (this)", None, None, *map(Variable.text, used.inputs, x[0])]]
        for j in near:
            values = map(Variable.text, (target, *used.inputs), (used.y[j], *used.x[j]))
            rows.append([str(used.ids[j] + 1), distances[j], *values])
        columns = ["Row", "Distance", target.name, *used.names]
        return [
            Text(text=text),
            Chart(title="Nearest first", x_title="Neighbour", y_title="Distance", series=bars,
                  stacked=True, wide=True),
            Table(title="Neighbours", columns=columns, rows=rows, headers=1),
        ]  # fmt: skip
