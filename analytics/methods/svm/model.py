"""A fitted support vector model and its report."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Block, Chart, Report, Series, Table
from analytics.methods.sampling import at_most
from analytics.methods.scaling import DistanceSpace, Scale
from analytics.methods.svm.kernel_functions import KERNELS, LINEAR, POLYNOMIAL, SIGMOID, Points
from analytics.methods.svm.machine import Hyperparameters, Machine
from analytics.words import count, number, percent

MAX_DRAWN = 1_500
MAX_PAIRS_DRAWN = 3


@dataclass(eq=False)
class SvmModel(Model):
    training: Cases
    used: Cases  # the training rows, or a sample of them
    space: DistanceSpace
    scale: Scale
    params: Hyperparameters
    machines: list[Machine]  # one for each of `pairs`, or one for a number

    def __post_init__(self) -> None:
        super().__init__(self.training)
        self.kernel = self.params.kernel
        self.pairs = list(combinations(range(self.training.classes), 2))

    @property
    def size(self) -> str:
        return count(len(self.support), "support vector")

    @property
    def support(self) -> Ints:
        """The support vectors' indices in `used`."""
        return np.unique(np.concatenate([machine.support for machine in self.machines]))

    def decision_values(self, x: Floats) -> Floats:
        """For coded rows, a column for each machine. Above 0 favours its pair's second class."""
        rows = Points.of(self.space, x)
        return np.column_stack([machine.decision(rows) for machine in self.machines])

    def estimate(self, x: Floats) -> Floats:
        rows = Points.of(self.space, x)
        if not self.pairs:
            return self.scale.original(self.machines[0].decision(rows))
        # Price and others (1995): a class's probability is 1 / (1 + each rival's odds against it).
        against = np.ones((self.training.classes, len(x)))
        for (first, second), machine in zip(self.pairs, self.machines, strict=True):
            odds = np.exp(np.polyval(machine.sigmoid, machine.decision(rows)).clip(-30, 30))
            against[first] += odds
            against[second] += 1 / odds
        return np.asarray((1 / against / (1 / against).sum(axis=0)).T)

    def describe(self) -> Report:
        share = len(self.support) / len(self.used)
        where = "on or inside the margin, or on its wrong side"
        reading = (
            f"{count(len(self.support), 'row')} of {len(self.used):,} ({percent(share)}) are support "
            f"vectors: they lie {where if self.pairs else 'on or outside the tube'}, "
            f"and they alone shape the predictions of {self.target.name}."
        )
        if self.pairs and share > 0.5:
            reading += " So many means that the classes overlap, or that C is low or gamma high."
        rows = at_most(self.used, MAX_DRAWN)
        first = "Margin" if self.pairs else "Tube"
        pictures: list[Block] = self._margins(rows) if self.pairs else [self._tube(rows)]
        return Report(
            readings=[reading],
            sections={first: pictures, "Support vectors": [*self._counts(), self._settings()]},
        )

    def _margins(self, rows: Cases) -> list[Block]:
        """Each machine's decision values, starting with those that involve the positive class."""
        labels, charts = self.target.labels, list[Block]()
        order = np.argsort([rows.positive not in pair for pair in self.pairs], kind="stable")
        for index in order[:MAX_PAIRS_DRAWN]:
            pair, machine = self.pairs[index], self.machines[index]
            own = rows.take(np.isin(rows.y, pair))
            values = machine.decision(Points.of(self.space, own.x))
            edges = np.linspace(min(values.min(), -1.2), max(values.max(), 1.2), 41)
            middles = (edges[1:] + edges[:-1]) / 2
            counts = [np.histogram(values[own.y == k], edges)[0] for k in pair]
            top = np.sum(counts, axis=0).max()
            bars = [
                Series(kind="bars", name=labels[k], x=middles, y=heights, colour=k)
                for k, heights in zip(pair, counts, strict=True)
            ]
            lines = [Series(x=[at, at], y=[0, top], guide=True) for at in (-1, 0, 1)]
            histogram = Chart(
                title=f"{labels[pair[0]]} against {labels[pair[1]]}",
                x_title="Decision value",
                y_title="Training rows" + ", sampled" * (len(rows) < len(self.used)),
                series=[*bars, *lines],
                stacked=True,
                note="The boundary is at 0, and the margin runs from −1 to 1.",
            )
            charts.append(histogram)
            if len(self.pairs) == 1:
                charts.append(self._calibration(edges))
        return charts

    def _calibration(self, values: Floats) -> Chart:
        from scipy.special import expit

        p, positive = expit(np.polyval(self.machines[0].sigmoid, values)), self.used.positive
        return Chart(
            title="From decision value to probability",
            x_title="Decision value",
            y_title=f"Probability of {self.target.labels[positive]}",
            series=[
                Series(
                    name=self.target.labels[positive],
                    colour=positive,
                    x=values,
                    y=p if positive else 1 - p,
                )
            ],
            percent="y",
            y_range=(0, 1),
            note="Fitted to training rows while they were held out.",
        )

    def _tube(self, rows: Cases) -> Chart:
        predicted, epsilon = self.estimate(rows.x), self.params.epsilon * self.scale.spread
        supports = np.isin(rows.ids, self.used.ids[self.support])
        ends = np.array([predicted.min(), predicted.max()])
        return Chart(
            title="The tube",
            x_title=f"Predicted {self.target.name}",
            y_title=f"Actual {self.target.name}",
            series=[
                Series(kind="points", name="Support vectors", x=predicted[supports], y=rows.y[supports]),
                Series(kind="points", name="Inside the tube", x=predicted[~supports], y=rows.y[~supports]),
                Series(x=ends, y=ends, low=ends - epsilon, high=ends + epsilon, guide=True),
            ],
            note=f"A miss of under {number(epsilon)} costs nothing.",
            wide=True,
        )  # fmt: skip

    def _counts(self) -> list[Block]:
        labels = self.target.labels
        names = [f"{labels[first]} against {labels[second]}" for first, second in self.pairs]
        machines = pd.DataFrame(
            [(len(m.support), m.at_bound, m.decision.intercept) for m in self.machines],
            pd.Index(names or [self.target.name], name="Machine"),
            ["Support vectors", "Held at C", "Intercept"],
        )
        if not labels:
            return [Table.of("Machines", machines)]
        rows = np.bincount(self.used.y, minlength=len(labels))
        vectors = np.bincount(self.used.y[self.support], minlength=len(labels))
        classes = pd.DataFrame(
            {"Rows": rows, "Support vectors": vectors, "Share": vectors / rows.clip(1)},
            pd.Index(labels, name="Class"),
        )
        by_class = Table.of("Support vectors by class", classes, formats={"Share": "percent"})
        return [by_class, Table.of("Machines", machines)]

    def _settings(self) -> Table:
        kind, gamma, bias, degree, _ = self.kernel
        settings = [
            ("C", self.params.c, True),
            ("Gamma", gamma, kind != LINEAR),
            ("Degree", degree, kind == POLYNOMIAL),
            ("Bias", bias, kind in (POLYNOMIAL, SIGMOID)),
            ("Epsilon", self.params.epsilon, not self.pairs),
        ]
        rows = [(name, value) for name, value, applies in settings if applies]
        note = f"With the {KERNELS[kind].replace('rbf', 'RBF')} kernel."
        return Table(
            title="Settings used", columns=["Setting", "Value"], rows=rows, headers=1, note=note
        )
