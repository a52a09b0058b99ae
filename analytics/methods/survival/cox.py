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
from analytics.methods.survival.concordance import concordance
from analytics.methods.survival.counterpart.fitting import write_cox
from analytics.methods.survival.events import event_index
from analytics.methods.survival.likelihood import PartialLikelihood
from analytics.methods.survival.model import SurvivalModel
from analytics.methods.survival.options import SurvivalOptions
from analytics.methods.survival.probes import KaplanMeier, ProfileCurves, Proportionality
from analytics.methods.survival.ranking import AtRisk
from analytics.methods.survival.report import describe
from analytics.methods.survival.roles import resolve_fields
from analytics.methods.terms.options import CRITERIA, Regression
from analytics.methods.terms.terms import Terms
from analytics.pycode import Script
from analytics.words import count, listed


class Cox(Regression, SurvivalOptions):
    """Estimates how each input multiplies the risk of an event, at whatever time."""

    key = "cox"
    title = "Cox regression"
    target_title = "Event"
    pictures = ("Survival function", "Hazard ratios")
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

    def resolve_options(self, data: Dataset, target: str | None) -> Self:
        return resolve_fields(self, data, target) if target else self

    def needed_outcomes(self, cases: Cases) -> list[Mask]:
        return [cases.y == cases.positive]

    def fit(self, cases: Cases) -> "CoxModel":
        event = event_index(cases.target, self.positive)
        validation = cases.validation and cases.validation.but(positive=event)
        cases = cases.but(positive=event, validation=validation)
        terms, matrix = Terms.learn(cases, self)
        selection, search = select(self, terms, matrix, lambda *rows: CoxSearch(self, *rows))
        matrix = selection.of(matrix)
        # The information with no inputs is roughly known. Updating it step by step is much
        # cheaper than working it out afresh, though it needs a finer tolerance.
        likelihood = search.likelihood
        likelihood.tolerance = 1e-15
        covariance = invert(square(search.variation, selection.columns))
        first_step = likelihood.slopes(likelihood.null) @ matrix @ covariance
        solution = maximise(likelihood, matrix, first_step, covariance)
        model = CoxModel(cases, self, selection, likelihood, solution)
        model.check_limit(solution, matrix, "can put some rows' events in perfect order")
        if self.ties == "efron" and (terms.cases.weights != 1).any():
            model.note(
                "Efron's method shares out tied rows, so here a weight of 2 is not quite two rows. "
                "With Breslow's it is."
            )
        return model

    def counterpart(self, code: Script, model: SurvivalModel) -> None:
        write_cox(code, model, self.impute)

    def usable(self, cases: Cases) -> tuple[Cases, list[Notice]]:
        named = [cases.target.name, *self.named_fields()]
        if repeated := [name for name in named if named.count(name) > 1]:
            raise InputError(
                f"{repeated[0]} is chosen twice. The event, the time, the entry and the strata must "
                "be different fields."
            )
        usable, notices = self.has_lifetime(cases), []
        if not usable.all():
            needed = filter(None, (self.time, self.entry, self.origin, self.strata))
            lacking = f"no {listed(needed, joiner='or')}"
            if self.entry:
                lacking += f", or with {self.time} equal to {self.entry},"
            if usable.sum() < 2:
                raise InputError(
                    f"Too few rows remain once those with {lacking} are left out. "
                    "Choose another field."
                )
            text = f"{count((~usable).sum(), 'training row')} with {lacking} left out."
            notices.append(Notice(text=text))
            cases = cases.take(usable)
        used, more = super().usable(cases)
        return used, notices + more


class CoxSearch(LikelihoodSearch):
    """Selects inputs by the partial likelihood, and validates them by concordance."""

    likelihood: PartialLikelihood

    def __init__(self, method: Cox, cases: Cases, matrix: Floats) -> None:
        lifetimes = method.lifetimes(cases)
        if not lifetimes.event.any():
            raise InputError(
                f"Every usable row is censored: none has {cases.target.name} = "
                f"{cases.target.labels[cases.positive]}. Choose another event value."
            )
        likelihood = PartialLikelihood(lifetimes, method.ties == "efron")
        if np.isinf(likelihood.null.deviance):
            raise InputError(
                f"The weights of some rows at risk of {cases.target.name} are too near zero to "
                "work with. Rescale the weight field, or set them to zero."
            )
        super().__init__(cases, matrix, likelihood)
        self.method = method
        self.rows = float(likelihood.observed.sum())  # it is the events that carry information

    def parameters(self, columns: int) -> int:
        return columns - 1

    def errors(self, fit: Fit, cases: Cases, matrix: Floats) -> dict[str, float]:
        usable = self.method.has_lifetime(cases)
        scores = (matrix @ fit.estimates[0])[usable]
        return {"error": 1 - concordance(self.method.lifetimes(cases.take(usable)), scores)}

    @cached_property
    def variation(self) -> Floats:
        """Only differences within a risk set count, so a field that the strata fix has none.

        Breslow's sums show that as well as Efron's, for half the work.
        """
        breslow = copy(self.likelihood)
        breslow.efron = False
        return breslow.information(self.matrix, self.likelihood.null)


class CoxModel(SurvivalModel):
    def describe(self) -> Report:
        return describe(self) + self.selection.report()
