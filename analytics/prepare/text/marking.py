"""Finds the words that go with a target: those whose presence is most correlated with it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.report import Block, Table, View
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.prepare.columns import variable_of
from analytics.prepare.explore.distributions import MISSING, Groups, is_number
from analytics.prepare.learned import table
from analytics.prepare.statistics import z_scores
from analytics.prepare.text.counting import WordCounts

WORDS_SHOWN = 10  # for each class
MAX_CLASSES = 12


class Marker(NamedTuple):
    """A word that goes with a class, or with high or low values."""

    group: str
    word: str
    rows: float
    inside: float  # the share of the class's rows that have it; or the mean of the rows with it
    outside: float  # the same, of the other rows
    correlation: float


def marking_blocks(data: Dataset, name: str, counts: WordCounts, target: str | None) -> list[Block]:
    """The marking words of the field `name`, as buttons and in a table; else the commonest."""
    present, weights = counts.matrix.sign(), weights_of(data)
    markers: list[Marker] = []
    if target and target != name:
        find = _number_markers if is_number(data, target) else _class_markers
        markers = list(find(data, target, counts, present))
    groups: dict[str, list[str]] = {}
    for marker in markers:
        groups.setdefault(marker.group, []).append(marker.word)
    if not groups:
        commonest = np.argsort(-(weights @ present), kind="stable")[: 3 * WORDS_SHOWN]
        groups = {"Commonest": counts.words[commonest].tolist()}
    view = View(
        kind="words",
        title=f"Words of {name}, by {target}" if markers else f"Words of {name}",
        data={"field": name, "groups": groups},
        note="Press a word to see the rows that contain it.",
    )
    return [view, _marker_table(data, name, target, markers)] if target and markers else [view]


def _marker_table(data: Dataset, name: str, target: str, markers: list[Marker]) -> Table:
    numeric = is_number(data, target)
    outcome = target if numeric else "being in the class"
    figures = ("Mean with", "Mean without") if numeric else ("In this class", "In the others")
    return Table(
        title=f"Marking words of {name}",
        columns=[target, "Word", "Rows", *figures, "Correlation"],
        rows=markers,
        headers=2,
        formats={"Rows": "count"} | ({} if numeric else dict.fromkeys(figures, "percent")),
        note=f"Ranked by the correlation between having the word and {outcome}. "
        "Among many words, some correlate by chance.",
    )


def vocabulary_table(data: Dataset, name: str, counts: WordCounts) -> Table:
    weights = weights_of(data)
    uses, rows = weights @ counts.matrix, weights @ counts.matrix.sign()
    order = np.argsort(-uses, kind="stable")
    lines = zip(counts.words[order], uses[order], rows[order], strict=True)
    formats = {"Uses": "count", "Rows": "count"}
    return table(f"Vocabulary of {name}", ("Word", "Uses", "Rows"), lines, formats=formats)


def _class_markers(
    data: Dataset, target: str, counts: WordCounts, present: Any
) -> Iterator[Marker]:
    classes = Groups.by_category(data, target, MAX_CLASSES)
    weights = weights_of(data) * data.column(target).notna().to_numpy()
    rows = weights @ present
    for code, label in enumerate(classes.labels):
        is_in = classes.codes == code
        size, rest = weights[is_in].sum(), weights[~is_in].sum()
        if label == MISSING or not (size and rest):
            continue
        inside, r = (weights * is_in) @ present, _correlations(present, is_in * 1.0, weights)
        for k in _largest(r):
            shares = inside[k] / size, (rows[k] - inside[k]) / rest
            yield Marker(str(label), counts.words[k], rows[k], *shares, r[k])


def _number_markers(
    data: Dataset, target: str, counts: WordCounts, present: Any
) -> Iterator[Marker]:
    y = variable_of(data, target).encode(data.column(target))
    weights, y = weights_of(data) * np.isfinite(y), np.where(np.isfinite(y), y, 0.0)
    if len(np.unique(y[weights > 0])) < 2:
        return
    rows, sums, r = weights @ present, (weights * y) @ present, _correlations(present, y, weights)
    for label, sign in (("Higher", 1), ("Lower", -1)):
        for k in _largest(sign * r):
            without = (weights @ y - sums[k]) / (weights.sum() - rows[k])
            yield Marker(label, counts.words[k], rows[k], sums[k] / rows[k], without, r[k])


def _correlations(present: Any, y: Floats, weights: Floats) -> Floats:
    """Pearson's r between `y` and each sparse column of 0s and 1s; 0 for a constant column."""
    z, shares, used = np.zeros(len(y)), weights / weights.sum(), weights > 0
    z[used] = z_scores(y[used], weights[used])
    having = shares @ present
    variances = having * (1 - having) * (shares @ z**2)
    varies = variances > 1e-12
    return np.asarray(varies * ((shares * z) @ present) / np.sqrt(np.where(varies, variances, 1)))


def _largest(values: Floats) -> list[int]:
    order = np.argsort(-values.round(12), kind="stable")[:WORDS_SHOWN]
    return [int(k) for k in order if values[k] > 1e-9]
