"""Puts a script together: the data, each step of the recipe, the model and its figures.

Each step and method writes its own part, in its `counterpart`. These run in workers.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.method import Method, TableMethod
from analytics.base.model import Model
from analytics.base.partition import ALL_ROWS, PARTS, TEST, TRAIN, UNUSED
from analytics.base.step import ModelStep, StepRows
from analytics.compose.preparation.prepared import Prepared, stages
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.run import Run, Source, StepSpec
from analytics.compose.whole_tables import whole_group_parts
from analytics.dataset.dataset import Dataset
from analytics.export.python import models
from analytics.prepare.counterparts.values import LastDigit, has_long_integers, stored_as
from analytics.pycode import DATA, NoCounterpart, Script
from analytics.words import count, listed

INEXACT = {"factor_scores", "lag", "words"}  # steps whose last digits no script can repeat


class Analysis(NamedTuple):
    code: Script
    tables: dict[str, pd.DataFrame]  # that it reads, by file name


def of_model(model: Model, data: Dataset, run: Run) -> Analysis:
    method = run.build()
    partition = run.source.partition if method.uses_partition else ALL_ROWS
    parts = ALL_ROWS.assign(data, None) if method.uses_every_row else None
    if isinstance(method, TableMethod):
        parts = whole_group_parts(PreparedRun.of(run, data), method)
    source = run.source.but(partition=partition)
    steps = list(stages(source, data, run.target, run.seed, parts, for_fit=True))
    analysis = _prepared(source.recipe, steps, is_sealed=run.sealed)
    rows = steps[-1].without_test() if run.sealed else steps[-1]
    resolved: Method = method.resolve_options(rows.data, run.target)
    analysis.code.tables = analysis.tables  # a counterpart may look at them, and add its own
    code = models.with_model(analysis.code, run, resolved, model, rows)
    code.title = method.full_title
    return Analysis(code, code.tables)


def of_recipe(data: Dataset, source: Source, is_sealed: bool = False) -> Analysis:
    analysis = _prepared(source.recipe, list(stages(source, data, None)), is_sealed)
    analysis.code.title = "Preparing the data"
    analysis.code.begin("Look at the prepared rows")
    analysis.code.write('print(data.describe(include="all").T.to_string())')
    return analysis


def plain_frame(data: Dataset) -> pd.DataFrame:
    """With the types that pandas would give a file: text as text, and a gap among numbers as NaN."""

    def plain(column: pd.Series) -> Any:
        if isinstance(column.dtype, pd.CategoricalDtype):
            # Parquet would give a gap among True and False as None, which scikit-learn does not fill.
            dtype = {"text": "str", "flag": "boolean"}.get(stored_as(column), "object")
            column = column.astype(object).astype(dtype).infer_objects()
        if has_long_integers(column) and column.hasnans:
            return column
        if column.dtype.kind in "iuf" or (column.dtype.kind == "b" and column.hasnans):
            is_whole = column.dtype.kind in "iu" and not column.hasnans
            return column.astype(np.int64 if is_whole else np.float64)
        return column.astype(bool) if column.dtype.kind == "b" else column

    return pd.DataFrame({name: plain(data.frame[name]).array for name in data.fields})


def _prepared(recipe: Sequence[StepSpec], steps: Sequence[Prepared], is_sealed: bool) -> Analysis:
    """The file holds the rows as the last step without a counterpart leaves them."""
    taken = {name for stage in steps for name in stage.data.fields}
    part = next(
        name for name in ("part" + "_" * n for n in range(len(taken) + 1)) if name not in taken
    )
    start, why, literal_until = 0, "", -1
    while True:
        code = Script(part_field=part)
        _read(code, recipe[:start], why, steps[start], is_sealed)
        if literal_until >= start:
            title = recipe[literal_until].build().title
            code.comment(
                f"The training rows' means and SDs are written out below, since the step “{title}” "
                "hangs on a last digit, which pandas may round differently."
            )
        for place, (before, after) in list(enumerate(pairwise(steps)))[start:]:
            code.is_literal = place <= literal_until
            try:
                _step(code, recipe[place], before, after, is_sealed)
            except NoCounterpart as reason:
                can_repeat = not any(own.on and own.step in INEXACT for own in recipe[start:place])
                if isinstance(reason, LastDigit) and can_repeat:
                    literal_until = place
                else:
                    start, why = place + 1, str(reason)
                break
        else:
            return Analysis(code, {DATA: _table(steps[start], part, is_sealed)})


def _read(
    code: Script, done: Sequence[StepSpec], why: str, stage: Prepared, is_sealed: bool
) -> None:
    code.begin("Read the data")
    if titles := [spec.build().title for spec in done if spec.on]:
        code.comment(
            f"The step “{titles[-1]}” has no code here. {why or 'pandas has nothing like it'}. "
            f"So the file holds the rows as they are after {count(len(titles), 'step')} of the recipe: "
            f"{listed(titles, 20)}."
        )
    if (stage.parts != TRAIN).any():
        sealed = " The test rows are sealed, so the file lacks them." * is_sealed
        code.comment(
            f"The column “{code.part_field}” marks the rows that trained and tested on the page.{sealed}"
        )
    code.write("data = pd.read_parquet($file)", file=DATA)


def _step(code: Script, spec: StepSpec, before: Prepared, after: Prepared, is_sealed: bool) -> None:
    if not spec.on:
        return
    step = spec.build()
    if isinstance(step, ModelStep) and step.origin:
        raise NoCounterpart("It repeats another model, on that one's rows")
    code.begin(step.title)
    code.changes_rows = True
    code.is_weighted = bool(before.train.with_role("weight"))
    rows = (
        StepRows(own.data.take(_held(own, is_sealed)), own.train, is_sealed and TEST in own.parts)
        for own in (before, after)
    )
    step.counterpart(code, after.recipe.steps[-1], *rows)


def _held(stage: Prepared, is_sealed: bool) -> Ints:
    """The script's rows, in the file's order. A training row is there as often as it trains."""
    times = stage.train.frame.index.value_counts().reindex(stage.data.frame.index, fill_value=0)
    times = np.where(stage.parts == TRAIN, times, ~((stage.parts == TEST) & is_sealed))
    return np.repeat(np.arange(len(stage.data)), times)


def _table(stage: Prepared, part_field: str, is_sealed: bool) -> pd.DataFrame:
    rows = _held(stage, is_sealed)
    names = np.array([*PARTS, "unused"])[np.where(stage.parts == UNUSED, len(PARTS), stage.parts)]
    return plain_frame(stage.data.take(rows)).assign(**{part_field: names[rows]})
