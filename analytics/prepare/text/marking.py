"""Finds the words that go with a target: those whose presence is most correlated with it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.report import Block, Format, Table, View
from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.prepare.columns import variable_of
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
    weights = weights_of(data)
    if target and target != name:
        outcome = variable_of(data, target)
        y = outcome.encode(data.column(target))
        known, y = weights * np.isfinite(y), np.where(np.isfinite(y), y, 0.0)
        if len(np.unique(y[known > 0])) > 1:
            markers = list(
                _class_markers(counts, y, known, outcome.labels)
                if outcome.is_category
                else _number_markers(counts, y, known)
            )
            groups: dict[str, list[str]] = {}
            for marker in markers:
                groups.setdefault(marker.group, []).append(marker.word)
            if markers:
                view = _buttons(f"Words of {name}, by {target}", name, groups)
                return [view, _marker_table(name, outcome, markers)]
    commonest = np.argsort(-(weights @ counts.matrix.sign()), kind="stable")[: 3 * WORDS_SHOWN]
    return [_buttons(f"Words of {name}", name, {"Commonest": counts.words[commonest].tolist()})]


def _buttons(title: str, name: str, groups: dict[str, list[str]]) -> View:
    note = "Press a word to see the rows that contain it."
    return View(kind="words", title=title, data={"field": name, "groups": groups}, note=note)


def _marker_table(name: str, target: Variable, markers: list[Marker]) -> Table:
    figures, outcome = ("Mean with", "Mean without"), target.name
    formats: dict[str, Format] = {"Rows": "count"}
    if target.is_category:
        figures, outcome = ("In this class", "In the others"), "being in the class"
        formats |= dict.fromkeys(figures, "percent")
    note = (
        f"Ranked by the correlation between having the word and {outcome}. "
        "Among many words, some correlate by chance."
    )
    if len(target.labels) > MAX_CLASSES:
        note += f" These are the {MAX_CLASSES} largest classes."
    columns = [target.name, "Word", "Rows", *figures, "Correlation"]
    title = f"Marking words of {name}"
    return Table(title=title, columns=columns, rows=markers, headers=2, formats=formats, note=note)


def vocabulary_table(data: Dataset, name: str, counts: WordCounts) -> Table:
    weights = weights_of(data)
    uses, rows = weights @ counts.matrix, weights @ counts.matrix.sign()
    order = np.argsort(-uses, kind="stable")
    lines = zip(counts.words[order], uses[order], rows[order], strict=True)
    formats = {"Uses": "count", "Rows": "count"}
    return table(f"Vocabulary of {name}", ("Word", "Uses", "Rows"), lines, formats=formats)


def _class_markers(
    counts: WordCounts, y: Floats, weights: Floats, labels: Sequence[str]
) -> Iterator[Marker]:
    present, sizes = counts.matrix.sign(), np.bincount(y.astype(np.intp), weights)
    rows, largest = weights @ present, np.argsort(-sizes, kind="stable")[:MAX_CLASSES]
    for code in np.sort(largest[sizes[largest] > 0]):
        is_in = (y == code).astype(float)
        inside, r = (weights * is_in) @ present, _correlations(present, is_in, weights)
        for k in _largest(r):
            shares = inside[k] / sizes[code], (rows[k] - inside[k]) / (sizes.sum() - sizes[code])
            yield Marker(labels[code], counts.words[k], rows[k], *shares, r[k])


def _number_markers(counts: WordCounts, y: Floats, weights: Floats) -> Iterator[Marker]:
    present = counts.matrix.sign()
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
    variances = having * (1 - having)
    varies = variances > 1e-12
    return np.asarray(varies * ((shares * z) @ present) / np.sqrt(np.where(varies, variances, 1)))


def _largest(values: Floats) -> list[int]:
    order = np.argsort(-values.round(12), kind="stable")[:WORDS_SHOWN]
    return [int(k) for k in order if values[k] > 1e-9]
