"""The step that replaces related fields by their component or factor scores."""

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.base.step import Learned, ModelStep, StepRows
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
from analytics.prepare.counterparts.values import (
    numbers_code,
)
from analytics.prepare.learned import ModelFields
from analytics.pycode import NoCounterpart, RawCode, Script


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

    def counterpart(
        self, code: Script, learned: "ScoreFields", before: StepRows, after: StepRows
    ) -> None:
        model, rows = learned.model, before.data
        names, size = model.names, len(learned.fields)
        if self.extraction != "components" or model.rotated or self.matrix != "correlation":
            raise NoCounterpart(
                "scikit-learn's scores are ours only for unrotated components of correlations"
            )
        are_numbers = all(
            not own.is_category and rows.column(own.name).dtype.kind in "iuf"
            for own in model.inputs
        )
        if not are_numbers or rows.with_role("weight") or model.standardiser.constant:
            raise NoCounterpart("scikit-learn's PCA takes only numbers that vary, and no weights")
        if (np.diff(model.eigenvalues[: size + 1]) > -1e-6).any():
            raise NoCounterpart("Two components are equally large, so either could come first")
        for name in names:
            numbers_code(code, rows, name)  # which refuses infinite values
        code.use("sklearn.decomposition", "PCA")
        code.use("sklearn.preprocessing", "StandardScaler")
        code.training_rows()
        code.write(
            """
            fields = $names
            known = train[fields].$gaps
            scaler = StandardScaler().fit(known)
            pca = PCA($size, whiten=True, svd_solver="full").fit(scaler.transform(known))
            scores = pca.transform(scaler.transform(data[fields].fillna(known.mean())))
            """,
            names=names,
            gaps=RawCode("fillna(train[fields].mean())" if self.impute else "dropna()"),
            size=size,
        )
        code.comment(
            "A component's sign is arbitrary. Each is turned the way that its loadings add up to."
        )
        signs = "np.sign(pca.components_.sum(axis=1))"
        if (np.abs(model.loadings.sum(axis=0)) < 1e-5).any():  # as with any two fields
            signs = "np.sign(pca.components_ @ (1 + 1e-7 / np.arange(1, len(fields) + 1)))"
        code.write("signs = $signs", signs=RawCode(signs))
        code.write("data[$new] = scores * signs", new=[field.name for field in learned.fields])


class ScoreFields(ModelFields):
    def outputs(self, data: Dataset) -> Floats:
        return self.model.estimate(encode_finite(self.model.inputs, data)).T

    def transform(self, data: Dataset) -> Dataset:
        sources = self.model.training.names if can_score(self.model, data) else ()
        return retire(super().transform(data), sources, SUMMARISED)


STEPS = (FactorScores,)
