"""Makes a fit's DecisionRule from its options and its prepared rows."""

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.decision_rule import DecisionRule
from analytics.base.method import Predictor
from analytics.base.partition import TRAIN
from analytics.base.step import with_ancestors
from analytics.base.weights import weights_of
from analytics.compose.preparation.prepared import Prepared
from analytics.errors import InputError


def decision_rule(method: Predictor, cases: Cases, rows: Prepared) -> DecisionRule:
    if not cases.classes:
        if method.cutoff is not None or method.payoffs:
            raise InputError(
                f"{cases.target.name} holds numbers, and a cut-off or payoffs choose between "
                "classes. Leave them empty, or choose another target."
            )
        return DecisionRule()
    if method.cutoff is not None and method.payoffs:
        raise InputError("A cut-off and payoffs each settle the decision. Give only one of them.")
    true_shares = priors = None
    if method.learns_from_rows and _is_balanced(cases.target.name, rows):
        before = rows.part(TRAIN)
        classes = cases.target.encode(before.column(cases.target.name))
        true_shares = _shares(classes, weights_of(before), cases.classes)
        priors = _shares(cases.y, cases.weights, cases.classes)
    payoffs = _payoff_matrix(method.payoffs, cases) if method.payoffs else None
    return DecisionRule(cases.positive, method.cutoff, payoffs, true_shares, priors)


def _is_balanced(target: str, rows: Prepared) -> bool:
    """Balancing by a field that does not go into the target leaves P(class | inputs) alone."""
    balanced = {name for step in rows.recipe.steps if (name := step.needs_correction())}
    return bool(balanced and balanced & with_ancestors([target], rows.recipe.lineage))


def _shares(classes: Floats, weights: Floats, count: int) -> Floats:
    known = ~np.isnan(classes)
    totals = np.bincount(classes[known].astype(np.intp), weights[known], count)
    return np.asarray(totals / totals.sum())


def _payoff_matrix(given: dict[str, dict[str, float]], cases: Cases) -> Floats:
    payoffs, index_of = np.zeros((cases.classes, cases.classes)), cases.target.index_of
    for actual, row in given.items():
        for predicted, payoff in row.items():
            payoffs[index_of(actual), index_of(predicted)] = payoff
    if not np.ptp(payoffs, axis=1).any():
        raise InputError("Under these payoffs every decision earns the same. Change one of them.")
    return payoffs
