"""Fits a Run: prepare the rows, train the method, attach the test rows.

`fit` is the Python interface. It builds a Run and calls `fit_run`, as the pages do.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args, overload

import pandas as pd
from pydantic import ValidationError

from analytics.arrays import Ints
from analytics.base.cases import Cases
from analytics.base.method import TableMethod
from analytics.base.model import Model
from analytics.base.partition import ALL_ROWS, CATEGORY_LEVELS, Partition
from analytics.base.progress import Listener, listening
from analytics.base.report import Notice
from analytics.compose.composite import Composite, Failure, Runner, serially, within
from analytics.compose.explanation.explainer import FrameExplainer
from analytics.compose.explanation.players import Players
from analytics.compose.predicting import FittedRun
from analytics.compose.preparation.prepared import assign_parts
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.preparation.schema import TrainingSchema
from analytics.compose.preparation.sizes import check_predictions
from analytics.compose.results.fit_results import with_results
from analytics.compose.run import Estimator, FieldSetting, Run, Source, StepSpec
from analytics.compose.split_models import SplitModel, fit_by_group
from analytics.compose.whole_tables import fit_table
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Level, Role, code_text
from analytics.errors import InputError
from analytics.evaluate.cautions import cautions
from analytics.numerals import read_whole
from analytics.runtime.clock import ticking

if TYPE_CHECKING:
    from analytics.compose.forecast.model import ForecastModel


@overload
def fit(
    method: Literal["arima", "auto_forecast", "combination", "smoothing", "theta"],
    data: Dataset | pd.DataFrame,
    target: str | None = None,
    inputs: Iterable[str] | None = None,
    **settings: Any,
) -> "ForecastModel": ...


@overload
def fit(
    method: str | Estimator,
    data: Dataset | pd.DataFrame,
    target: str | None = None,
    inputs: Iterable[str] | None = None,
    *,
    weight: str | None = None,
    partition: Partition | Mapping[str, Any] = ALL_ROWS,
    recipe: Sequence[Mapping[str, Any]] = (),
    field_settings: Mapping[str, Mapping[str, Any]] | None = None,
    keep_na: bool = False,
    seed: int | str = 0,
    split: str | None = None,
    sealed: bool = False,
    runner: Runner = serially,
    progress: Listener | None = None,
    **options: Any,
) -> Model: ...


def fit(
    method: str | Estimator,
    data: Dataset | pd.DataFrame,
    target: str | None = None,
    inputs: Iterable[str] | None = None,
    *,
    weight: str | None = None,
    partition: Partition | Mapping[str, Any] = ALL_ROWS,
    recipe: Sequence[Mapping[str, Any]] = (),
    field_settings: Mapping[str, Mapping[str, Any]] | None = None,
    keep_na: bool = False,
    seed: int | str = 0,
    split: str | None = None,
    sealed: bool = False,
    runner: Runner = serially,
    progress: Listener | None = None,
    **options: Any,
) -> Model:
    """Fit a method to a table, as a page's Fit button does.

    Parameters
    ----------
    method : str, or a scikit-learn classifier or regressor
        A method's key, such as "cart", or an estimator, of which a copy is fitted.
    data : Dataset or DataFrame
        The rows. They are never changed.
    target : str, optional
        The field to predict. By default, the one whose role is target.
    inputs : list of str, optional
        By default every usable field: not identifiers, constants, free text and the like.
    weight : str, optional
        A field that says how many times each row counts.
    partition : Partition or dict, optional
        Which rows are held out, as in `Partition(test=30)`. By default every row trains.
    recipe : list of dict, optional
        Steps such as `{"step": "impute", "fields": ["AGE"]}`, learned from the training rows.
    field_settings : dict, optional
        A "level" and a "role" by field, the recipe's own fields included.
    keep_na : bool, default=False
        Makes "NA" a class of a text target, where it would count as missing.
    seed : int, default=0
        Fixes every random choice.
    split : str, optional
        A field, for each value of which a model of its own is fitted.
    sealed : bool, default=False
        Gives the same model without its test rows, so that it can say nothing of them.
    runner : callable, optional
        Runs the tasks of a method that is made of many fits. By default, one after another.
    progress : callable, optional
        Called as a long fit goes on, with an object that has `done` and `text`.
    **options
        The method's own, such as `max_depth`, `positive` or `cutoff`.

    Returns
    -------
    Model
        It has `predict`, `explain`, `metrics`, `summary`, `tables` and `notices`.

    Raises
    ------
    InputError
        If the data or the settings cannot be used. The message names the cause.

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"hours": [1, 2, 3, 4, 5, 6], "mark": [52, 55, 61, 64, 70, 73]})
    >>> model = fit("linear", data, target="mark")
    >>> model.predict(pd.DataFrame({"hours": [3.5]})).round(1)
       prediction
    0        62.5

    >>> from sklearn.neighbors import KNeighborsRegressor
    >>> model = fit(KNeighborsRegressor(2), data, target="mark")
    >>> model.predict(pd.DataFrame({"hours": [5.5]}))
       prediction
    0        71.5
    """
    run, rows = as_run(
        method, data, target, inputs, weight=weight, partition=partition, recipe=recipe,
        field_settings=field_settings, keep_na=keep_na, seed=seed, split=split, sealed=sealed,
        **options,
    )  # fmt: skip
    with listening(progress):
        return with_results(fit_run(run, rows, runner))


def as_run(
    method: str | Estimator,
    data: Dataset | pd.DataFrame,
    target: str | None,
    inputs: Iterable[str] | None,
    /,
    *,
    weight: str | None = None,
    partition: Partition | Mapping[str, Any] = ALL_ROWS,
    recipe: Sequence[Mapping[str, Any]] = (),
    field_settings: Mapping[str, Mapping[str, Any]] | None = None,
    keep_na: bool = False,
    seed: int | str = 0,
    split: str | None = None,
    sealed: bool = False,
    **options: Any,
) -> tuple[Run, Dataset]:
    """The Run and the rows that `fit`'s arguments stand for."""
    rows = as_dataset(data)
    if weight is not None:
        for former in rows.with_role("weight"):
            rows = rows.edit(former, role="none")
        rows = rows.edit(weight, role="weight")
    if isinstance(inputs, str):
        inputs = [inputs]
    run = Run(
        source=Source(
            fields={name: _setting(name, given) for name, given in (field_settings or {}).items()},
            partition=partition if isinstance(partition, Partition) else Partition.parse(partition),
            recipe=tuple(map(StepSpec.of, recipe)),
            keep_na=keep_na,
        ),
        method=method if isinstance(method, str) else "",
        target=rows.target if target is None else str(target),
        inputs=None if inputs is None else tuple(map(str, inputs)),
        options=options,
        seed=read_seed(seed),
        split=split,
        sealed=sealed,
    )
    if not isinstance(method, str):
        from analytics.compose.estimator_run import EstimatorRun  # which imports scikit-learn

        run = EstimatorRun.of(method, run)
    if run.source.partition != ALL_ROWS and "every_row" in run.method_type.model_fields:
        run = run.but(options={"every_row": False} | options)  # the caller asked for a partition
    return run.with_final_names(), rows


