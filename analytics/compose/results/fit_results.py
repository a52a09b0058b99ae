"""The results that a page shows for a model, for a model that was fitted in Python."""

from dataclasses import dataclass

from analytics.base.model import NO_RESULTS, Model
from analytics.base.report import Report
from analytics.compose.assessment import Outcome, assess
from analytics.compose.naming import name_of
from analytics.compose.predicting import FittedRun
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.results import saving
from analytics.compose.results.summary import ModelSummary
from analytics.errors import InputError
from analytics.withheld import SAVED


@dataclass
class FitResults:
    """Assesses a model when first asked, since that means predicting every row."""

    prepared: PreparedRun
    _outcome: Outcome | None = None

    def outcome(self, model: Model) -> Outcome:
        """The report with its scores, and the predictions, as the board keeps them."""
        if self._outcome is None:
            self._outcome = assess(FittedRun(self.prepared, model))
        return self._outcome

    def name(self, model: Model) -> str:
        """What the board would call it."""
        return model.name or name_of(self.prepared.run, model.fields_used)

    def report(self, model: Model) -> Report:
        return self.outcome(model).report

    def summary(self, model: Model) -> ModelSummary:
        return ModelSummary.of(self.name(model), self.report(model), model.report)

    def for_scoring(self, model: Model) -> bytes | None:
        return None if saving.is_between_processes() else saving.for_scoring(model)


def with_results(fitted: FittedRun) -> Model:
    """The model, able to give its `metrics` and `summary`, and to be saved without its rows."""
    fitted.model.results = FitResults(fitted.prepared)
    return fitted.model


def results_of(model: Model) -> FitResults:
    """Of a model from `fit`. Its `prepared` holds the Run and the table."""
    if not isinstance(model.results, FitResults):
        raise InputError(NO_RESULTS if model.results is None else SAVED)
    return model.results
