"""What a model knows of the table that it learned from, so that other rows are read alike."""

from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.report import Notice
from analytics.base.step import Lineage, with_ancestors
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.dataset.free_text import is_free_text
from analytics.errors import InputError
from analytics.reading.matching import KnownField, matched, read_like
from analytics.reading.notation import reading_of
from analytics.words import count, listed

NO_ROWS = np.empty(0, np.intp)
FAR = 0.5  # how far past an end of the training range, as a share of its width
MAX_IDLE_CATEGORIES = 1_000  # more than these, in a field that is no input, are names or notes


class Span(NamedTuple):
    """The values of one field in the training rows."""

    variable: Variable
    low: float = np.nan
    high: float = np.nan

    def is_far(self, values: Floats) -> np.ndarray:
        margin = FAR * self.high - FAR * self.low
        return np.asarray((values < self.low - margin) | (values > self.high + margin))


class TrainingFields(NamedTuple):
    known: dict[str, KnownField]
    spans: dict[str, Span]  # of the target, and the fields that the inputs are made from
    reading: dict[str, Any]


class TrainingSchema:
    """It looks at the table only when first used or pickled, since most fits score no other rows."""

    def __init__(
        self,
        table: Callable[[], Dataset] | None = None,
        training_rows: Ints = NO_ROWS,
        inputs: Collection[str] = (),
        target: str = "",
        lineage: Lineage | None = None,
    ) -> None:
        """Without a table, it takes any rows as they are."""
        self._pending, self.target = (table, training_rows, inputs, lineage), target

    @cached_property
    def facts(self) -> TrainingFields:
        table, rows, inputs, lineage = self._pending
        if table is None:
            return TrainingFields({}, {}, {})
        data, known, spans = table(), {}, {}
        used = with_ancestors({*inputs, self.target}, lineage or {})
        for name, field in data.fields.items():
            known[name] = KnownField.of(field, data.column(name))
            if name in used and (span := _span(data, name, rows)):
                spans[name] = span
            elif len(known[name].codes) > MAX_IDLE_CATEGORIES:
                known[name] = known[name]._replace(codes=())
        return TrainingFields(known, spans, reading_of(data.fields.values()))

    @property
    def names(self) -> Collection[str]:
        return self.facts.known

    def __getstate__(self) -> dict[str, Any]:
        return {"facts": self.facts, "target": self.target}

    def only_for(self, names: Collection[str]) -> "TrainingSchema":
        """Without free text, or the values of such fields as people's names, unless in `names`."""
        known, spans, reading = self.facts
        kept = TrainingSchema(target=self.target)

        def is_needed(name: str) -> bool:
            field, _, codes = known[name]
            if name in spans or (field.role == "input" and not field.caveat):
                return True
            return name in names and not is_free_text(pd.Series(codes, dtype=object))

        lean = {
            name: own
            if is_needed(name)
            else KnownField(own.field.but(value_labels={}), own.kind, ())
            for name, own in known.items()
        }
        kept.facts = TrainingFields(lean, spans, reading)
        return kept

    def read(self, path: Path, **reading: Any) -> tuple[Dataset, dict[str, Any]]:
        return read_like(path, self.facts.known, self.facts.reading | reading)

    def match(
        self, rows: Dataset | pd.DataFrame, missing: Collection[str] = ()
    ) -> tuple[Dataset, list[Notice]]:
        known, spans, reading = self.facts
        data = matched(rows, known, reading | {"missing": tuple(missing)} if missing else reading)
        remarks = []
        for name, span in spans.items():
            if name not in data.fields:
                continue
            try:
                values = span.variable.encode(data.column(name))
            except InputError:  # the recipe may mend it; if not, the model names it
                continue
            was_percent, is_percent = (
                field.notation.percent for field in (known[name].field, data.field(name))
            )
            if is_percent and not was_percent and _fits_as_fractions(values, span):
                values = values / 100
                data = data.assign(name, values, data.field(name))
                remarks.append(f"{name} held fractions in training, so 45% is taken as 0.45.")
            elif was_percent and not is_percent and _looks_like_fractions(values, span):
                remarks.append(
                    f"{name} was in per cent in training, but seems to hold fractions here. "
                    "If so, multiply it by 100."
                )
            if name != self.target:
                describe = _unseen if span.variable.is_category else _far_outside
                remarks += describe(data, values, span)
        return data, [Notice(text=text, warning=True) for text in remarks]


def _span(data: Dataset, name: str, rows: Ints) -> Span | None:
    field, column = data.field(name), data.column(name).iloc[rows]
    try:
        variable = Variable.learn(field, column)
        if variable.is_category:
            return Span(variable)
        values = variable.encode(column)
    except InputError:  # text that the recipe turns into numbers
        return None
    values = values[np.isfinite(values)]
    return Span(variable, float(values.min()), float(values.max())) if len(values) else None


def _fits_as_fractions(values: Floats, span: Span) -> bool:
    """Whether more of these percentages lie near the training range once divided by 100."""
    return bool(span.is_far(values / 100).sum() < span.is_far(values).sum())


def _looks_like_fractions(values: Floats, span: Span) -> bool:
    """A value or two under 1% is no sign of that, unless training had none so low."""
    present = values[~np.isnan(values)]
    is_telling = len(present) >= 5 or (present < span.low).all()
    return bool(is_telling and span.high > 1 and (abs(present) <= 1).all() and (present % 1).any())


def _unseen(data: Dataset, values: Floats, span: Span) -> list[str]:
    if not (unknown := np.isnan(values)).any():
        return []
    name = span.variable.name
    if not len(new := data.column(name)[unknown].dropna()):
        return []
    shown = listed((f"“{label}”" for label in data.field(name).labels(new.unique().tolist())), 4)
    return [f"{name} holds {shown} in {count(len(new), 'row')}, which no training row did."]


def _far_outside(data: Dataset, values: Floats, span: Span) -> list[str]:
    if not len(far := values[span.is_far(values) & np.isfinite(values)]):  # infinite is missing
        return []
    text = span.variable.text
    farthest = far[np.argmax(np.maximum(span.low - far, far - span.high))]
    return [
        f"{span.variable.name} is far outside its training range of {text(span.low)} to "
        f"{text(span.high)} in {count(len(far), 'row')}, reaching {text(farthest)}. "
        "The model has seen nothing like that: check for a missing code or another unit."
    ]
