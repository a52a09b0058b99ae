"""Fits a copy of a scikit-learn classifier or regressor to coded rows."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from pydantic import PrivateAttr
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from analytics.base.cases import Cases
from analytics.base.design import MAX_CELLS
from analytics.base.method import CLASSES, Predictor
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.methods.estimators.coding import IN_WORDS, CodingName, InputCoding, coding_for
from analytics.methods.estimators.model import EstimatorModel, class_codes

MAX_REPEATED_ROWS = 5_000_000
MAX_WARNINGS = 3
LONGEST_NAME = 60
CALIBRATE = "For probabilities, wrap it in scikit-learn's CalibratedClassifierCV."


class EstimatorMethod(Predictor):
    """The estimator's parameters are its own affair. These options are about what surrounds it."""

    key = ""
    sorts_inputs = False  # its coding does, where that is safe
    decides_from_estimates = False

    _estimator: Any = PrivateAttr(None)

    coding: Literal["automatic", "standardised", "unscaled", "none"] = option(
        "automatic",
        "Coding",
        "What the estimator is given. Standardised and unscaled fill in gaps and make a column for "
        "each category. None leaves all that to the estimator.",
    )

    def around(self, estimator: Any) -> Self:
        self._estimator = estimator
        return self

    @property
    def full_title(self) -> str:
        return name_of_estimator(self._estimator)

    @property
    def learns_from_rows(self) -> bool:
        return hasattr(self._estimator, "predict_proba")  # if not, there is nothing to correct

    def fit(self, cases: Cases) -> Model:
        estimator, name = seeded(self._estimator, cases.seed), self.full_title
        coded: CodingName = coding_for(estimator) if self.coding == "automatic" else self.coding
        coding = InputCoding.learn(coded, cases)
        rows, weights, notices = _weighted(estimator, cases, len(coding.columns))
        y = class_codes(cases.target)[rows.y] if cases.classes else rows.y
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                estimator.fit(coding.table(rows.x), y, **weights)
            except (ValueError, TypeError, KeyError) as error:
                raise InputError(
                    f"{name} could not be fitted: {str(error).strip().rstrip('.')}. It was given "
                    f"{IN_WORDS[coded]}. The option `coding` changes that."
                ) from error
        model = EstimatorModel(cases, estimator, coding)
        said = dict.fromkeys(" ".join(str(own.message).split()) for own in caught)
        for text in list(said)[:MAX_WARNINGS]:
            model.note(f"{name} warned: {text}", warning=True)
        model.notices += notices
        if model.lacks_probabilities:
            if self.cutoff is not None or self.payoffs:
                raise InputError(
                    f"A cut-off or payoffs need probabilities, and {name} gives none. {CALIBRATE}"
                )
            model.note(
                f"{name} gives no probabilities, so each row has 1 for its predicted class and 0 "
                f"for the others. Its AUC, log loss, curves and explanations are of those. {CALIBRATE}",
                warning=True,
            )
        return model


class TheirClassifier(EstimatorMethod):
    title = "A scikit-learn classifier"
    targets = CLASSES


class TheirRegressor(EstimatorMethod):
    title = "A scikit-learn regressor"
    targets = ("number",)


def method_for(estimator: Any) -> type[EstimatorMethod]:
    if isinstance(estimator, type):
        name = estimator.__name__
        raise InputError(f"{name} is a class. Give an estimator made from it: {name}().")
    if hasattr(estimator, "__sklearn_tags__") and hasattr(estimator, "get_params"):
        if is_classifier(estimator):
            return TheirClassifier
        if is_regressor(estimator):
            return TheirRegressor
    raise InputError(
        "The method must be a key such as “cart”, or a scikit-learn classifier or regressor, "
        f"which {type(estimator).__name__} is not."
    )


def name_of_estimator(estimator: Any) -> str:
    """As scikit-learn prints it, if that is short. A Pipeline is called after its last step."""
    if isinstance(estimator, Pipeline):
        return f"{name_of_estimator(estimator[-1])} in a pipeline"
    text = " ".join(repr(estimator).split())
    return text.removesuffix("()") if len(text) <= LONGEST_NAME else type(estimator).__name__


def seeded(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with the seed wherever the user left a `random_state` unset."""
    copy, seed = clone(estimator), seed % 2**32
    for name, value in copy.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            copy.set_params(**{name: seed})
        elif hasattr(value, "split") and getattr(value, "random_state", 0) is None:
            value.random_state = seed  # folds that shuffle, which `clone` has copied too
    return copy


def _weighted(
    estimator: Any, cases: Cases, columns: int
) -> tuple[Cases, dict[str, Any], list[Notice]]:
    """The rows to fit, any arguments that carry their weights, and what to say of that."""
    if (cases.weights == 1).all():
        return cases, {}, []
    if argument := _weight_argument(estimator):
        text = "The weights reach the pipeline's last step. Its other steps count each row once."
        return cases, {argument: cases.weights.copy()}, [Notice(text=text)] * ("__" in argument)
    lacks, total = f"{type(estimator).__name__} takes no weights", cases.weights.sum()
    advice = "Choose an estimator that takes `sample_weight`, or fit without the weight."
    if (cases.weights % 1).any():
        raise InputError(f"{lacks}, and rows cannot be repeated a fraction of a time. {advice}")
    if total > MAX_REPEATED_ROWS or total * columns > MAX_CELLS:
        raise InputError(f"{lacks}, and {total:,.0f} repeated rows are too many. {advice}")
    text = f"{lacks}, so each row was repeated as often as its weight says: {total:,.0f} in all."
    if any(name.rpartition("__")[2] == "cv" for name in estimator.get_params()):
        text += " Copies of a row may fall in different folds of its own, which flatters them."
    repeated = cases.take(np.repeat(np.arange(len(cases)), cases.weights.astype(np.intp)))
    return repeated, {}, [Notice(text=text)]


def _weight_argument(estimator: Any) -> str | None:
    """What its `fit` calls the weights. Pipelines and searches pass them on."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (inner := _weight_argument(last)) and f"{name}__{inner}"
    if hasattr(estimator, "refit") and hasattr(estimator, "error_score"):  # a search
        return _weight_argument(estimator.estimator)
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
