"""A trial cross-validates one Run. It is the task that automatic comparison and ensembles share."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil

import numpy as np

from analytics.arrays import Ints
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.partition import TEST, UNUSED, VALIDATION
from analytics.base.report import Notice
from analytics.compose.composite import Composite, Failure
from analytics.compose.fitting import fit_run
from analytics.compose.folds import fold_predictions, parts_of, with_fewer_rows
from analytics.compose.registry import method_class, method_keys
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.dataset.grouping import Grouping
from analytics.errors import InputError
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.runtime.clock import running_time

VALIDATION_GROUPS = 5
SHUFFLED_ROWS = (8, 500)

Judge = Callable[[Sequence[Predictions]], Failure | None]  # whether to stop after these folds


@dataclass(frozen=True)
class TrialResult:
    run: Run
    groups: list[Predictions]  # rows that the model had not seen, by fold or by slice of validation
    test: Predictions | None
    fields: tuple[str, ...]  # the inputs that it turned out to use
    notices: list[Notice]
    figures: dict[str, float]  # means over the groups, for a preview
    complete: bool
    model: bytes | None = None  # of all the training rows, pickled, if the trial `keeps_model`


@dataclass(frozen=True)
class Trial:
    run: Run
    folds: int  # 0 judges on the validation part instead
    seconds: float | None = field(default=None, compare=False)
    parts: Ints | None = field(default=None, compare=False)  # for a trial within a fold
    share: float = 1  # of the rows. A model of only some is not tried on the test rows
    waits: bool = False  # for a `judge`, which the results of other trials give
    keeps_model: bool = field(default=False, compare=False)
    judge: Judge | None = field(default=None, compare=False)

    @property
    def key(self) -> str:
        """The workspace caches the result under this."""
        return f"trial:{self.run.key}:{self.folds}" + f":{self.share}" * (self.share < 1)

    def __call__(self, data: Dataset) -> TrialResult | Failure:
        run, groups, start = self.run, [], running_time()
        parts = _sampled_parts(run, data, self.share) if self.share < 1 else self.parts
        for fold in fold_predictions(run, data, self.folds, parts) if self.folds else ():
            groups.append(fold)
            if self.judge and (failure := self.judge(groups)):
                return failure
            if self.seconds and running_time() - start > self.seconds:
                return Failure(f"It ran past the limit of {self.seconds:g} s.", repeatable=False)
        fitted = fit_run(run, data, parts=parts)
        model = fitted.model
        if not self.folds:
            groups = _slices(fitted.predictions(VALIDATION), model.training.grouping)
        if not (groups := list(filter(len, groups))):
            raise InputError(f"No held-out row has a value of {run.target} to judge by.")
        figures = {
            name: float(np.mean([metric.measure(group) for group in groups]))
            for name, metric in metrics_for(groups[0]).items()
        }
        test = fitted.predictions(TEST) if model.test else None
        used = () if run.split else fields_used(model)
        kept = pickle.dumps(model) if self.keeps_model else None
        return TrialResult(
            run, groups, test, used, model.fit_notices, figures, model.complete, kept
        )


def _sampled_parts(run: Run, data: Dataset, share: float) -> Ints:
    parts = with_fewer_rows(run, data, parts_of(run, data), share)
    validation = np.flatnonzero(parts == VALIDATION)
    parts[np.random.default_rng(0).permutation(validation)[ceil(share * len(validation)) :]] = (
        UNUSED
    )
    return np.where(parts == TEST, UNUSED, parts)


def _slices(rows: Predictions, grouping: Grouping | None) -> list[Predictions]:
    """Even slices of the validation rows, whose spread gives a standard error."""
    if grouping and not grouping.by_date and grouping.divides(rows.rows):
        classes = rows.actual if rows.classes else np.zeros(len(rows), np.int64)
        slices = grouping.folds(rows.rows, classes, VALIDATION_GROUPS, 0)
        return [rows.take(slices == at) for at in range(VALIDATION_GROUPS)]
    order = np.argsort(rows.actual, kind="stable") if rows.classes else np.arange(len(rows))
    return [rows.take(order[at::VALIDATION_GROUPS]) for at in range(VALIDATION_GROUPS)]


def fields_used(model: Model) -> tuple[str, ...]:
    """The inputs whose shuffling changes any estimate. A few rows are tried first, then more."""
    if (kept := getattr(model, "kept_inputs", None)) is not None:  # a wide model may know
        return tuple(kept)
    cases, random = model.training, np.random.default_rng(0)
    unused = list(range(len(cases.inputs)))
    for size in SHUFFLED_ROWS:
        rows, donors = random.integers(len(cases), size=(2, size))
        x = cases.take(rows).x
        intact = model.estimate(x)
        for index in list(unused):
            changed = x.copy(order="F")
            changed[:, index] = cases.x[donors, index]
            if not np.allclose(model.estimate(changed), intact, rtol=1e-9, atol=0):
                unused.remove(index)
    return tuple(name for index, name in enumerate(cases.names) if index not in unused)


def with_method(run: Run, key: str, **options: object) -> Run:
    """`run` by another method, which fills in missing inputs so as to learn from every row."""
    method = method_class(key)
    defaults = {"impute": True} if "impute" in method.model_fields else {}
    return run.but(method=key, options=method.parse(defaults | options).changed())


def predictors(kind: TargetKind | None) -> dict[str, type[Method]]:
    """Every method that can predict this kind of target by itself, in order of title."""
    methods = sorted(map(method_class, method_keys()), key=lambda method: method.title)
    return {
        method.key: method
        for method in methods
        if method.purpose == "predict"
        and kind in method.targets
        and method.takes_inputs
        and not issubclass(method, Composite)
    }
