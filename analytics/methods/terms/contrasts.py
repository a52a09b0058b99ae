"""Ways to code a field's categories as numbers, so that each coefficient makes one comparison."""

from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.variable import Variable
from analytics.errors import InputError

Contrast = Literal[
    "indicator", "simple", "deviation", "difference", "helmert", "repeated", "polynomial"
]
WITH_REFERENCE = ("indicator", "simple")
TRENDS = ("linear", "quadratic", "cubic")
MAX_TREND_LEVELS = 20


def category_codes(
    variable: Variable, counts: Floats, reference: int | None, contrast: Contrast
) -> list[tuple[str, Floats, int | None]]:
    """Each column's name, its value for every category, and for a dummy its own category.

    With no `reference`, every category has a dummy.
    """
    rows = {category: row for row, category in enumerate(counts.nonzero()[0].tolist())}
    labels = [variable.labels[k] for k in rows]
    values: Floats
    if reference is None:
        names, values = [f"{variable.name} = {label}" for label in labels], np.eye(len(labels))
    else:
        names, values = _contrast_matrix(variable.name, labels, rows[reference], contrast)
    codes = np.ascontiguousarray(values.T)
    if len(rows) < len(counts):  # the commonest stands in for a category that no usable row has
        commonest = rows[int(counts.argmax())]
        codes = codes.take([rows.get(k, commonest) for k in range(len(counts))], axis=1)
    categories = [k if contrast == "indicator" else None for k in rows if k != reference]
    return list(zip(names, codes, categories, strict=True))


def comparison_name(field: str, category: str, against: str) -> str:
    return f"{field} = {category} (vs {against})"


def _contrast_matrix(
    name: str, labels: list[str], reference: int, contrast: Contrast
) -> tuple[list[str], Floats]:
    """A name for each column, and its value for each category (categories by columns)."""
    size, eye = len(labels), np.eye(len(labels))
    others = [k for k in range(size) if k != reference]
    if contrast == "polynomial":
        return _trends(name, size)
    if contrast == "indicator":
        names = [comparison_name(name, labels[k], labels[reference]) for k in others]
        return names, eye.take(others, axis=1)
    # Each comparison is a category, and what it is compared with: in words and as weights.
    if contrast == "simple":
        comparisons = [(k, labels[reference], eye[reference]) for k in others]
    elif contrast == "deviation":
        comparisons = [(k, "the mean of all", eye.mean(axis=0)) for k in others]
    elif contrast == "difference":
        comparisons = [(k, "those before", eye[:k].mean(axis=0)) for k in range(1, size)]
    elif contrast == "helmert":
        comparisons = [(k, "those after", eye[k + 1 :].mean(axis=0)) for k in range(size - 1)]
    else:
        comparisons = [(k, labels[k + 1], eye[k + 1]) for k in range(size - 1)]
    names = [comparison_name(name, labels[k], against) for k, against, _ in comparisons]
    # The constant estimates the mean of all categories, and each coefficient its comparison.
    hypotheses = [eye.mean(axis=0), *(eye[k] - weights for k, _, weights in comparisons)]
    return names, np.linalg.inv(hypotheses)[:, 1:]


def _trends(name: str, size: int) -> tuple[list[str], Floats]:
    """Orthogonal polynomials over evenly spaced categories."""
    if size > MAX_TREND_LEVELS:
        raise InputError(
            f"{name} has {size} categories, past the limit of {MAX_TREND_LEVELS} for polynomial "
            "contrasts. Choose another contrast."
        )
    q, r = np.linalg.qr(np.vander(np.linspace(-1, 1, size), increasing=True))
    trends = [*TRENDS, *(f"degree {k}" for k in range(4, size))][: size - 1]
    return [f"{name} ({trend} trend)" for trend in trends], (q * np.sign(r.diagonal()))[:, 1:]