def read_seed(seed: int | str) -> int:
    return seed if isinstance(seed, int) and seed >= 0 else read_whole(str(seed), "The seed")


def fit_run(
    run: Run, data: Dataset, runner: Runner = serially, parts: Ints | None = None
) -> FittedRun:
    """Fit a Run to rows from `as_dataset`. `parts` replaces its partition, as each fold does."""
    if run.split and not run.method_type.splits_itself:
        return _fit_split(run, data, run.split, parts)
    return fit_prepared(PreparedRun.of(run, data, parts), runner)


def fit_prepared(prepared: PreparedRun, runner: Runner = serially) -> FittedRun:
    method = prepared.method
    check_predictions(prepared)
    if not isinstance(method, Composite) or (prepared.is_fold and not method.fits_in_folds):
        return train(prepared)  # a composite refuses to be trained
    with ticking():  # a user's runner may wait for other processes
        results = method.gather(
            method.tasks(prepared),
            lambda tasks, seconds: within(seconds, runner(tasks, prepared.raw)),
        )
    return combine(prepared, results)


def train(prepared: PreparedRun) -> FittedRun:
    """Fit a single method."""
    if isinstance(prepared.method, TableMethod):
        return _finish(*fit_table(prepared, prepared.method), None, [])
    rule = prepared.rule  # first, so that wrong payoffs are refused before any work
    model = prepared.method.train(prepared.cases)
    model.rule = rule if model.priors is None else replace(rule, priors=model.priors)
    prepared.method.review(model)
    return _finish(prepared, model, prepared.test, prepared.notices)


