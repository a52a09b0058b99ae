"""Principal components and factor analysis: a few scores in place of many related fields."""

from analytics.base.cases import Cases
from analytics.base.report import Report
from analytics.dataset.fields import Field
from analytics.methods.factors.counterpart import write_factors
from analytics.methods.factors.model import FactorSolution
from analytics.methods.factors.options import PcaOptions
from analytics.methods.factors.report import FactorReport
from analytics.pycode import Script

SUMMARISED = "is summarised by scores"  # the caveat of a field that the recipe step has replaced
SCORE_LABEL = "Component or factor score"


class Pca(PcaOptions):
    """Finds the few directions along which many related fields vary together."""

    key = "pca"
    title = "Principal components"
    purpose = "describe"
    pictures = ("Biplot", "Sorted loadings")
    sorts_inputs = False

    @classmethod
    def accepts(cls, field: Field) -> bool:
        """Measurements and ratings: the original ones, even when the recipe has scored them."""
        is_input = field.role == "input" or (field.role == "none" and field.caveat == SUMMARISED)
        return is_input and field.level in ("continuous", "ordinal") and field.label != SCORE_LABEL

    def fit(self, cases: Cases) -> "FactorModel":
        return FactorModel(cases, self)

    def counterpart(self, code: Script, model: FactorSolution) -> None:
        write_factors(code, model)


class FactorModel(FactorSolution):
    def describe(self) -> Report:
        return FactorReport(self).build()
