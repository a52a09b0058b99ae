"""Two fields of the student's data set, as points on the plane."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.partition import TRAIN
from analytics.base.variable import Variable, numbers_of
from analytics.base.weights import weights_of
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Source
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.teaching.stage.clouds import EDGE, Cloud, Fields, FieldScale
from analytics.teaching.stage.point_plays import NEW_POINTS, OwnPoints
from analytics.words import count, listed

SHOWN, FEWEST = 150, 12


class Chosen(NamedTuple):
    across: str
    up: str = ""  # without it, a point's height is its class
    target: str = ""
    positive: str = ""  # the code of the class that is set against the others


def own_points(data: Dataset, source: Source, chosen: Chosen) -> OwnPoints:
    """A sample of the training rows. Test rows are never drawn, since they may be sealed."""
    if chosen.across == chosen.up:
        raise InputError("Choose two different fields.")
    rows = prepare(source, data, chosen.target or chosen.up).part(TRAIN)
    names = list(filter(None, chosen[:2]))
    values = np.column_stack([numbers_of(rows.column(name), name) for name in names])
    labels, classes = _classes(rows, chosen)
    weights = weights_of(rows) * np.isfinite(values).all(axis=1) * np.isfinite(labels)
    if weights.sum() < FEWEST:
        raise InputError(
            f"The picture needs {FEWEST} training rows with values of "
            f"{listed(filter(None, chosen[:3]))}, and there are {weights.sum():.0f}."
        )
    size, random = min(int(weights.sum()), SHOWN + NEW_POINTS), np.random.default_rng(0)
    are_counts = bool(rows.with_role("weight"))
    picked = random.choice(len(rows), size, replace=are_counts, p=weights / weights.sum())
    picked = picked[np.argsort(labels[picked], kind="stable")]
    shown = min(SHOWN, 2 * size // 3)
    is_shown = (
        np.diff(np.arange(size + 1) * shown // size) > 0
    )  # evenly, so each class has its share
    picked = np.concatenate([random.permutation(picked[part]) for part in (is_shown, ~is_shown)])
    values, labels = values[picked], labels[picked]

    scales = _scales(names, values[:shown])
    xy = (values - [scale.origin for scale in scales]) / [scale.unit for scale in scales]
    cloud = Cloud((xy if chosen.up else np.column_stack([xy, labels])).round(4), labels.astype(int))
    points = cloud.take(
        abs(cloud.xy).max(axis=1) <= EDGE
    ).points()  # a few new rows may lie outside
    return OwnPoints(
        fields=Fields(
            scales[0], scales[1] if chosen.up else FieldScale(""), chosen.target, classes
        ),
        points=points[:shown],
        new=points[shown:],
        source=f"A random {shown} of your {count(weights.sum(), 'complete training row')}.",
    )


def _classes(rows: Dataset, chosen: Chosen) -> tuple[Floats, tuple[str, str]]:
    """Whether each row has the positive class, or NaN; and what to call those without and with it."""
    if not chosen.target:
        return np.zeros(len(rows)), ("", "")
    column = rows.column(chosen.target)
    target = Variable.learn(rows.field(chosen.target), column)
    names = {  # a bare code such as 1 says nothing without its field
        code_text(code): label if any(map(str.isalpha, label)) else f"{chosen.target} {label}"
        for code, label in zip(target.categories, target.labels, strict=True)
    }
    if chosen.positive not in names:
        raise InputError(f"No training row has that class of {chosen.target}. Choose another.")
    codes, place = target.encode(column), list(names).index(chosen.positive)
    positive = names.pop(chosen.positive)
    rest = next(iter(names.values())) if len(names) == 1 else f"not {positive}"
    return np.where(np.isnan(codes), np.nan, codes == place), (rest, positive)


def _scales(names: list[str], values: Floats) -> list[FieldScale]:
    """Every point fits, and a standard deviation is as long each way, as distances need."""
    low, high, spread = values.min(axis=0), values.max(axis=0), values.std(axis=0)
    if (low == high).any():
        name = names[int(np.argmax(low == high))]
        raise InputError(f"{name} has only one value in the rows drawn. Choose another field.")
    units = spread * ((high - low) / spread).max() / (2 * EDGE - 0.4)
    return list(map(FieldScale, names, ((low + high) / 2).tolist(), units.tolist()))
