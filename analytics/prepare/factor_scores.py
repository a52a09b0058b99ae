"""The step that replaces related fields by their component or factor scores."""

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.base.step import Learned, ModelStep
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.methods.factors.options import FactorOptions
from analytics.methods.factors.pca import SCORE_LABEL, SUMMARISED, Pca
from analytics.prepare.columns import (
    can_score,
    cases_of,
    chosen_fields,
    encode_finite,
    fields_option,
    retire,
    unused_name,
)
from analytics.prepare.learned import ModelFields


class FieldsFirst(ModelStep):
    """Puts the fields ahead of the method's options in the form."""

    fields: tuple[str, ...] = fields_option("The fields to summarise.", blank="every numeric input")


class FactorScores(FactorOptions, FieldsFirst):
    """Adds a field for each component or factor, to stand in for the fields that it summarises."""

    key = "factor_scores"
    title = "Component scores"
    example = {"fields": ["age", "income", "visits"]}

    prefix: str = option("score", "Name", "The new fields take this name and a number.")
    impute: bool = option(
        False,
        "Learn from rows with gaps",
        "Fills gaps with the mean while learning. Every row is given scores either way.",
        expert=True,
    )

    @classmethod
    def accepts(cls, field: Field) -> bool:
        return field.role == "input" and Pca.accepts(field)

    def learn(self, train: Dataset, seed: int) -> Learned:
        numeric = (name for name, field in train.fields.items() if self.accepts(field))
        if not (names := chosen_fields(train, self.fields, numeric)):
            raise InputError("There are no numeric inputs. Choose the fields to summarise.")
        method = Pca.parse(self.model_dump(exclude={"fields", "prefix", "origin"}))
        model = method.fit(cases_of(train, names, None, seed))
        names = [unused_name(train, f"{self.prefix}_{k + 1}") for k in range(len(model.titles))]
        fields = [Field(name=name, level="continuous", label=SCORE_LABEL) for name in names]
        return ScoreFields(model, fields)


class ScoreFields(ModelFields):
    def outputs(self, data: Dataset) -> Floats:
        return self.model.estimate(encode_finite(self.model.inputs, data)).T

    def transform(self, data: Dataset) -> Dataset:
        sources = self.model.training.names if can_score(self.model, data) else ()
        return retire(super().transform(data), sources, SUMMARISED)


STEPS = (FactorScores,)
