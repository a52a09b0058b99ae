"""Fits a penalised regression to cases: its terms, its path, its strength and its estimates."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.design import MAX_COLUMNS, input_scales
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.methods.equations.classification import check_classes
from analytics.methods.numerics.gram import Columns
from analytics.methods.regression.least_squares import check_target
from analytics.methods.regression.penalised.options import PenaltyOptions
from analytics.methods.regression.penalised.path import CoefficientPath, PenalisedProblem
from analytics.methods.regression.penalised.validation import ErrorCurve, cross_validate
from analytics.methods.selection.aliasing import by_precedence
from analytics.methods.selection.selection import Selection
from analytics.methods.terms.terms import Terms
from analytics.words import listed

MAX_COEFFICIENTS = 60_000
MANY_COEFFICIENTS = 200
MAX_HELD_CELLS = 25_000_000  # in a design of which every fold holds a copy at once


class Shrinkage(NamedTuple):
    """What a penalty did. The arrays have a column for each term on offer."""

    method: PenaltyOptions
    offered: Terms
    strength: float
    estimates: Floats  # equations by columns
    path: CoefficientPath
    curve: ErrorCurve | None  # none when the strength was given
    spreads: Floats  # each column's standard deviation; infinite for one that does not vary
    repeats: dict[int, int]  # for the lasso: each column that was set aside, and the one it repeats
    notices: list[Notice]

    @property
    def kept(self) -> Columns:
        return [0, *(1 + np.flatnonzero(self.estimates[:, 1:].any(axis=0))).tolist()]

    @property
    def selection(self) -> Selection:
        columns = tuple(self.offered.columns[k] for k in self.kept)
        return Selection(replace(self.offered, columns=columns), self.kept, self.notices)


def shrink(method: PenaltyOptions, cases: Cases, order: Ints | None = None) -> Shrinkage:
    """For classes, `order` lists the base and then the class of each equation."""
    terms, matrix = Terms.learn(cases, method)
    used, mixing = terms.cases, method.lasso_share
    used = used.but(weights=used.weights * method.precisions(used))
    _check(used, matrix.shape[1], mixing)
    y = used.y if order is None else np.argsort(order)[used.y]

    # Where several answers are as good, the one that is found must not depend on column order.
    columns = [0, *by_precedence(terms)]
    repeats = _repeats(matrix, columns) if mixing == 1 else {}
    columns = [k for k in columns if k not in repeats]
    design = matrix.T[columns]
    problem = PenalisedProblem(design.copy(), y, used.classes, used.weights, mixing)

    def design_for(learning: Mask) -> Floats:
        if not any(used.has_missing):
            return design
        fills = np.array([scale.fill for scale in input_scales(terms.cases.take(learning))])
        return replace(terms, fills=fills).matrix(used.x).T[columns]

    curve, strength, strengths = None, method.strength, problem.strengths(method.path_length)
    if strength is None and _should_stop_early(design, used):
        curve = cross_validate(used, design_for, strengths, mixing, stops_early=True)
    path = problem.path(strengths[: curve and len(curve.errors)])
    if strength is None:
        curve = curve or cross_validate(used, design_for, path.strengths, mixing, stops_early=False)
        curve = curve.first(len(path.strengths))
        chosen = curve.least if method.strength_rule == "least_error" else curve.within_one_se
        strength = float(path.strengths[chosen])

    def placed(values: Floats, elsewhere: float = 0) -> Floats:
        """From the solver's columns to those on offer."""
        whole = np.full((*values.shape[:-1], len(terms.columns)), elsewhere, np.float64)
        whole[..., columns] = values
        return whole

    estimates, spreads = placed(problem.solve(strength)), placed(problem.spreads, 1)
    path = path._replace(estimates=placed(path.estimates))
    notices = terms.notices + _notices(terms, spreads, repeats, problem.solver.converged)
    return Shrinkage(method, terms, strength, estimates, path, curve, spreads, repeats, notices)


def _should_stop_early(design: Floats, cases: Cases) -> bool:
    """Whether weak penalties would be slow to fit and likely to overfit, in a table of modest size."""
    size = len(design) * max(1, cases.classes - 1)
    return max(MANY_COEFFICIENTS, len(cases) / 20) < size and design.size <= MAX_HELD_CELLS


def _check(cases: Cases, columns: int, mixing: float) -> None:
    if not cases.classes:
        return check_target(cases, 1e100)
    check_classes(cases)
    equations = cases.classes if cases.classes > 2 else 1
    size, limit = equations * columns, MAX_COEFFICIENTS
    if not mixing and equations * len(cases) > MAX_COLUMNS:
        limit = MAX_COLUMNS
    if size > limit:
        raise InputError(
            f"The model would have {size:,} coefficients, past the limit of {limit:,}. "
            f"Use fewer inputs, or fewer classes of {cases.target.name}."
        )
    return None


def _repeats(matrix: Floats, columns: Columns) -> dict[int, int]:
    """Each column that is an earlier one but for its sign and units, and that earlier one.

    The lasso could share a coefficient between the two in any way. Such columns have the same
    correlation with any other, so only those that agree on a random one need be compared.
    """
    probes = np.random.default_rng(0).random((2, len(matrix)))
    sums = (probes - probes.mean(axis=1, keepdims=True)) @ matrix
    varying = list(compress(columns, np.abs(sums[0, columns]) > 1e-9))
    ratios = sums[1, varying] / sums[0, varying]
    rising = np.argsort(ratios, kind="stable")
    gaps = np.diff(ratios[rising]) > 1e-8 * (1 + np.abs(ratios[rising[1:]]))
    repeats = {}
    for group in np.split(rising, 1 + np.flatnonzero(gaps)):
        if len(group) > 1:
            first, *others = (varying[place] for place in sorted(group))
            for other in others:
                if abs(np.corrcoef(matrix[:, first], matrix[:, other])[0, 1]) > 1 - 1e-13:
                    repeats[other] = first
    return repeats


def _notices(
    terms: Terms, spreads: Floats, repeats: dict[int, int], converged: bool
) -> list[Notice]:
    notices = []
    if constant := np.flatnonzero(np.isinf(spreads)).tolist():
        names = listed(terms.names[k] for k in constant)
        notices.append(Notice(text=f"Dropped as constant: {names}.", warning=True))
    if repeats:
        pairs = (f"{terms.names[k]} (repeats {terms.names[repeats[k]]})" for k in sorted(repeats))
        text = (
            f"The lasso cannot choose between copies, so these were set aside: {listed(pairs, 4)}."
        )
        notices.append(Notice(text=text))
    if not converged:
        text = "The fit did not converge, so its coefficients are rough. Try a greater strength."
        notices.append(Notice(text=text, warning=True))
    return notices
