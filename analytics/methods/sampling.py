"""Random samples, for work that cannot afford every row or does not need it."""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.partition import stratified_order


def sample_rows(n_rows: int, max_rows: int, seed: int) -> Ints:
    if n_rows <= max_rows:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(seed).choice(n_rows, max_rows, replace=False))


def spread_sample(keys: Floats | Ints, weights: Floats, size: int) -> Ints:
    """Rows at even steps of weight, in order of their keys, so that they are typical of them all."""
    order = np.argsort(keys, kind="stable")
    if len(keys) <= size and not np.ptp(weights):
        return order
    ends = np.cumsum(weights[order])
    return order[np.searchsorted(ends, (np.arange(size) + 0.5) / size * ends[-1])]


def at_most(cases: Cases, rows: int) -> Cases:
    """A random sample, in which each class keeps its share and at least one row."""
    if len(cases) <= rows:
        return cases
    order = stratified_order(
        cases.y if cases.classes else np.zeros(len(cases), np.int64), cases.seed
    )
    chosen = order[np.linspace(0, len(cases) - 1, rows).astype(np.intp)]
    if cases.classes:
        absent = order[~np.isin(cases.y[order], cases.y[chosen])]
        chosen = np.append(chosen, absent[np.unique(cases.y[absent], return_index=True)[1]])
    return cases.take(np.sort(chosen))


def note_sampling(model: Model, used: Cases) -> None:
    if len(used) < len(model.training):
        model.note(
            f"The model learned from a random {len(used):,} of the {len(model.training):,} training "
            "rows. Raise “Most rows” to use more, which takes longer."
        )