def combine(prepared: PreparedRun, results: Sequence[Any]) -> FittedRun:
    """Finish the fit of a composite method, from the results of its tasks."""
    assert isinstance(prepared.method, Composite)
    model = prepared.method.combine(prepared, results)
    if any(isinstance(result, Failure) and not result.repeatable for result in results):
        model.complete = False
    return _finish(prepared, model, model.test, [])


def _finish(
    prepared: PreparedRun, model: Model, test: Cases | None, notices: list[Notice]
) -> FittedRun:
    """Nobody sees a fold's model or gives it a file, so it needs no cautions or schema."""
    run, method, schema = prepared.run, prepared.method, TrainingSchema()
    if method.scores_rows and not prepared.is_fold:
        table = partial(run.source.configure, prepared.raw, run.target)
        names = [variable.name for variable in model.inputs]
        schema = TrainingSchema(
            table, model.training.ids, names, model.target.name, model.recipe.lineage_of_values()
        )
    is_shown = method.purpose == "predict" and not prepared.is_fold
    if is_shown:
        model.explainer = FrameExplainer(Players.of(model, prepared.raw))
    model.attach(test, schema, notices, partial(cautions, model.training) if is_shown else list)
    return FittedRun(prepared, model)


def _fit_split(run: Run, data: Dataset, name: str, parts: Ints | None) -> FittedRun:
    """Fit a model for each value of the field `name`, and one of all rows."""
    method, is_fold = run.build(), parts is not None
    if name == run.target:
        raise InputError(f"{name} is the target, so it cannot be the split field too.")
    if isinstance(method, Composite):
        raise InputError(
            f"{method.title} cannot be split by a field. Split one of its methods instead."
        )
    level = run.source.configure(data, run.target).field(name).level
    if parts is None:
        parts = assign_parts(run.source.but(partition=run.partition), data, run.target)

    def unsplit(inputs: tuple[str, ...] | None, level: Level) -> Run:
        fields = run.source.fields | {name: FieldSetting(level=level, role="none")}
        source = run.source.but(fields=fields)
        return run.but(split=None, inputs=inputs, source=source, sealed=run.sealed and not is_fold)

    def fit_rows(run: Run, own: Ints) -> FittedRun:
        return train(PreparedRun.of(run, data, own).sealed())

    each = unsplit(run.inputs and tuple(other for other in run.inputs if other != name), level)
    fitted = fit_rows(each, parts)
    overall, pooled = fitted.model, None

    def fit_group(own: Ints) -> Model:
        """A group keeps the overall positive class, or its coefficients would change sign."""
        if overall.target.is_category and "positive" in type(method).model_fields:
            positive = code_text(overall.target.categories[overall.training.positive])
            with suppress(InputError):  # the group may have no row of that class
                kept = each.but(options=each.options | {"positive": positive})
                return fit_rows(kept, own).model
        # A cut-off is for that class alone.
        uncut = {option: value for option, value in each.options.items() if option != "cutoff"}
        return fit_rows(each.but(options=uncut), own).model

    predicts = method.purpose == "predict"
    split, groups, notices = fit_by_group(name, data, parts, fit_group)
    if predicts:
        inputs = (*overall.training.names, name)
        with suppress(InputError):  # the recipe may drop the field
            as_input = unsplit(inputs, level if level in CATEGORY_LEVELS else "nominal")
            pooled = fit_rows(as_input, parts).model
    model = SplitModel(split, overall, groups, pooled, predicts)
    prepared = replace(fitted.prepared, run=run, is_fold=is_fold)
    return _finish(prepared, model, overall.test, [*overall.notices, *notices])


def _setting(name: str, given: Mapping[str, Any]) -> FieldSetting:
    try:
        return FieldSetting.model_validate(given)
    except ValidationError:
        raise InputError(
            f"The setting of {name} needs a “level” ({', '.join(get_args(Level))}) "
            f"and a “role” ({', '.join(get_args(Role))})."
        ) from None
