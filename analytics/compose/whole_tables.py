"""Fits a TableMethod, for which several rows may make one case, as a basket's rows do."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.method import TableMethod
from analytics.base.model import Model
from analytics.base.partition import TRAIN, UNUSED
from analytics.compose.preparation.prepared import prepare
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.errors import InputError


def fit_table(prepared: PreparedRun, method: TableMethod) -> tuple[PreparedRun, Model]:
    """The model, and the rows as it had them: with each group wholly in one part."""
    if not len(prepared.rows.train):
        raise InputError("There are no training rows to learn from.")
    if (prepared.rows.parts > TRAIN).any():
        prepared = _with_whole_groups(prepared, method)
    whole, inputs = prepared.rows.data, _inputs(prepared)
    prepared = prepared.sealed()
    rows = prepared.rows
    held_out = rows.data.take(np.flatnonzero(rows.parts > TRAIN))
    return prepared, method.fit_table(whole, inputs, rows.train, held_out, rows.recipe)


def _inputs(prepared: PreparedRun) -> list[str]:
    method, data, chosen = prepared.method, prepared.rows.data, prepared.run.inputs
    if chosen is None:
        chosen = tuple(name for name, field in data.fields.items() if method.accepts(field))
    return sorted({data.field(name).name for name in chosen} - set(method.named_fields()))


def _with_whole_groups(prepared: PreparedRun, method: TableMethod) -> PreparedRun:
    """Deal the rows again by group, and learn the recipe again from those that then train."""
    if (parts := whole_group_parts(prepared, method)) is None:
        return prepared
    run = prepared.run
    again = prepare(run.source, prepared.raw, run.target, run.seed, parts, for_fit=True)
    return replace(prepared, rows=again)


def whole_group_parts(prepared: PreparedRun, method: TableMethod) -> Ints | None:
    """Each raw row's part, or None if every row is a group by itself."""
    rows = prepared.rows
    partition, used = prepared.run.source.partition, np.flatnonzero(rows.parts != UNUSED)
    groups = method.group_rows(rows.data, _inputs(prepared))[used]
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    if len(first) == len(used):
        return None
    if partition.mode == "random":
        whole = partition.assign(rows.data.take(used[first]), None)[groups]
    else:  # a row that was held out on purpose never trains
        whole = pd.Series(rows.parts[used]).groupby(groups).transform("max").to_numpy()
    parts = np.full(len(prepared.raw), UNUSED, np.int8)
    parts[rows.data.frame.index[used]] = whole
    return parts
