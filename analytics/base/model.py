"""A fitted model: it predicts for any rows, and describes itself."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases, encode
from analytics.base.decision_rule import DecisionRule
from analytics.base.report import Notice, Report
from analytics.base.schema import Rows, Schema, ScoringWarning
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Code, code_text
from analytics.errors import InputError
from analytics.words import count

NOT_EXPLAINED = "Only a classifier's or a regressor's predictions can be explained."
WITHOUT_ROWS = "Only a model that `fit` returned has these results."
Explains = Callable[["Model", Dataset, Code | None, str], pd.DataFrame]


class Outputs(NamedTuple):
    predicted: NDArray[Any]  # the index of a class, or a number, for each row
    estimates: Floats  # rows by classes, or the numbers again


class Results(Protocol):
    """What a page would show of a model. `fit` supplies it, since judging is not a method's job."""

    def name(self, model: "Model") -> str: ...

    def report(self, model: "Model") -> Report: ...

    def summary(self, model: "Model") -> str: ...


class Model(ABC):
    """A method supplies `estimate` and `describe`; the rest follows from those two."""

    fallback = "the training mean or commonest category"  # what stands in for a missing input
    name = ""  # for the board, where the model knows a better one than its settings give
    schema: Schema
    rule = DecisionRule()  # any cut-off, payoffs or correction for balancing
    priors: Floats | None = None  # the classes' shares that it assumes, if not the training rows'
    explainer: Explains | None = None  # a fit gives one to each classifier and regressor
    results: Results | None = None  # `fit` gives them to the model that it returns
    complete = True  # False when stopped early by time or by the user; never cached then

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
        """What happened in the fit, then any cautions about the data. These are slow, so they wait."""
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

        `rows` is a table or the path of a file, and is read as the training file was. Values that
        are unlike those of the training rows give a `ScoringWarning`.
        """
        return self._table_for(rows, lambda data: self.tabulate(data, *arguments, **settings))

    def explain(
        self, rows: Rows, of_class: Code | None = None, scale: str = "automatic"
    ) -> pd.DataFrame:
        """Shapley values: a row for each row, a column for each original field, and one for the base.

        `rows` are as for `predict`. Each row adds up to the predicted number, or for `of_class`
        (by default the positive class) to a probability, its log odds or a score: `attrs` says which.
        `scale` may be "prediction", to insist on the probability, or "link", for a GLM's own scale.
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
        described = self.describe()
        readings = self.rule.readings(self.target.labels)
        about = Report(notices=self.notices, size=self.size, unused=self.unused_inputs)
        return Report(readings=readings) + about + described

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self.report.tables

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each metric, and a column for each part of the rows and for the baseline."""
        return self._results.report(self).metrics

    def summary(self) -> str:
        """The verdict, the metrics, any notices and the method's tables, as text."""
        return self._results.summary(self)

    @property
    def _results(self) -> Results:
        if self.results is None:
            raise InputError(WITHOUT_ROWS)
        return self.results

    def note(self, text: str, *, warning: bool = False) -> None:
        self.notices.append(Notice(text=text, warning=warning))
