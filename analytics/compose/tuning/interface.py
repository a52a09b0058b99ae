"""The Python interface. Its functions take `fit`'s arguments, and use no test row."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from analytics.base.progress import Listener, listening
from analytics.compose.composite import Runner, serially
from analytics.compose.fitting import as_run
from analytics.compose.preparation.coding import target_kind
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.run import Estimator, Run
from analytics.compose.tuning.learning import LearningCurve, LearningStudy
from analytics.compose.tuning.ranges import TunedOption
from analytics.compose.tuning.search import RangeResult, RangeSearch
from analytics.compose.tuning.study import FOLDS
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError


def try_range(
    method: str | Estimator,
    data: Dataset | pd.DataFrame,
    target: str | None = None,
    inputs: Iterable[str] | None = None,
    *,
    vary: str | Sequence[str] | Mapping[str, Any],
    metric: str | None = None,
    cv: int = FOLDS,
    sample: int | None = None,
    runner: Runner = serially,
    progress: Listener | None = None,
    **settings: Any,
) -> RangeResult:
    """Cross-validate each value of one option, or each pair of values of two.

    Parameters
    ----------
    method, data, target, inputs
        As for `fit`.
    vary
        The values by option, as in `{"max_depth": [2, 4, 6]}`, or only the options' names.
    metric
        Such as "AUC" or "RMSE". docs/tuning.md lists them, with the defaults.
    cv
        The number of folds.
    sample
        The most rows that a fit learns from.
    runner, progress, **settings
        The other arguments of `fit`, and the method's options.

    Examples
    --------
    >>> try_range("cart", sample("iris"), vary={"max_depth": [1, 2]}, cv=3).best
    {'max_depth': 2}
    """
    run, rows = as_run(method, data, target, inputs, **settings)
    if not isinstance(vary, Iterable):
        raise InputError('`vary` names an option, or gives its values, as in {"k": [1, 5]}.')
    if not isinstance(vary, Mapping):
        vary = dict.fromkeys([vary] if isinstance(vary, str) else vary)
    if not isinstance(method, str) and (own := vary.keys() & method.get_params().keys()):
        raise InputError(
            f"“{min(own)}” is a parameter of {type(method).__name__}. To try its values, give `fit` "
            "the estimator inside scikit-learn's GridSearchCV."
        )
    ranges = {
        name: _proposal(run, rows, name) if values is None else values
        for name, values in vary.items()
    }
    with listening(progress):
        return RangeSearch(run, metric, cv, sample, ranges).carry_out(rows, runner)


def learning_curve(
    method: str | Estimator,
    data: Dataset | pd.DataFrame,
    target: str | None = None,
    inputs: Iterable[str] | None = None,
    *,
    metric: str | None = None,
    cv: int = FOLDS,
    runner: Runner = serially,
    progress: Listener | None = None,
    **settings: Any,
) -> LearningCurve:
    """Cross-validate a model that learns from a twentieth of each fold's rows, and so on up to all.

    Parameters
    ----------
    method, data, target, inputs
        As for `fit`.
    metric
        Such as "AUC" or "RMSE". docs/tuning.md lists them, with the defaults.
    cv
        The number of folds.
    runner, progress, **settings
        The other arguments of `fit`, and the method's options.

    Examples
    --------
    >>> curve = learning_curve("linear", sample("diabetes"), cv=3)
    >>> list(curve.table.columns)
    ['Training', 'Cross-validated', 'Standard error']
    """
    run, rows = as_run(method, data, target, inputs, **settings)
    with listening(progress):
        return LearningStudy(run, metric, cv).carry_out(rows, runner)


def _proposal(run: Run, rows: Dataset, name: str) -> list[Any]:
    option = TunedOption(run.method_type, name)
    current = run.options.get(name, option.default)
    if option.method.purpose == "forecast":
        return option.proposal(current, len(run.inputs or ()), "number")
    cases = PreparedRun.of(run, rows).cases
    return option.proposal(current, len(cases.inputs), target_kind(cases.target))
