"""Aliased columns, which the others determine: which ones to drop, and what then stands for them.

If a dropped column is the sum of the kept ones times `weights`, then each kept coefficient
estimates its own effect plus its weight times the effect of the dropped one.
"""

import re
from itertools import compress
from typing import NamedTuple

import numpy as np

from analytics.base.variable import Variable
from analytics.methods.numerics.gram import Columns, inverse_of, square
from analytics.methods.selection.search import Search
from analytics.methods.terms.references import index_of_no
from analytics.methods.terms.terms import Terms

Precedence = tuple[bool, int, int, tuple[str, ...], str]
DOES_NOT_APPLY = re.compile(r"(no|not|does not)[ _-]|(n/?a|inapplicable)$", re.IGNORECASE)
NEGLIGIBLE = 1e-9  # a share of a column's variation


def by_precedence(terms: Terms) -> Columns:
    """The columns in the order in which to keep them, judged by what their inputs hold.

    Of an input's dummies the best references come last, since a dropped one serves as a reference.
    """
    ranks = list(map(_precedence, terms.cases.inputs))
    merits: dict[tuple[int, int | None], int] = {
        (index, category): merit
        for index, ranking in terms.rankings.items()
        for merit, category in enumerate(ranking.categories)
    }

    def key(column: int) -> tuple[int, list[Precedence], list[int]]:
        parts = sorted(terms.columns[column].parts, key=lambda part: ranks[part.input])
        part_merits = [merits.get((part.input, part.category), 0) for part in parts]
        return len(parts), [ranks[part.input] for part in parts], part_merits

    return sorted(range(1, len(terms.columns)), key=key)


def _precedence(variable: Variable) -> Precedence:
    """Categories before numbers, a question before its follow-ups, and coarse before fine.

    A follow-up has a category for the rows that it does not apply to, often beside a no and a yes.
    """
    labels, follow_up = variable.labels, 0
    if len(labels) > 2:
        follow_up = (index_of_no(variable) is not None) + any(map(DOES_NOT_APPLY.match, labels))
    return not variable.is_category, follow_up, len(labels), labels, variable.name


class Aliases(NamedTuple):
    """How the kept columns account for the dropped ones."""

    weights: dict[int, dict[int, float]]  # by kept column and then dropped one, without zeros
    exact: Columns  # the dropped columns that the kept ones determine
    pooled: Columns  # the other dropped columns, whose effects the model takes to be zero

    @classmethod
    def among(cls, terms: Terms, columns: Columns, search: Search) -> "Aliases":
        if not (dropped := _dropped_columns(terms, columns)):
            return cls({}, [], [])
        variation, kept = search.variation, columns[1:]
        cross, total = variation[np.ix_(kept, dropped)], variation.diagonal()
        slopes = inverse_of(square(variation, kept)) @ cross
        floors = np.maximum(NEGLIGIBLE * total, 1e-12 * search.squares)[dropped]
        is_exact = total[dropped] - (slopes * cross).sum(axis=0) <= floors
        matters = is_exact & (slopes**2 * total[kept, None] > floors)
        slopes *= terms.scales[dropped] / terms.scales[kept, None]
        weights: dict[int, dict[int, float]] = {}
        for i, j in np.argwhere(matters).tolist():
            weights.setdefault(kept[i], {})[dropped[j]] = float(f"{slopes[i, j]:.7g}")
        return cls(weights, list(compress(dropped, is_exact)), list(compress(dropped, ~is_exact)))

    def tied_inputs(self, terms: Terms) -> list[set[int]]:
        """Groups of inputs of which some combinations never occur."""
        links = [set(terms.columns[dropped].effect) for dropped in self.exact]
        for kept, weights in self.weights.items():
            links.append({index for k in (kept, *weights) for index in terms.columns[k].effect})
        groups: list[set[int]] = []
        for link in links:
            joined = link.union(*(group for group in groups if group & link))
            groups = [*(group for group in groups if not group & link), joined]
        return groups


def _dropped_columns(terms: Terms, columns: Columns) -> Columns:
    """The columns missing from the chosen effects, and from the inputs of chosen products."""
    kept = set(columns)
    effects = {effect for effect, group in terms.effects.items() if not kept.isdisjoint(group)}
    effects |= {(index,) for effect in effects for index in effect}
    return sorted(k for effect in effects for k in terms.effects[effect] if k not in kept)
