"""The fitted penalised regressions. They predict as ordinary ones do, from the terms that were kept."""

from analytics.arrays import Ints
from analytics.base.cases import Cases
from analytics.base.report import Report
from analytics.methods.equations.model import EquationModel
from analytics.methods.regression.models import LinearFit, LogisticFit
from analytics.methods.regression.penalised.fitting import Shrinkage, shrink
from analytics.methods.regression.penalised.options import PenaltyOptions
from analytics.methods.regression.penalised.report import PenaltyReport


class PenalisedModel(EquationModel):
    shrinkage: Shrinkage

    @property
    def strength(self) -> float:
        """As given, or as cross-validation chose it."""
        return self.shrinkage.strength

    @property
    def kept_inputs(self) -> list[str]:
        return [self.inputs[index].name for index in self.terms.inputs]


class PenalisedLinear(LinearFit, PenalisedModel):
    def __init__(self, training: Cases, method: PenaltyOptions) -> None:
        self.shrinkage = shrinkage = shrink(method, training)
        estimates = shrinkage.estimates[0, shrinkage.kept]
        super().__init__(training, method, shrinkage.selection, estimates, None)

    def describe(self) -> Report:
        return PenaltyReport(self, self.shrinkage).build()


class PenalisedLogistic(LogisticFit, PenalisedModel):
    def __init__(self, training: Cases, method: PenaltyOptions, order: Ints) -> None:
        self.shrinkage = shrinkage = shrink(method, training, order)
        estimates = shrinkage.estimates[:, shrinkage.kept]
        super().__init__(training, method, shrinkage.selection, estimates, order)

    def describe(self) -> Report:
        classes = [self.target.labels[k] for k in self.order]
        return PenaltyReport(self, self.shrinkage, classes).build()
