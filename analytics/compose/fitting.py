"""`fit`, which the pages, exported scripts and benchmarks all go through."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, get_args

import pandas as pd
from pydantic import ValidationError

from analytics.arrays import Ints
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.partition import TEST, Partition
from analytics.base.progress import Listener, listening, report_progress
from analytics.compose.composite import UNFINISHED, Composite, Runner, serially
from analytics.compose.preparation.coding import held_out, training_cases
from analytics.compose.preparation.prepared import ALL_ROWS, Prepared, assign_parts, prepare
from analytics.compose.preparation.schema import TrainingSchema
from analytics.compose.registry import method_class
from analytics.compose.run import FieldSetting, Run, Source, StepSpec
from analytics.compose.split_models import fit_by_group
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Level, Role, code_text
from analytics.errors import InputError
from analytics.evaluate.cautions import cautions
from analytics.numerals import read_whole


def fit(
    method: str,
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
    runner: Runner = serially,
    progress: Listener | None = None,
    **options: Any,
) -> Any:
    """Fit `method` and return its Model.

    Without `inputs`, every usable field is one. Without `partition`, every row trains.
    `split` names a field, for each value of which a model of its own is fitted.
    `field_settings` gives a level and a role by field, the recipe's own fields included.
    `recipe` lists steps such as `{"step": "impute", "fields": ["AGE"]}`.
    `keep_na` makes "NA" a class of a text target, where it would count as missing.
    """
    rows = as_dataset(data)
    if weight is not None:
        for former in rows.with_role("weight"):
            rows = rows.edit(former, role="none")
        rows = rows.edit(weight, role="weight")
    if not isinstance(seed, int) or seed < 0:
        seed = read_whole(str(seed), "The seed")
    if isinstance(inputs, str):
        inputs = [inputs]
    run = Run(
        source=Source(
            fields={name: _setting(name, it) for name, it in (field_settings or {}).items()},
            partition=partition if isinstance(partition, Partition) else Partition.parse(partition),
            recipe=tuple(map(_step_spec, recipe)),
            keep_na=keep_na,
        ),
        method=method,
        target=next(iter(rows.with_role("target")), None) if target is None else str(target),
        inputs=None if inputs is None else tuple(map(str, inputs)),
        options=options,
        seed=seed,
        split=split,
    )
    with listening(progress):
        return with_cautions(run, fit_run(run, rows, runner))


def with_cautions(run: Run, model: Model) -> Model:
    """For a model that a person will see. Folds and an ensemble's members go without."""
    if method_class(run.method).purpose == "predict":
        model.cautions = partial(cautions, model.training)
    return model


def fit_run(run: Run, data: Dataset, runner: Runner = serially, parts: Ints | None = None) -> Model:
    """Fit a Run to rows from `as_dataset`. `parts` replaces its partition, as each fold does."""
    model = _fit(run, run.build(), data, runner, parts)
    model.schema = TrainingSchema()
    return with_schema(run, model, data) if parts is None else model


def with_schema(run: Run, model: Model, data: Dataset) -> Model:
    """Tell a model of the table that it learned from, so that it can read other files alike."""
    if method_class(run.method).purpose == "forecast":
        model.schema = TrainingSchema()
    else:
        table = partial(run.source.configure, data, run.target)
        names = [variable.name for variable in model.inputs]
        model.schema = TrainingSchema(
            table, model.training.ids, names, model.target.name, model.recipe.lineage
        )
    return model


def _fit(run: Run, method: Method, data: Dataset, runner: Runner, parts: Ints | None) -> Model:
    if run.split and method.purpose != "forecast":  # a forecast makes each group a series itself
        return _fit_split(run, method, data, run.split, parts)
    if isinstance(method, Composite):
        if parts is not None:
            raise InputError(f"{method.title} cannot be a part of another method.")
        return _fit_composite(run, method, data, runner)

    prepared = prepare_run(run, method, data, parts)
    method = method.settled(prepared.data, run.target)
    cases, notices = training_cases(run, method, prepared)
    model = method.train(cases)
    model.notices[:0] = notices
    model.recipe = prepared.recipe
    model.test = held_out(cases, prepared, TEST)
    return model


def _fit_composite(run: Run, method: Composite, data: Dataset, runner: Runner) -> Model:
    tasks, results = method.tasks(run, data), []
    deadline = time.monotonic() + (method.time_limits()[1] or math.inf)
    for result in runner(tasks, data):
        results.append(result)
        report_progress(len(results) / len(tasks), f"{len(results)} of {len(tasks)} fits done")
        if time.monotonic() > deadline:
            break
    return method.assemble(run, data, results + [UNFINISHED] * (len(tasks) - len(results)))


def _fit_split(run: Run, method: Method, data: Dataset, name: str, parts: Ints | None) -> Model:
    if name == run.target:
        raise InputError(f"{name} is the target, so it cannot be the split field too.")
    if isinstance(method, Composite):
        raise InputError(
            f"{method.title} cannot be split by a field. Split one of its methods instead."
        )
    configured = run.source.configure(data, run.target)
    if parts is None:
        parts = assign_parts(run.source, data, run.target)
    aside = FieldSetting(level=configured.field(name).level, role="none")
    each = run.but(
        split=None,
        inputs=run.inputs and tuple(it for it in run.inputs if it != name),
        source=run.source.but(fields=run.source.fields | {name: aside}),
    )
    overall = fit_run(each, data, parts=parts)

    def fit_group(own: Ints) -> Model:
        """A group keeps the overall positive class, or its coefficients would change sign."""
        if overall.target.is_category and "positive" in type(method).model_fields:
            positive = code_text(overall.target.categories[overall.training.positive])
            with suppress(InputError):  # the group may have no row of that class
                kept = each.but(options=each.options | {"positive": positive})
                return fit_run(kept, data, parts=own)
        return fit_run(each, data, parts=own)

    model = fit_by_group(name, data, parts, overall, fit_group, method.purpose == "predict")
    if method.purpose == "predict":
        level = configured.field(name).level
        categories = aside.but(level=level if level in ("flag", "ordinal") else "nominal")
        rival = each.but(
            inputs=(*overall.training.names, name),
            source=each.source.but(fields=each.source.fields | {name: categories}),
        )
        with suppress(InputError):  # the recipe may drop the field
            model.rival = fit_run(rival, data, parts=parts)
    return model


def prepare_run(run: Run, method: Method, data: Dataset, parts: Ints | None = None) -> Prepared:
    source = run.source.but(partition=ALL_ROWS) if method.purpose == "forecast" else run.source
    return prepare(source, data, run.target, run.seed, parts, for_fit=True)


def _setting(name: str, given: Mapping[str, Any]) -> FieldSetting:
    try:
        return FieldSetting.model_validate(given)
    except ValidationError:
        raise InputError(
            f"The setting of {name} needs a “level” ({', '.join(get_args(Level))}) "
            f"and a “role” ({', '.join(get_args(Role))})."
        ) from None


def _step_spec(given: Mapping[str, Any]) -> StepSpec:
    if not isinstance(given, Mapping):
        raise InputError(f'A recipe lists steps such as {{"step": "impute"}}, not {given!r}.')
    options = dict(given)
    return StepSpec(step=options.pop("step", ""), options=options)
