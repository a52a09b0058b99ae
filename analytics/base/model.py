"""A fitted model: it predicts for any rows, and describes itself."""

import pickle
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy, deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, SupportsIndex

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases, encode
from analytics.base.decision_rule import DecisionRule
from analytics.base.report import Notice, Report
from analytics.base.schema import Rows, Schema, ScoringWarning
from analytics.companions import drawn
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Code, code_text
from analytics.errors import InputError
from analytics.withheld import SAVED, Withheld, withheld
from analytics.words import count, listed

NOT_EXPLAINED = "Only a classifier's or a regressor's predictions can be explained."
NO_RESULTS = "Only a model that `fit` returned has these results."
Explains = Callable[["Model", Dataset, Code | None, str], pd.DataFrame]


class Outputs(NamedTuple):
    predicted: NDArray[Any]  # the index of a class, or a number, for each row
    estimates: Floats  # rows by classes, or the numbers again


class PageResults(Protocol):
    """What a page would show of a model. `fit` supplies it, since judging is not a method's job."""

    def name(self, model: "Model") -> str: ...

    def report(self, model: "Model") -> Report: ...

    def summary(self, model: "Model") -> str: ...

    def for_scoring(self, model: "Model") -> bytes | None:
        """The model pickled without its rows, or None if it is to be pickled as it is."""


