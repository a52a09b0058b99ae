"""Support vector classification (Cortes and Vapnik, 1995) and regression (Drucker and others, 1997)."""

from itertools import combinations
from typing import Literal

import numpy as np

from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.base.options import option
from analytics.methods.sampling import at_most, note_sampling
from analytics.methods.scaling import DistanceSpace, Scale
from analytics.methods.svm import counterpart
from analytics.methods.svm.kernel_functions import KERNELS, Kernel, Points
from analytics.methods.svm.machine import Hyperparameters, train_machine
from analytics.methods.svm.model import SvmModel
from analytics.pycode import Script


class Svm(Predictor):
    """Finds the boundary with the widest margin between classes. A kernel lets it curve."""

    key = "svm"
    title = "Support vector machine"
    tuned_together = ("c", "gamma")

    kernel: Literal["rbf", "linear", "polynomial", "sigmoid"] = option(
        "rbf",
        "Kernel",
        "How the likeness of two rows is measured, which sets the shapes that the boundary can take.",
        labels={"rbf": "RBF"},
        simpler=("linear",),
    )
    c: float = option(
        1,
        "C",
        "The price of a row inside the margin. A higher one follows the training rows more closely.",
        gt=0,
        le=1e6,
        simpler="lower",
        tries=(0.1, 0.3, 1, 3, 10, 30),
    )
    gamma: float | None = option(
        None,
        "Gamma",
        "A higher one lets the boundary bend more sharply. Automatic is 1 over the inputs' total variance.",
        gt=0,
        le=1e6,
        when={"kernel": ["rbf", "polynomial", "sigmoid"]},
        simpler="lower",
        tries=lambda inputs: [multiple / inputs for multiple in (0.1, 0.3, 1, 3, 10)],
    )
    degree: int = option(
        3,
        "Degree",
        "The polynomial's highest power.",
        ge=1,
        le=10,
        when={"kernel": "polynomial"},
        simpler="lower",
        tries=(1, 2, 3, 4, 5),
    )
    bias: float | None = option(
        None,
        "Bias",
        "The kernel's constant. Automatic is 1 for a polynomial, which keeps its lower powers, "
        "and −1 for a sigmoid.",
        ge=-1e3,
        le=1e3,
        when={"kernel": ["polynomial", "sigmoid"]},
        tries=(-2, -1, 0, 1, 2),
    )
    epsilon: float = option(
        0.1,
        "Epsilon",
        "For a numeric target: a miss of under this many standard deviations costs nothing.",
        ge=0,
        expert=True,
        simpler="higher",
        tunable=("number",),
        tries=(0.01, 0.03, 0.1, 0.3, 1),
    )
    tolerance: float = option(
        0.001, "Tolerance", "How near to the optimum is near enough.", ge=1e-5, le=1, expert=True
    )
    most_rows: int = option(
        20_000,
        "Most rows",
        "Time grows with the square of the rows, so beyond this many a random sample is used.",
        ge=100,
        le=200_000,
        expert=True,
        tries=(200, 500, 1000, 2000, 5000, 10000),
    )

    def fit(self, cases: Cases) -> SvmModel:
        used = at_most(cases, self.most_rows)
        space, scale = DistanceSpace.learn(used), Scale.learn(used)
        points = Points.of(space, used.x)
        usual_bias = 1 if self.kernel == "polynomial" else -1
        kernel = Kernel(
            kind=KERNELS.index(self.kernel),
            gamma=float(self.gamma or 1 / space.variance),
            bias=float(usual_bias if self.bias is None else self.bias),
            degree=self.degree,
            caps=space.caps,
        )
        epsilon = 0.0 if used.classes else float(self.epsilon)
        params = Hyperparameters(kernel, self.c, epsilon, self.tolerance)
        machines = []
        for first, second in combinations(range(used.classes), 2):
            rows = np.flatnonzero((used.y == first) | (used.y == second))
            signs = np.where(used.y[rows] == second, 1.0, -1.0)
            machines.append(train_machine(used, rows, signs, points, params))
        if not used.classes:
            rows = np.arange(len(used))
            machines.append(train_machine(used, rows, scale.standard(used.y), points, params))

        model = SvmModel(cases, used, space, scale, params, machines)
        note_sampling(model, used)
        if not all(machine.converged for machine in machines):
            model.note(
                "The search stopped short of the best boundary. Lower C, or gamma and the degree.",
                warning=True,
            )
        return model

    def counterpart(self, code: Script, model: SvmModel) -> None:
        counterpart.write(code, model)
