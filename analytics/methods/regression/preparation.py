"""Automatic data preparation: trim outliers, and merge categories that the target cannot tell apart."""

from typing import NamedTuple, Self

import numpy as np
import scipy

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.design import check_size, mean_and_spread
from analytics.base.report import Table
from analytics.base.variable import Variable
from analytics.dataset.fields import code_text
from analytics.words import count, listed, number

MIN_VALUES = 5  # a number with fewer is treated as ordered categories
TRIM = 3  # standard deviations
P_TO_MERGE = 0.05


class Recoding(NamedTuple):
    """What is done to one input."""

    variable: Variable  # what it becomes
    actions: list[str]
    limits: tuple[float, float] = (-np.inf, np.inf)  # for a number that stays one
    edges: Floats | None = None  # between the values of a number that becomes categories
    groups: Ints | None = None  # the new category of each old one

    def apply(self, values: Floats) -> Floats:
        if self.groups is None:
            return np.clip(values, *self.limits)
        known = np.nan_to_num(values)
        old = known.astype(np.intp) if self.edges is None else np.digitize(known, self.edges)
        return np.where(np.isnan(values), np.nan, self.groups[old])


class Preparation(NamedTuple):
    recodings: tuple[Recoding, ...]

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        check_size(cases, sum(len(variable.labels) or 1 for variable in cases.inputs))
        return cls(tuple(_learn_recoding(cases, index) for index in range(len(cases.inputs))))

    def apply(self, x: Floats) -> Floats:
        pairs = zip(self.recodings, x.T, strict=True)
        return np.array([recoding.apply(values) for recoding, values in pairs]).T

    def prepare(self, cases: Cases) -> Cases:
        inputs = tuple(recoding.variable for recoding in self.recodings)
        validation = cases.validation and self.prepare(cases.validation)
        return cases.but(x=self.apply(cases.x), inputs=inputs, validation=validation)

    def references(self, cases: Cases, chosen: dict[str, str]) -> dict[str, str]:
        """Chosen reference categories become the groups that hold them."""
        return chosen | {
            old.name: new.variable.labels[new.groups[old.index_of(chosen[old.name])]]
            for old, new in zip(cases.inputs, self.recodings, strict=True)
            if old.name in chosen and new.groups is not None
        }

    def table(self) -> Table:
        rows = [
            (recoding.variable.name, "; ".join(recoding.actions) or "left as it was")
            for recoding in self.recodings
        ]
        return Table(
            title="Automatic preparation", columns=["Field", "What was done"], rows=rows, headers=1
        )


def _learn_recoding(cases: Cases, index: int) -> Recoding:
    variable, known = cases.inputs[index], ~np.isnan(cases.x[:, index])
    values, y, weights = cases.x[known, index], cases.y[known], cases.weights[known]
    actions = [] if known.all() else [f"filled in {count((~known).sum(), 'missing value')}"]
    labels, edges = variable.labels, None
    if not variable.is_category:
        distinct = np.unique(values)
        if not 1 < len(distinct) < MIN_VALUES:
            mean, spread = mean_and_spread(values, weights)
            low, high = mean - TRIM * spread, mean + TRIM * spread
            if outliers := ((values < low) | (values > high)).sum():
                limits = f"{number(low)} to {number(high)}"
                actions.append(f"moved {count(outliers, 'outlier')} to within {limits}")
            return Recoding(variable, actions, (low, high))
        labels = tuple(map(code_text, distinct.tolist()))
        edges = distinct[:-1] / 2 + distinct[1:] / 2
        values = np.digitize(values, edges)
        actions.append(f"treated its {len(labels)} values as ordered categories")

    groups = _merge_categories(values.astype(np.intp), y, weights, len(labels), variable.ordered)
    members = [np.array(labels)[groups == group].tolist() for group in range(groups.max() + 1)]
    merged = tuple(listed(names, 4, "or") for names in members)
    if len(merged) < len(labels):
        actions.append(f"merged {len(labels)} categories into {len(merged)}")
    variable = Variable(variable.name, merged, merged, variable.ordered)
    return Recoding(variable, actions, edges=edges, groups=groups)


def _merge_categories(codes: Ints, y: Floats, weights: Floats, size: int, ordered: bool) -> Ints:
    """Join the most alike neighbours until a t test can tell all neighbours apart."""
    sizes: Floats = np.bincount(codes, weights, size).astype(float)
    means: Floats = np.bincount(codes, weights * y, size) / np.where(sizes, sizes, 1)
    df = max(1, sizes.sum() - np.count_nonzero(sizes))
    variance = weights @ (y - means[codes]) ** 2 / df
    critical = scipy.special.stdtrit(df, P_TO_MERGE / 2) ** 2 * variance
    order = np.arange(size) if ordered else np.argsort(means, kind="stable")
    runs, sizes, means = [[category] for category in order], sizes[order] + 1e-200, means[order]
    while len(runs) > 1:
        distances = np.diff(means) ** 2 / (1 / sizes[:-1] + 1 / sizes[1:])
        k = int(distances.argmin())
        if distances[k] > critical:
            break
        pair = slice(k, k + 2)
        means[k], sizes[k] = np.average(means[pair], weights=sizes[pair]), sizes[pair].sum()
        runs[pair] = [runs[k] + runs[k + 1]]
        sizes, means = np.delete(sizes, k + 1), np.delete(means, k + 1)
    groups = np.empty(size, np.intp)
    for group, run in enumerate(sorted(runs, key=min)):
        groups[run] = group
    return groups