class Model(ABC):
    """A fitted model, as `fit` returns it. In a notebook it draws its report.

    Use `predict`, `explain`, `metrics`, `summary`, `tables` and `notices`. Pickled, it keeps what
    `predict` needs and not its training rows, unless `saves_rows` is set.

    A method supplies `estimate` and `describe`; the rest follows from those two.

    Examples
    --------
    >>> model = fit("cart", sample("iris"), max_depth=2)
    >>> model
    <CART, maximum depth 2: target species, 3 leaves, 150 training rows>
    """

    fallback = "the training mean or commonest category"  # what stands in for a missing input
    name = ""  # for the board, where the model knows a better one than its settings give
    schema: Schema
    rule = DecisionRule()  # any cut-off, payoffs or correction for balancing
    priors: Floats | None = None  # the classes' shares that it assumes, if not the training rows'
    explainer: Explains | None = None  # a fit gives one to each classifier and regressor
    results: PageResults | None = None  # `fit` gives them to the model that it returns
    complete = True  # False when stopped early by time or by the user; never cached then
    saves_rows = False  # whether a pickle of it keeps the rows, and so can report and explain

    def __init_subclass__(cls) -> None:
        # A subclass that is a dataclass would otherwise print every array that it holds.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __init__(self, training: Cases) -> None:
        self.training = training
        self.inputs = training.inputs
        self.target = training.target
        self.recipe = training.recipe
        self.test: Cases | None = None
        self.fit_notices: list[Notice] = []
        self._cautions: Callable[[], list[Notice]] = list

    def attach(
        self,
        test: Cases | None,
        schema: Schema,
        notices: list[Notice],
        cautions: Callable[[], list[Notice]],
    ) -> None:
        """Give a trained model what its method must not see, or has no need of.

        The test rows arrive only here, so that no method can learn from them.
        """
        self.test, self.schema, self._cautions = test, schema, cautions
        self.fit_notices[:0] = notices

    @property
    def notices(self) -> list[Notice]:
        """What happened in the fit, then any cautions about the data. These are slow, so they wait.

        Examples
        --------
        >>> model = fit("logistic", sample("churn"))
        >>> print(model.notices[0].text)
        Not used unless you choose them as inputs: customer_id looks like an identifier.
        """
        self.fit_notices += self._cautions()
        self._cautions = list
        return self.fit_notices

    @notices.setter
    def notices(self, notices: list[Notice]) -> None:
        self.fit_notices = notices

    @property
    def fields_used(self) -> tuple[str, ...]:
        """The inputs' names."""
        return tuple(variable.name for variable in self.inputs)

    @property
    def unused_inputs(self) -> list[str]:
        """Those that it left out, for which a form about one case need not ask."""
        return []

    @property
    def size(self) -> str:
        """How much there is to it, in its method's own terms."""
        return count(len(self.inputs), "input")

    @abstractmethod
    def estimate(self, x: Floats) -> Floats:
        """For coded rows: a probability for each class (rows by classes), or a number a row."""

    @abstractmethod
    def describe(self) -> Report:
        """The method's own readings, charts and tables."""

    def decide(self, probabilities: Floats) -> Ints:
        """The method's own choice of class. Models with misclassification costs override this."""
        return np.asarray(probabilities.argmax(axis=1))

    def corrected(self, estimates: Floats) -> Floats:
        """The method's estimates as the user gets them: for the true class shares, if balanced."""
        return self.rule.corrected(estimates)

    def probability_columns(self, estimates: Floats) -> dict[str, Floats]:
        """For a table that works out one row's probabilities."""
        if self.rule.factors is None:
            return {"Probability": estimates}
        return {"Probability": estimates, "Corrected for balancing": self.corrected(estimates)}

    def classify(self, estimates: Floats) -> Ints:
        """The class to predict from the method's estimates: by any cut-off or payoffs, or `decide`."""
        if self.rule.decides:
            return self.rule.decide(self.corrected(estimates))
        return self.decide(estimates)

    def outputs(self, estimates: Floats) -> Outputs:
        predicted = self.classify(estimates) if self.target.is_category else estimates
        return Outputs(predicted, self.corrected(estimates))

    def outputs_for(self, data: Dataset) -> Outputs:
        """For raw rows. Everything that shows or saves a prediction gets it here."""
        return self.outputs(self.estimate_rows(data))

    def encode(self, data: Dataset) -> Floats:
        """Raw rows as coded rows, by way of the recipe. An infinite value counts as missing."""
        x = encode(
            self.inputs, self.recipe.transform(data, [variable.name for variable in self.inputs])
        )
        x[np.isinf(x)] = np.nan
        return x

    def estimate_rows(self, data: Dataset) -> Floats:
        return self.estimate(self.encode(data))

    def predict(self, rows: Rows, *arguments: Any, **settings: Any) -> pd.DataFrame:
        """A row for each row: "prediction", and "p_<class>" for each class.

        Values that are unlike those of the training rows give a `ScoringWarning`.

        Parameters
        ----------
        rows
            A Dataset, a DataFrame or the path of a file. It is read as the training file was.
        *arguments, **settings
            For the methods that take more, such as how far `ahead` a Cox model looks.

        Examples
        --------
        >>> model = fit("cart", sample("iris"), max_depth=2)
        >>> print(model.predict(sample("iris").frame.head(2)))
          prediction  p_setosa  p_versicolor  p_virginica
        0     setosa       1.0           0.0          0.0
        1     setosa       1.0           0.0          0.0
        """
        return self._table_for(rows, lambda data: self.tabulate(data, *arguments, **settings))

    def explain(
        self, rows: Rows, of_class: Code | None = None, scale: str = "automatic"
    ) -> pd.DataFrame:
        """Shapley values: a row for each row, a column for each original field, and one for the base.

        Each row adds up to the predicted number, or for a class to a probability, its log odds or a
        score: `attrs` says which.

        Parameters
        ----------
        rows
            A Dataset, a DataFrame or the path of a file. It is read as the training file was.
        of_class
            The class to explain; by default the positive one.
        scale
            "automatic"; "prediction", to insist on the probability; or "link", for a GLM's own
            scale.

        Examples
        --------
        >>> patients = sample("diabetes")
        >>> model = fit("linear", patients, inputs=["age", "bmi"])
        >>> print(model.explain(patients.frame.head(2)).round(1))
           age   bmi   base
        0  5.1  57.1  152.1
        1 -0.3 -47.6  152.1
        """
        if (explainer := self.explainer) is None:
            raise InputError(NOT_EXPLAINED)
        return self._table_for(rows, lambda data: explainer(self, data, of_class, scale))

    def _table_for(self, rows: Rows, tabulate: Callable[[Dataset], pd.DataFrame]) -> pd.DataFrame:
        if isinstance(rows, str | Path):
            rows, _ = self.schema.read(Path(rows))
        data, notices = self.schema.match(rows)
        table = tabulate(data)
        for notice in notices + self.notices_on(data):
            warnings.warn(notice.text, ScoringWarning, stacklevel=3)
        return table.set_axis((rows.frame if isinstance(rows, Dataset) else rows).index)

    def notices_on(self, data: Dataset) -> list[Notice]:
        """What is unusual about rows to be scored, beyond what the schema can tell."""
        return []

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        """The columns that `predict` gives. Models with other outputs override this."""
        predicted, estimates = self.outputs_for(data)
        if not self.target.is_category:
            return pd.DataFrame({"prediction": estimates})
        classes = self.target.categories
        table = pd.DataFrame(estimates, columns=[f"p_{code_text(code)}" for code in classes])
        table.insert(0, "prediction", pd.Index(classes).take(predicted))
        return table

    @cached_property
    def report(self) -> Report:
        """What the model says of itself, without the scores. In a notebook it draws itself.

        Examples
        --------
        >>> model = fit("cart", sample("iris"), max_depth=2)
        >>> model.report.size
        '3 leaves'
        """
        if not self._has_rows:
            raise InputError(SAVED)
        described = self.describe()
        readings = self.rule.readings(self.target.labels)
        about = Report(notices=self.notices, size=self.size, unused=self.unused_inputs)
        return Report(readings=readings) + about + described

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The method's own tables by title, as DataFrames of unrounded numbers.

        Examples
        --------
        >>> model = fit("linear", sample("diabetes"), inputs=["age", "bmi"])
        >>> model.tables["Coefficients"]["B"].round(2).to_dict()
        {'Constant': -134.22, 'age': 0.48, 'bmi': 9.97}
        """
        return self.report.tables

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each metric, and a column for each part of the rows and for the baseline.

        The columns are "train", "validation", "test" and "baseline", as they apply. The baseline is
        measured on the last of those parts. A model with no target has its own figures.

        Examples
        --------
        >>> model = fit("linear", sample("diabetes"), inputs=["age", "bmi"])
        >>> print(model.metrics.round(2))
                     train  baseline
        Metric
        R-squared     0.35      0.00
        RMSE         62.06     77.01
        MAE          51.97     65.76
        Correlation   0.59       NaN
        """
        return self._results.report(self).metrics

    def summary(self) -> str:
        """The verdict, the metrics, any notices and the method's main tables, as text.

        Examples
        --------
        >>> model = fit("cart", sample("iris"), max_depth=2)
        >>> print(model.summary())
        CART, maximum depth 2 (3 leaves)
        ================================
        ...
                     Training  Baseline
        Accuracy        96.0%     33.3%
        ...
        """
        return self._results.summary(self)

    @property
    def _results(self) -> PageResults:
        if self.results is None:
            raise InputError(NO_RESULTS)
        return self.results

    def note(self, text: str, *, warning: bool = False) -> None:
        self.notices.append(Notice(text=text, warning=warning))

    def fallback_notices(self, x: Floats) -> list[Notice]:
        """How many of these coded rows lack an input, and what stands in for it."""
        if not (gaps := np.isnan(x)).any():
            return []
        names = [self.inputs[place].name for place in np.flatnonzero(gaps.any(axis=0))]
        rows = gaps.any(axis=1).sum()
        text = (
            f"{count(rows, 'row')} had a missing or unseen value of {listed(names, joiner='or')}, "
            f"and {'was' if rows == 1 else 'were'} scored using {self.fallback}."
        )
        return [Notice(text=text)]

    @property
    def full_report(self) -> Report:
        """What the page shows: `report`, with the scores and the charts of its performance.

        Examples
        --------
        >>> model = fit("cart", sample("iris"), max_depth=2)
        >>> "Confusion matrix, training rows" in model.full_report.tables
        True
        """
        return self.report if self.results is None else self.results.report(self)

    def __repr__(self) -> str:
        name = type(self).__name__ if self.results is None else self.results.name(self)
        facts = [f"target {self.target.name}"] if self.target.name else []
        if not self._has_rows:
            facts.append("saved without its rows")
        else:
            facts += [self.size, count(len(self.training), "training row")]
        return f"<{name}: {', '.join(facts)}>"

    def _repr_html_(self) -> str | None:
        return drawn("model", self) if self._has_rows else None

    @property
    def _has_rows(self) -> bool:
        return not isinstance(self.training.weights, Withheld)

    def scoring_state(self) -> dict[str, Any]:
        """The attributes that a saved model keeps. It loses all `Cases`' rows, and what is cached.

        A model that holds other values for each row withholds them here. One whose predictions
        need something that is worked out from its rows adds that.
        """
        state = {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
        return (
            state | {"_cautions": list} | ({} if self.explainer is None else withheld("explainer"))
        )

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A model from `fit` is saved for scoring. The app's own have no `results`, and stay whole."""
        lean = None if self.results is None or self.saves_rows else self.results.for_scoring(self)
        return (pickle.loads, (lean,)) if lean else super().__reduce_ex__(protocol)

    def __copy__(self) -> Self:
        """Copies are whole. Without these two methods, they would be made as pickles are."""
        vars(other := object.__new__(type(self))).update(vars(self))
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        other = memo[id(self)] = object.__new__(type(self))
        # The table behind the results never changes, so the copy shares it.
        vars(other).update(
            deepcopy(vars(self) | {"results": None}, memo), results=copy(self.results)
        )
        return other
