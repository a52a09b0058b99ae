"""`Classifier` and `Regressor`, which give any predicting method scikit-learn's interface."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from analytics.arrays import Floats
from analytics.base.model import Model, Outputs
from analytics.base.partition import CATEGORY_LEVELS
from analytics.base.variable import Variable
from analytics.compose.fitting import fit_run, read_seed
from analytics.compose.registry import method_class, method_keys
from analytics.compose.results.fit_results import with_results
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError
from analytics.sklearn.tables import as_frame, training_table, with_numbers

AS_GIVEN = Source(keep_na=True)  # every row trains, and "NA" is a class like any other


class MethodEstimator(BaseEstimator):
    """What classifiers and regressors share. The method's options are its parameters."""

    _target: ClassVar[TargetKind]
    model_: Model

    def __init__(self, method: str = "cart", *, seed: int = 0, **options: Any) -> None:
        self.method = method
        self.seed = seed
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The method, the seed and every option. Without `deep`, only the options that were given.

        A clone is made from the latter, so it carries no defaults over to another method.
        """
        defaults = _defaults(self.method) if deep else {}
        return {"method": self.method, "seed": self.seed} | defaults | self._options

    def set_params(self, **params: Any) -> Self:
        """Change the method, the seed or any options. Their values are checked by `fit`."""
        known = {"method", "seed", *self._options, *_defaults(params.get("method", self.method))}
        if unknown := params.keys() - known:
            raise InputError(
                f"Invalid parameter “{min(unknown)}” for {self!r}. "
                f"Choose from: {', '.join(sorted(known))}."
            )
        self.method, self.seed = params.pop("method", self.method), params.pop("seed", self.seed)
        self._options = self._options | params
        return self

    def __getattr__(self, name: str) -> Any:
        """Options are attributes too, as scikit-learn's parameters are."""
        if self._is_option(name):
            return self.get_params()[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_option(name):
            self._options = self._options | {name: value}
        else:
            super().__setattr__(name, value)

    def _is_option(self, name: str) -> bool:
        is_public = not (name.startswith("_") or name.endswith("_"))
        return is_public and "_options" in vars(self) and name in _defaults(self.method)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the method to every row, with every column of `X` as an input.

        A row's `sample_weight` is a frequency: it says how many times the row counts.
        """
        if not (_is_key(self.method) and self._takes(self.method)):
            raise InputError(
                f"A {type(self).__name__} cannot use the method “{self.method}”. "
                f"Choose from: {', '.join(filter(self._takes, method_keys()))}."
            )
        frame, has_names = as_frame(X)
        data = training_table(frame, y, sample_weight, classes=self._target != "number")
        names = tuple(data.with_role("input"))
        # A search over `np.arange` hands out NumPy's numbers, and a Run holds plain ones.
        options = {
            name: value.tolist() if isinstance(value, np.generic | np.ndarray) else value
            for name, value in self._options.items()
        }
        run = Run(
            source=AS_GIVEN,
            method=self.method,
            target=data.target,
            inputs=names,
            options=options,
            seed=read_seed(self.seed),
        )
        self._keep(with_results(fit_run(run, data)), data)
        self._names, self.n_features_in_ = names, len(names)
        if has_names:
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):  # of an earlier fit
            del self.feature_names_in_
        return self

    def _takes(self, key: str) -> bool:
        method = method_class(key)
        return method.purpose == "predict" and self._target in method.targets

    def _keep(self, model: Model, data: Dataset) -> None:
        self.model_ = model
        # A fold may have none of a sparse column's categories, so any that come later are unseen.
        numbers = (variable.name for variable in model.inputs if not variable.is_category)
        self._empty = [name for name in numbers if data.field(name).level in CATEGORY_LEVELS]

    def _outputs(self, X: Any) -> Outputs:
        """As `model_.predict` gives them, but without its warnings, which every fold would repeat."""
        check_is_fitted(self)
        frame, _ = as_frame(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        frame = with_numbers(frame.set_axis(self._names, axis=1))
        for name in self._empty:
            frame[name] = np.nan
        rows, _ = self.model_.schema.match(frame)
        return self.model_.outputs_for(rows)


class Classifier(ClassifierMixin, MethodEstimator):
    """One of Chalkfit's classifiers as a scikit-learn estimator.

    It takes arrays, or DataFrames with text, categories and gaps. Numbers are continuous, ordered
    categoricals are ordinal, and other categoricals and text are nominal.

    Parameters
    ----------
    method : str, default="cart"
        The method's key, such as "chaid", "quest", "c50" or "logistic".
    seed : int, default=0
        For whatever the method draws at random.
    **options
        The method's own, such as `max_depth`, `positive` or `cutoff`.

    Attributes
    ----------
    model_ : Model
        The fitted Chalkfit model, with its report, tables and explanations.
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    n_features_in_ : int
        How many columns `X` had.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if they had any.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"plan": ["basic", "plus", None, "top"] * 50})
    >>> y = ["left", "stayed", "left", "stayed"] * 50
    >>> Classifier("chaid", max_depth=2).fit(X, y).predict(X.head(3)).tolist()
    ['left', 'stayed', 'left']
    """

    _target = "flag"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if _is_key(self.method):
            tags.classifier_tags.multi_class = "classes" in method_class(self.method).targets
        return tags

    def _keep(self, model: Model, data: Dataset) -> None:
        """The model keeps a categorical's own order, and leaves out a class that has no weight."""
        super()._keep(model, data)
        name, learned = model.target.name, model.target.categories
        every = learned
        if data.with_role("weight"):
            every = Variable.learn(data.field(name), data.column(name)).categories
        classes = sorted(every)
        self.classes_ = np.array(classes, object if isinstance(classes[0], str) else None)
        self._places = np.array([classes.index(code) for code in learned])

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class: the likeliest, unless a cut-off, costs or payoffs decide otherwise."""
        predicted = self._outputs(X).predicted
        return self.classes_[self._places[predicted]]

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        estimates = self._outputs(X).estimates
        probabilities = np.zeros((len(estimates), len(self.classes_)))
        probabilities[:, self._places] = estimates
        return probabilities


class Regressor(RegressorMixin, MethodEstimator):
    """One of Chalkfit's regressors as a scikit-learn estimator.

    It takes the same columns as a `Classifier`, and has the same attributes but for `classes_`.

    Parameters
    ----------
    method : str, default="cart"
        The method's key, such as "linear", "glm", "chaid" or "gradient_boosting".
    seed : int, default=0
        For whatever the method draws at random.
    **options
        The method's own, such as `penalty` or `max_depth`.

    Examples
    --------
    >>> fitted = Regressor("linear").fit([[1], [2], [3], [4]], [3, 5, 7, 9])
    >>> fitted.predict([[5]]).round(6).tolist()
    [11.0]
    """

    _target = "number"

    def predict(self, X: Any) -> Floats:
        """Each row's predicted number."""
        return self._outputs(X).estimates


def _is_key(method: Any) -> bool:
    return isinstance(method, str) and method in method_keys()


def _defaults(method: Any) -> dict[str, Any]:
    """Each option's default. A wrong method has none, since only `fit` may complain of it."""
    if not _is_key(method):
        return {}
    declared = method_class(method).model_fields
    return {name: own.get_default(call_default_factory=True) for name, own in declared.items()}
