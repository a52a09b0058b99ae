"""Sampled Shapley values for any model. They add up to the probability, or to the number."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.model import Model
from analytics.base.progress import listening, report_progress
from analytics.compose.explanation.players import Players, typical_rows
from analytics.dataset.dataset import Dataset, compact
from analytics.methods.equations.model import EquationModel
from analytics.methods.partitioning.rule_list import RuleList
from analytics.methods.sampling import spread_sample
from analytics.methods.shapley.game import Attribution
from analytics.methods.shapley.sampling import OrderSample, background_size

# Takes a row's index, then background rows' indices and which players have that row's values.
Mixtures = Callable[[int, Ints, Mask], Floats]


class SampledMethod:
    def __init__(self, model: Model, players: Players) -> None:
        self.model, self.players, self.active = model, players, _active(model, players)
        pool: Floats | Dataset
        if players.of_input is None:
            outputs = model.outputs_for(pool := players.pool()).estimates
        else:
            outputs = model.corrected(model.estimate(pool := model.training.x[typical_rows(model)]))
        outputs = outputs.reshape(len(outputs), -1)
        chosen = spread_sample(
            outputs[:, model.training.positive],
            np.ones(len(outputs)),
            background_size(len(self.active)),
        )
        self.outputs = outputs[chosen]
        self.background = pool.take(chosen) if isinstance(pool, Dataset) else pool[chosen]
        columns, seed = len(model.inputs), model.training.seed
        self.orders = OrderSample(len(self.active), len(chosen), columns, seed)

    def solve(self, rows: Dataset, k: int) -> Attribution:
        """Each row is a call of its own, so that not even rounding depends on the others."""
        if self.players.of_input is None:
            mixtures: Mixtures = partial(self._mixed_raw, rows)
        else:
            mixtures = partial(self._mixed_coded, self.model.encode(rows))

        def outputs_of(row: int, starts: Ints, known: Mask) -> Floats:
            of_all = np.zeros((len(known), len(self.players.names)), np.bool_)
            of_all[:, self.active] = known
            return mixtures(row, starts, of_all).reshape(len(known), -1)[:, k].astype(np.float64)

        values, errors = np.zeros((2, len(rows), len(self.players.names)))
        background = self.outputs[:, k].astype(np.float64)
        for row in range(len(rows)):
            report_progress(row / len(rows), f"{row:,} of {len(rows):,} rows explained")
            with listening(None):
                found = self.orders.values(partial(outputs_of, row), background)
            values[row, self.active], errors[row, self.active] = found
        return Attribution(float(background.mean()), values, errors)

    def _mixed_coded(self, x: Floats, row: int, starts: Ints, known: Mask) -> Floats:
        assert not isinstance(self.background, Dataset)
        theirs = self.background.T.take(starts, axis=1)
        mixed = np.where(known.T[self.players.of_input], x[row, :, None], theirs)
        return self.model.corrected(self.model.estimate(mixed.T))

    def _mixed_raw(self, rows: Dataset, row: int, starts: Ints, known: Mask) -> Floats:
        assert isinstance(self.background, Dataset)
        copies, columns = rows.take(np.full(len(starts), row)), []
        for name, is_known in zip(self.players.names, known.T, strict=True):
            if name in rows.fields:
                both = [self.background.column(name), rows.column(name).iloc[[row]].dropna()]
                values = compact(pd.concat(both)).array
                own = len(values) - 1 if len(both[1]) else -1  # which `take` leaves missing
                mixed = values.take(np.where(is_known, own, starts), allow_fill=True)
                columns.append((rows.field(name), mixed))
        return self.model.outputs_for(
            replace(copies, missing_text={}).assign_all(columns)
        ).estimates


def _active(model: Model, players: Players) -> Ints:
    """The players worth asking about. Rules and selected equations often leave most inputs out."""
    used: list[int] = []
    if isinstance(model, RuleList):
        used = [model.inputs.index(part.variable) for rule in model.rules for part in rule]
    elif isinstance(model, EquationModel):
        used = model.terms.inputs
    if players.of_input is None or not used:
        return np.arange(len(players.names))
    return np.unique(players.of_input[used])
