"""`compare`: the board's table and charts, for models that were fitted in Python."""

import hashlib
from collections.abc import Iterable, Mapping

import pandas as pd

from analytics.base.model import Model
from analytics.base.report import Notice, Report, Score, View
from analytics.compose.assessment import judged_on
from analytics.compose.naming import settings_of
from analytics.compose.results.fit_results import results_of
from analytics.compose.split_models import SplitModel
from analytics.errors import InputError
from analytics.evaluate import comparison
from analytics.evaluate.aligned import ComparedModel, commonest
from analytics.words import unique_name


class ModelComparison(Report):
    """The board's report on some models, with its figures as DataFrames."""

    left_out: list[str] = []  # the models that were not judged on the same rows as the rest

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model and a column for each metric, on the rows that judge it.

        If any model was judged on other rows than the rest, the column "Same rows" says which.
        """
        rows = {
            name: {score.name: list(score.values.values())[-1] for score in scores}
            for name, scores in self._scores().items()
        }
        table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="Model"))
        if self.left_out:
            table["Same rows"] = ~table.index.isin(self.left_out)
        return table

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each model and metric, and a column for each part and for the baseline."""
        each = {name: Report(scores=scores).metrics for name, scores in self._scores().items()}
        return pd.concat(each, names=["Model"])

    def _scores(self) -> dict[str, list[Score]]:
        board = next(block for block in self.blocks if isinstance(block, View))
        return {
            model["name"]: list(map(Score.model_validate, model["scores"]))
            for model in board.data["models"]
        }

    def __repr__(self) -> str:
        notices = [notice.text for notice in self.notices]
        table = self.table.to_string(float_format="{:.4g}".format)
        return "\n".join([table, *self.readings, *notices])

    __str__ = __repr__


def compare(models: Iterable[Model] | Mapping[str, Model]) -> ModelComparison:
    """Put models side by side, as the board does.

    Models are comparable if they share their data, target and held-out rows. Any others are named
    in a warning among the `notices`, and left out of the charts.

    Parameters
    ----------
    models : list of Model, or dict of Model by name
        Models from `fit`. Those in a list get the names that the board would give them.

    Returns
    -------
    ModelComparison
        A report that draws itself in a notebook. Its `table` has a row for each model, its `metrics`
        has every part of the rows, and its `readings` say whether the best one's lead could be luck.

    Examples
    --------
    >>> from analytics import Partition, compare, fit
    >>> from analytics.compose.example import example_frame
    >>> data, held_out = example_frame(), Partition(test=30)
    >>> tree = fit("cart", data, "left", ["age", "income"], partition=held_out)
    >>> equation = fit("logistic", data, "left", ["age", "income"], partition=held_out)
    >>> compare({"Tree": tree, "Equation": equation}).table["AUC"].idxmax()
    'Equation'
    """
    named = _named(models)
    tables = [results_of(model).prepared.raw.frame for model in named.values()]
    shared = set.intersection(*(set(table.columns) for table in tables))
    compared = [
        _compared(name, colour, model, shared) for colour, (name, model) in enumerate(named.items())
    ]
    report = comparison.compare(compared) + Report(notices=_without_probabilities(named))
    group = commonest([model.judged_on for model in compared])
    left_out = [model.name for model in compared if model.judged_on != group]
    return ModelComparison(**dict(report), left_out=left_out)


def _named(models: Iterable[Model] | Mapping[str, Model]) -> dict[str, Model]:
    wanted = "`compare` takes a list of models from `fit`, or a dict of them by name"
    if isinstance(models, str) or not isinstance(models, Iterable):
        raise InputError(f"{wanted}.")
    given = list(models.values() if isinstance(models, Mapping) else models)
    if not given:
        raise InputError(f"{wanted}, but there are none.")
    for model in given:
        if not isinstance(model, Model):
            raise InputError(f"{wanted}, and a {type(model).__name__} is not one.")
    if isinstance(models, Mapping):
        names = list(map(str, models))
    else:
        names = [results_of(model).name(model) for model in given]
    named: dict[str, Model] = {}
    for name, model in zip(names, given, strict=True):
        named[unique_name(name, named)] = model
    return named


def _compared(name: str, colour: int, model: Model, shared: set[str]) -> ComparedModel:
    results = results_of(model)
    run, table, outcome = results.prepared.run, results.prepared.raw.frame, results.outcome(model)
    # Predictions vouch for their rows and answers, so a column added for one model does no harm.
    data = _digest(table[sorted(shared if outcome.predictions else table.columns)])
    key = judged_on(run.but(source=run.source.but(data=data)), outcome.predictions)
    settings = settings_of(run, outcome.inputs) | getattr(_unsplit(model), "parameters", {})
    return ComparedModel(name, colour, settings, outcome.report, outcome.predictions, key)


def _unsplit(model: Model) -> Model:
    return model.overall if isinstance(model, SplitModel) else model


def _digest(table: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for _, column in table.items():
        digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
    return digest.hexdigest()


def _without_probabilities(named: Mapping[str, Model]) -> list[Notice]:
    """The table would otherwise understate a scikit-learn classifier that gives only classes."""
    return [
        Notice(
            text=f"“{name}” gives no probabilities, so its AUC, log loss and curves understate it. "
            "Compare it by the other figures.",
            warning=True,
        )
        for name, model in named.items()
        if getattr(_unsplit(model), "lacks_probabilities", False)
    ]
