"""A small summary of a Dataset: all that a page needs to offer choices, without the rows."""

import re
from collections.abc import Collection, Mapping
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import (
    LONGEST_LABEL,
    Field,
    TargetKind,
    abridged,
    code_text,
    enters_as_number,
)
from analytics.dataset.inference import IDENTIFIER, cases_per_row
from analytics.words import span

PREVIEW_ROWS = 100
MAX_CLASSES = 100
# In characters, for all the fields together. Only a very wide table of long values reaches these.
PREVIEW_LENGTH, CATEGORIES_LENGTH = 4_000_000, 12_000_000
SHORTEST_CELL = 40  # that a preview is cut down to
TARGET_NAME = re.compile(
    r"target|churn|risk|outcome|^class|^label$|^y$|^response$|^default$|surviv|fraud", re.I
)


class Summary(BaseModel):
    field: Field
    numeric: bool
    distinct: int
    missing: int
    categories: dict[str, str]  # code as text -> label; empty if they are too many or too long
    low: float | None = None
    mean: float | None = None
    high: float | None = None
    cases_per_row: float = 1.0  # if this field is made the weight

    @property
    def is_number(self) -> bool:
        return enters_as_number(self.field.level, self.numeric, self.distinct)

    @property
    def target_kind(self) -> TargetKind | None:
        if self.distinct < 2 or self.field.level in ("date", "text"):
            return None
        if self.is_number:
            return "number"
        if self.distinct > MAX_CLASSES:
            return None
        return "flag" if self.distinct == 2 else "classes"

    @property
    def values(self) -> str:
        if self.is_number and self.low is not None and self.high is not None:
            return span(self.low, self.high)
        labels = list(self.categories.values())[:12]
        more = f" and {self.distinct - len(labels)} more" * (self.distinct > len(labels))
        return ", ".join(labels) + more if labels else f"{self.distinct:,} values"


class Profile(BaseModel):
    rows: int
    summaries: dict[str, Summary]
    preview: list[list[str | None]]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: Dataset) -> Self:
        head = data.frame.head(PREVIEW_ROWS)
        shown = [_preview(head[name], field) for name, field in data.fields.items()]
        whole = cls(
            rows=len(data),
            summaries={name: _summary(data.frame[name], data.fields[name]) for name in data.fields},
            preview=[list(row) for row in zip(*shown, strict=True)],
            notes=data.notes,
        )
        return whole.bounded()

    def bounded(self) -> Self:
        """With long cells abridged. Codes must be exact, so long ones are not listed at all."""
        share = PREVIEW_LENGTH // (PREVIEW_ROWS * len(self.summaries) or 1)
        longest = min(max(share, SHORTEST_CELL), LONGEST_LABEL)
        preview = [[cell and abridged(cell, longest) for cell in row] for row in self.preview]
        summaries, room = dict(self.summaries), CATEGORIES_LENGTH
        lengths = {
            name: [len(text) for pair in summary.categories.items() for text in pair]
            for name, summary in summaries.items()
        }
        for name, own in sorted(lengths.items(), key=lambda item: sum(item[1])):
            if max(own, default=0) <= LONGEST_LABEL and sum(own) <= room:
                room -= sum(own)
            else:
                summaries[name] = summaries[name].model_copy(update={"categories": {}})
        return self.model_copy(update={"summaries": summaries, "preview": preview})

    @property
    def fields(self) -> dict[str, Field]:
        return {name: summary.field for name, summary in self.summaries.items()}

    @property
    def target(self) -> str | None:
        return next((name for name, field in self.fields.items() if field.role == "target"), None)

    def with_fields(self, fields: Mapping[str, Field]) -> Self:
        summaries = {
            name: summary.model_copy(update={"field": fields.get(name, summary.field)})
            for name, summary in self.summaries.items()
        }
        return self.model_copy(update={"summaries": summaries})

    def targets(self, kinds: Collection[TargetKind]) -> list[str]:
        return [
            name
            for name, summary in self.summaries.items()
            if summary.target_kind in kinds and summary.field.role not in ("weight", "partition")
        ]

    def propose_target(
        self, kinds: Collection[TargetKind] = ("flag", "classes", "number")
    ) -> str | None:
        """The chosen target if it suits, else a field named like one, else the last one."""
        suitable = self.targets(kinds)
        if self.target in suitable:
            return self.target
        fields = self.fields
        plausible = [name for name in suitable if fields[name].caveat != IDENTIFIER]
        usable = [name for name in plausible if not fields[name].caveat] or plausible
        likely = [name for name in usable if TARGET_NAME.search(name)]
        return next(reversed(likely or usable), None)


def _summary(column: pd.Series, field: Field) -> Summary:
    present = column.dropna()
    found = present.drop_duplicates()
    codes = found.sort_values().tolist() if len(found) <= MAX_CLASSES else []
    summary = Summary(
        field=field,
        numeric=column.dtype.kind in "biuf",
        distinct=len(found),
        missing=len(column) - len(present),
        categories=dict(zip(map(code_text, codes), field.labels(codes), strict=True)),
    )
    if summary.numeric:
        values = present.to_numpy(np.float64)
        finite = values[np.isfinite(values)]
        if len(finite):
            summary.low, summary.high = float(finite.min()), float(finite.max())
            summary.mean = float((finite / len(finite)).sum())
            summary.cases_per_row = cases_per_row(finite)
    return summary


def _preview(column: pd.Series, field: Field) -> list[str | None]:
    def text(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.12g}"
        return str(value).removesuffix(" 00:00:00") if field.level == "date" else str(value)

    labels = {} if field.level == "continuous" else field.value_labels
    return [None if pd.isna(value) else labels.get(value, text(value)) for value in column.tolist()]
