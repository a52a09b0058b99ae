"""Many predictions explained at once: for each field, a dot for each row's Shapley value."""

from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Notice, Table, Text, View
from analytics.base.variable import numbers_of
from analytics.compose.explanation.explainer import Explainer
from analytics.compose.explanation.explanation import NO_CAUSE
from analytics.compose.explanation.values import is_number, shown_value
from analytics.compose.inspection.rows import AnyModelProbe, InspectedRows
from analytics.dataset.dataset import Dataset
from analytics.words import count, listed

EXACT_ROWS, SAMPLED_ROWS = 300, 100
MAX_FIELDS = 12
MAX_COLOURS = 6  # categories of one field; the rarer ones are grey


class ExplainMany(AnyModelProbe):
    """Explains many rows, to show which fields move the predictions, how far, and which way."""

    title = "Explain many predictions"
    tab = "Explain many"

    rows: int | None = option(
        None,
        "Rows",
        f"The most to explain. Automatic takes {EXACT_ROWS}, or {SAMPLED_ROWS} where the values "
        "have to be sampled.",
        ge=1,
        le=1_000,
    )
    of_class: str | None = option(
        None, "Class", "Whose probability to explain.", widget="category", blank="positive"
    )

    def answer(self, model: Model, data: Dataset) -> list[Block]:
        explainer = Explainer(model)
        size = self.rows or (SAMPLED_ROWS if explainer.working == "sampled" else EXACT_ROWS)
        inspected = InspectedRows.of(explainer.model, data, size)
        rows = explainer.as_trained(inspected.raw)
        explanation = explainer.explain(rows, explainer.class_index(self.of_class))
        values = explanation.counted * (100 if explanation.scale == "probability" else 1)
        means = np.average(np.abs(values), axis=0, weights=inspected.cases.weights)
        order = np.argsort(-means, kind="stable")
        which = count(len(rows), f"{inspected.part} row")
        if not (moving := [player for player in order if means[player]]):
            return [Notice(text=f"No field moves the prediction for any of these {which}.")]
        names = np.array(explanation.fields, object)
        swarms = [_swarm(rows, names[player], values[:, player]) for player in moving[:MAX_FIELDS]]
        reading = (
            f"Over {which}, the {explanation.subject} is moved most by {listed(names[moving[:3]])}. "
            f"{NO_CAUSE}"
        )
        note = (
            f"Each dot is a row. To the right of the line, its value raises the {explanation.subject}; "
            f"to the left, it lowers it. {explanation.method_note}"
        )
        if len(moving) > MAX_FIELDS:
            note += f" The table also has {count(len(moving) - MAX_FIELDS, 'smaller field')}."
        table = pd.DataFrame(
            {"Mean size": means, "Lowest": values.min(axis=0), "Highest": values.max(axis=0)},
            pd.Index(names, name="Field"),
        )
        data_shown = {"unit": explanation.unit, "swarms": swarms}
        return [
            Text(text=reading),
            View(kind="beeswarm", title="Beeswarm", note=note, data=data_shown),
            Table.of("Shapley values by field", table.iloc[order], note=f"{explanation.unit}."),
        ]


def _swarm(rows: Dataset, name: str, values: Floats) -> dict[str, Any]:
    """A number is shaded by its rank, so that an outlier cannot wash the others out."""
    field, column = rows.field(name), rows.column(name)
    texts = pd.Series([shown_value(field, value) for value in column.tolist()])
    swarm = {"name": name, "values": values, "texts": texts, "rows": rows.frame.index + 1}
    is_known = column.notna().to_numpy()
    if is_number(field, column) and is_known.any():
        numbers = pd.Series(numbers_of(column, name))
        ranks = numbers.rank() - numbers.rank().min()
        shades = (ranks / (ranks.max() or 1)).astype(object).where(is_known, None)
        ends = [texts[numbers.idxmin()], texts[numbers.idxmax()]]
        return swarm | {"shades": shades, "ends": ends, "grey": "missing" * (not is_known.all())}
    common = [] if field.level == "text" else texts[is_known].value_counts().index[:MAX_COLOURS]
    # In the order in which they lie, so that the key reads as the dots do.
    keys = sorted(common, key=lambda text: values[(texts == text).to_numpy()].mean())
    colours = [keys.index(text) if text in keys else None for text in texts.where(is_known)]
    greys = {"others": (is_known & ~texts.isin(keys)).any(), "missing": not is_known.all()}
    grey = " or ".join(kind for kind, is_there in greys.items() if is_there)
    return swarm | {"colours": colours, "keys": keys, "grey": grey if keys else ""}
