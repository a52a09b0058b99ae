"""Which C and gamma suit the data? Cross-validation on the training rows, over a grid of both."""

from itertools import product

import numpy as np

from analytics.arrays import Mask
from analytics.base.cases import Cases
from analytics.base.method import Probe
from analytics.base.options import option
from analytics.base.progress import listening, report_progress
from analytics.base.report import Block, Chart, Notice, Series, Text
from analytics.dataset.dataset import Dataset
from analytics.dataset.grouping import ALWAYS_TRAINS
from analytics.methods.committee.model import quality
from analytics.methods.sampling import at_most
from analytics.methods.svm.kernel_functions import KERNELS
from analytics.methods.svm.model import SvmModel
from analytics.words import count, number, percent

C_VALUES = (0.1, 0.3, 1, 3, 10, 30)
GAMMAS = (0.1, 0.3, 1, 3, 10)  # as multiples of the automatic one
TOLERANCE = 0.05  # enough for ranking settings


class Grid(Probe):
    """Fits the model again for each C and gamma, and scores it on training rows held out in turn."""

    title = "Tune C and gamma"

    folds: int = option(3, "Folds", "Parts of the training rows, each held out once.", ge=2, le=10)
    rows: int = option(
        1_000, "Most rows", "A random sample keeps the search quick.", ge=100, le=20_000
    )

    def answer(self, model: SvmModel, data: Dataset) -> list[Block]:
        cases, kernel = at_most(model.training, self.rows), KERNELS[model.kernel.kind]
        folds = cases.folds(self.folds)
        for k in range(0 if cases.groups else cases.classes):
            if np.ptp(folds[cases.y == k]) == 0:
                folds[cases.y == k] = ALWAYS_TRAINS  # the class has a single row
        if folds.min() == ALWAYS_TRAINS:
            return [Notice(text="Every class has one row, so none can be held out. Add rows.")]
        splits = [split for split in cases.splits(folds) if _has_every_class(cases, split[0])]
        if not splits:
            return [
                Notice(text="No fold leaves every class to learn from. Use more rows or folds.")
            ]
        # A polynomial raises gamma to a power, so its grid stops sooner.
        multiples = {"linear": (1,), "polynomial": GAMMAS[:-1]}.get(kernel, GAMMAS)
        gammas = [float(f"{multiple / model.space.variance:.2g}") for multiple in multiples]
        scores = np.empty((len(gammas), len(C_VALUES)))
        for cell, (gamma, c) in enumerate(product(gammas, C_VALUES)):
            report_progress(cell / scores.size, f"C = {c}, gamma = {gamma}")
            scores.flat[cell] = _held_out_score(model, cases, splits, c, gamma)

        measure, show = ("accuracy", percent) if cases.classes else ("RMSE", number)
        best = scores.argmax() if cases.classes else scores.argmin()
        row, column = divmod(int(best), len(C_VALUES))
        choice = f"C = {C_VALUES[column]}" + f" and gamma = {gammas[row]}" * (kernel != "linear")
        cells = Series(
            kind="heatmap",
            x=[str(c) for c in C_VALUES],
            y=["not used"] if kernel == "linear" else [str(gamma) for gamma in gammas],
            z=scores,
            text=[[show(score) for score in line] for line in scores],
            show_text=True,
        )
        note = f"{count(len(splits), 'fold')} of {len(cases):,} training rows. No test row is used."
        return [
            Text(
                text=f"The best {measure} here is {show(scores.flat[best])}, with {choice}. Enter "
                "that and fit again: the best of many scores flatters, so let the test rows judge."
            ),
            Chart(title=f"Cross-validated {measure}", x_title="C", y_title="Gamma",
                  series=[cells], note=note, wide=True),
        ]  # fmt: skip


def _has_every_class(cases: Cases, rows: Mask) -> bool:
    return not cases.classes or bool(np.isin(cases.y, cases.y[rows]).all())


def _held_out_score(
    model: SvmModel, cases: Cases, splits: list[tuple[Mask, Mask]], c: float, gamma: float
) -> float:
    method = model.method.but(c=float(c), gamma=gamma, tolerance=TOLERANCE)
    estimates = np.empty((len(cases), cases.classes) if cases.classes else len(cases))
    held = np.zeros(len(cases), np.bool_)
    for training, rows in splits:
        with listening(None):
            fitted = method.fit(cases.take(training))
        estimates[rows] = fitted.estimate(cases.x[rows])
        held |= rows
    return quality(cases.take(held), estimates[held])
