"""A fitted scikit-learn estimator as a Model."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.model import Model, Outputs
from analytics.base.report import Block, Chart, Report, Series, Table
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.estimators.coding import IN_WORDS, InputCoding
from analytics.words import count

MAX_BARS = 15


class EstimatorModel(Model):
    """`estimator` is the fitted copy, and `columns` names the columns that it was given."""

    def __init__(self, training: Cases, estimator: Any, coding: InputCoding) -> None:
        super().__init__(training)
        self.estimator, self.coding, self.columns = estimator, coding, coding.columns
        if coding.name == "none":
            self.fallback = "whatever the estimator does with a gap"

    @property
    def lacks_probabilities(self) -> bool:
        return self.target.is_category and not hasattr(self.estimator, "predict_proba")

    @property
    def parameters(self) -> dict[str, str]:
        """Each of the estimator's as text, those of any inner estimators included."""
        listed_singly = ("steps", "transformers", "estimators")
        return {
            name: type(value).__name__ if hasattr(value, "get_params") else str(value)
            for name, value in self.estimator.get_params().items()
            if name.rpartition("__")[2] not in listed_singly
        }

    def estimate(self, x: Floats) -> Floats:
        classes = len(self.target.categories)
        if not len(x):  # which scikit-learn refuses
            return np.empty((0, classes) if classes else 0)
        if not classes:
            return self._numbers(x)
        if self.lacks_probabilities:
            return np.eye(classes)[self._choices(x)]
        probabilities = np.zeros((len(x), classes))
        own = self._ask("predict_proba", x)
        probabilities[:, self._places(self.estimator.classes_)] = own
        return probabilities

    def outputs_for(self, data: Dataset) -> Outputs:
        """The estimator's own class stands, though a threshold may make it the less likely one."""
        x = self.encode(data)
        outputs = self.outputs(self.estimate(x))
        if self.target.is_category and len(x) and not self.rule.decides:
            return outputs._replace(predicted=self._choices(x))
        return outputs

    def _ask(self, function: str, x: Floats) -> Any:
        try:
            return getattr(self.estimator, function)(self.coding.table(x))
        except ValueError as error:
            name = type(self.estimator).__name__
            raise InputError(f"{name} could not score these rows: {error}") from error

    def _numbers(self, x: Floats) -> Floats:
        numbers = np.ravel(self._ask("predict", x)).astype(np.float64)
        if gaps := int(np.isnan(numbers).sum()):
            name = type(self.estimator).__name__
            raise InputError(
                f"{name} gave no number for {count(gaps, 'row')}. Change its settings."
            )
        return numbers

    def _choices(self, x: Floats) -> Ints:
        return self._places(self._ask("predict", x))

    def _places(self, classes: Any) -> Ints:
        return np.asarray(pd.Index(class_codes(self.target)).get_indexer(np.ravel(classes)))

    def describe(self) -> Report:
        reading = f"The estimator was given {IN_WORDS[self.coding.name]}."
        settings = pd.Series(self.parameters, name="Value", dtype=object)
        parameters = Table.of("Parameters", settings.rename_axis("Parameter").to_frame())
        return Report(readings=[reading], sections={"Estimator": [*self._learned(), parameters]})

    def _learned(self) -> list[Block]:
        """Coefficients or importances, where the estimator has one for each of its columns."""
        final, names = getattr(self.estimator, "best_estimator_", self.estimator), self.columns
        if isinstance(final, Pipeline):
            try:
                names = list(final[:-1].get_feature_names_out(names)) if len(final) > 1 else names
            except (AttributeError, ValueError):  # a step cannot name its columns
                return []
            final = final[-1]
        index = pd.Index(names, name="Column")
        if np.shape(importances := getattr(final, "feature_importances_", ())) == index.shape:
            note = "By the estimator's own measure, on the training rows."
            return _bars("Importances", pd.DataFrame({"Importance": importances}, index), note)
        coefficients = np.atleast_2d(getattr(final, "coef_", ()))
        if coefficients.shape != (1, len(names)):
            return self._by_class(final, coefficients, index)
        heading = "Coefficient"
        if self.target.is_category:
            heading += f" for {self.target.labels[self._places(final.classes_)[-1]]}"
        return _bars("Coefficients", pd.DataFrame({heading: coefficients[0]}, index), self._units)

    def _by_class(self, final: Any, coefficients: Floats, index: pd.Index) -> list[Block]:
        by_pairs = hasattr(final, "support_")  # an SVC has a row for each pair of classes
        if by_pairs or coefficients.shape != (len(self.target.categories), len(index)):
            return []
        labels = [self.target.labels[place] for place in self._places(final.classes_)]
        return _bars("Coefficients", pd.DataFrame(coefficients.T, index, labels), self._units)

    @property
    def _units(self) -> str:
        if self.coding.name == "standardised" and not isinstance(self.estimator, Pipeline):
            return "A number's coefficient is for one standard deviation of it."
        return ""


def class_codes(target: Variable) -> NDArray[Any]:
    """The classes as the estimator knows them: their own codes, so that `class_weight` can name them."""
    codes = np.array(target.categories)
    if codes.dtype.kind == "f" and (codes % 1).any():  # scikit-learn takes 1.5 for no class
        return np.array([code_text(code) for code in target.categories])
    return codes


def _bars(title: str, figures: pd.DataFrame, note: str) -> list[Block]:
    top = figures.iloc[np.argsort(-figures.abs().max(axis=1).to_numpy(), kind="stable")[:MAX_BARS]]
    series = [Series(kind="bars", name=name, x=own, y=top.index) for name, own in top.items()]
    chart = Chart(title=f"Largest {title.lower()}", series=series, horizontal=True, note=note)
    return [chart, Table.of(title, figures, note=note)]
