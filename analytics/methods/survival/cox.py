"""Cox's proportional hazards regression."""

from copy import copy
from functools import cached_property
from typing import Literal, Self

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Notice, Report
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.methods.numerics.gram import square
from analytics.methods.numerics.newton import invert, maximise
from analytics.methods.selection.likelihood_search import LikelihoodSearch
from analytics.methods.selection.search import Fit
from analytics.methods.selection.selection import select
from analytics.methods.survival.events import event_place
from analytics.methods.survival.likelihood import PartialLikelihood
from analytics.methods.survival.model import SurvivalModel
from analytics.methods.survival.options import SurvivalOptions
from analytics.methods.survival.probes import KaplanMeier, ProfileCurves, Proportionality
from analytics.methods.survival.ranking import AtRisk
from analytics.methods.survival.report import describe
from analytics.methods.survival.risk_sets import concordance
from analytics.methods.survival.roles import settle
from analytics.methods.terms.options import CRITERIA, Regression
from analytics.methods.terms.terms import Terms
from analytics.words import count, listed


class Cox(Regression, SurvivalOptions):
    """Estimates how each input multiplies the risk of an event, at whatever time."""

    key = "cox"
    title = "Cox regression"
    probes = (KaplanMeier, ProfileCurves, Proportionality, AtRisk)
    example = {"target": "left", "time": "months"}

    criterion: Literal["p", "aic", "aicc", "bic", "validation_error"] = option(
        "p",
        "Criterion",
        "AIC, AICc and BIC take whichever step improves them, counting events as the sample size. "
        "Validation steps by p values, then keeps the step with the best concordance there.",
        labels=CRITERIA,
        when={"selection": ["forward", "backward", "stepwise"]},
    )
    ties: Literal["breslow", "efron"] = option(
        "breslow",
        "Ties",
        "How events at the same time are handled. SPSS uses Breslow's way; Efron's is closer "
        "to exact when there are many.",
        expert=True,
    )

    @classmethod
    def accepts(cls, field: Field) -> bool:
        """The data set's target, which for an upload is a guess, need not be the event."""
        return field.role == "input" or (field.role == "target" and not field.caveat)

    def settled(self, data: Dataset, target: str | None) -> Self:
        return settle(self, data, target) if target else self

    def needed_outcomes(self, cases: Cases) -> list[Mask]:
        return [cases.y == cases.positive]

    def fit(self, cases: Cases) -> "CoxModel":
        event = event_place(cases.target, self.positive)
        validation = cases.validation and cases.validation.but(positive=event)
        cases = cases.but(positive=event, validation=validation)
        terms, matrix = Terms.learn(cases, self)
        selection, search = select(self, terms, matrix, lambda *rows: CoxSearch(self, *rows))
        matrix = selection.of(matrix)
        # The curvature with no inputs is roughly known. Correcting it step by step is much
        # cheaper than working it out afresh, though it needs a finer tolerance.
        search.partial.tolerance = 1e-15
        covariance = invert(square(search.variation, selection.columns))
        start = (
            search.partial.slopes(search.partial.null) @ matrix @ covariance
        )  # Newton's first step
        solution = maximise(search.partial, matrix, start, covariance)
        model = CoxModel(cases, self, selection, search.partial, solution)
        model.check_limit(solution, matrix, "can put some rows' events in perfect order")
        if self.ties == "efron" and (terms.cases.weights != 1).any():
            model.note(
                "Efron's method shares out tied rows, so here a weight of 2 is not quite two rows. "
                "With Breslow's it is."
            )
        return model

    def usable(self, cases: Cases) -> tuple[Cases, list[Notice]]:
        named = [cases.target.name, *self.named_fields()]
        if twice := [name for name in named if named.count(name) > 1]:
            raise InputError(
                f"{twice[0]} is chosen twice. The event, the time, the entry and the strata must "
                "be different fields."
            )
        timed, notices = self.timed(cases), []
        if not timed.all():
            needed = filter(None, (self.time, self.entry, self.origin, self.strata))
            lacking = f"no {listed(needed, joiner='or')}"
            if self.entry:
                lacking += f", or with {self.time} equal to {self.entry},"
            if timed.sum() < 2:
                raise InputError(
                    f"Too few rows remain once those with {lacking} are left out. "
                    "Choose another field."
                )
            text = f"{count((~timed).sum(), 'training row')} with {lacking} left out."
            notices.append(Notice(text=text))
            cases = cases.take(timed)
        used, more = super().usable(cases)
        return used, notices + more


class CoxSearch(LikelihoodSearch):
    def __init__(self, method: Cox, cases: Cases, matrix: Floats) -> None:
        lives = method.lifetimes(cases)
        if not lives.event.any():
            raise InputError(
                f"Every usable row is censored: none has {cases.target.name} = "
                f"{cases.target.labels[cases.positive]}. Choose another event value."
            )
        self.method, self.partial = method, PartialLikelihood(lives, method.ties == "efron")
        if np.isinf(self.partial.null.deviance):
            raise InputError(
                f"The weights of some rows at risk of {cases.target.name} are too near zero to "
                "work with. Rescale the weight field, or set them to zero."
            )
        super().__init__(cases, matrix, self.partial, np.exp)
        self.rows = float(self.partial.observed.sum())  # it is the events that carry information

    def parameters(self, columns: int) -> int:
        return columns - 1

    def errors(self, fit: Fit, cases: Cases, matrix: Floats) -> dict[str, float]:
        timed = self.method.timed(cases)
        scores = (matrix @ fit.estimates[0])[timed]
        return {"error": 1 - concordance(self.method.lifetimes(cases.take(timed)), scores)}

    @cached_property
    def variation(self) -> Floats:
        """Only differences within a risk set count, so a field that the strata fix has none.

        Breslow's sums show that as well as Efron's, for half the work.
        """
        breslow = copy(self.partial)
        breslow.efron = False
        return breslow.information(self.matrix, self.partial.null)


class CoxModel(SurvivalModel):
    def describe(self) -> Report:
        return describe(self)
