"""Chooses how a model is explained: exactly where it can be, and otherwise by sampling."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.base.model import NOT_EXPLAINED, Model
from analytics.compose.explanation.explanation import LINK_SCALES, Explanation, Scale, Working
from analytics.compose.explanation.players import Players, with_past
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Code
from analytics.errors import InputError
from analytics.words import listed, quoted

SCALES = ("automatic", "prediction", "link")


@dataclass(frozen=True)
class FrameExplainer:
    """What a fit gives its model, for `Model.explain` to call."""

    players: Players

    def __call__(
        self, model: Model, data: Dataset, of_class: Code | None, scale: str
    ) -> pd.DataFrame:
        explainer = Explainer(model, scale)
        return explainer.explain(data, explainer.class_index(of_class)).frame()


def players_of(model: Model) -> Players:
    if not isinstance(model.explainer, FrameExplainer):
        raise InputError(NOT_EXPLAINED)
    return model.explainer.players


class Explainer:
    """Does once the work that is the same for all rows."""

    def __init__(self, model: Model, scale: str = "automatic") -> None:
        from analytics.compose.explanation.exact import exact_method
        from analytics.compose.explanation.sampled import SampledMethod

        if scale not in SCALES:
            known = listed(map(quoted, SCALES), joiner="or")
            raise InputError(f"There is no scale {quoted(str(scale))}. Choose {known}.")
        self.model = model = getattr(model, "winner", model)  # of an automatic comparison
        self.players = players = players_of(model)
        exact = None if players.of_input is None else exact_method(model, players.of_input)
        is_linked = exact is not None and exact.scale in LINK_SCALES
        if scale == "link" and not is_linked:
            raise InputError("This model's fields add up on no link scale. Leave `scale` out.")
        # Unless the link is asked for, a number's values must add up to the number.
        wants_prediction = scale == "prediction" or (scale != "link" and not model.training.classes)
        self.scale: Scale = "probability" if model.training.classes else "prediction"
        self.working: Working = "sampled"
        if exact is None or (is_linked and wants_prediction):
            sampled = SampledMethod(model, players)
            self._solve, self.background_rows = sampled.solve, len(sampled.outputs)
        else:
            self._solve = lambda rows, k: exact.solve(model.encode(rows), k)
            _, self.scale, self.background_rows, self.working = exact

    def class_index(self, of_class: Code | None) -> int:
        """By default the positive class; 0 for a number."""
        if of_class is None:
            return self.model.training.positive
        return self.model.target.index_of(of_class)

    def with_lags(self, rows: Dataset) -> Dataset:
        """The rows with a column for every player. Lags that they have been given already stay."""
        given = set() if rows.whole is None else rows.fields.keys() - rows.whole.fields.keys()
        return rows if self.players.lags <= given else with_past(self.model, rows)

    def as_trained(self, rows: Dataset) -> Dataset:
        """Rows of the model's own table, with their lags and with the levels that the fit gave them."""
        first, _ = self.model.schema.match(rows.take(np.arange(1)))
        return self.with_lags(rows.described(*first.fields.values()))

    def explain(self, rows: Dataset, k: int) -> Explanation:
        """For raw rows, and the class with the index `k`."""
        model = self.model
        if self.players.of_input is None:
            model.outputs_for(rows)  # which names any field that the rows lack
            rows = self.with_lags(rows)
        with np.errstate(over="ignore", invalid="ignore"):  # a row's values may be absurd
            base, values, errors = self._solve(rows, k)
        return Explanation(
            fields=self.players.names,
            base=base,
            values=np.ascontiguousarray(values),
            errors=errors,
            scale=self.scale,
            working=self.working,
            background_rows=self.background_rows,
            target=model.target,
            of_class=k if model.training.classes else None,
        )
