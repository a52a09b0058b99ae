"""A call list from a model's test rows or from a whole table, to show and to download."""

from collections.abc import Callable, Collection
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.model import Model
from analytics.base.report import Block, Notice
from analytics.compose.decisions.call_list import CallList, RankedRows, new_columns
from analytics.dataset.dataset import Dataset
from analytics.export.columns import PLACES
from analytics.export.scoring import match_for_scoring
from analytics.export.tables import write_table

OWN_ROWS = Notice(
    text="This file includes the rows that the model learned from, whose probabilities flatter it. "
    "For a real list, upload a file of new rows."
)
WEIGHTED = Notice(text="Each row counts once in the list, whatever its weight.")


class ListedFile(NamedTuple):
    """The table to draw the list from, where that is not the test rows."""

    load: Callable[[], Dataset]
    missing: Collection[str]  # what was called missing when the model's own file was read
    is_own: bool


class ScoredRows(NamedTuple):
    rows: Dataset
    ranked: RankedRows
    answers: Floats | None
    notices: list[Notice]

    @classmethod
    def of(cls, model: Model, data: Dataset, question: CallList, file: ListedFile | None) -> Self:
        positive, answers, notices = model.training.positive, None, list[Notice]()
        if file or not model.test:
            rows = file.load() if file and not file.is_own else data
            matched, notices = match_for_scoring(model, data, rows, file.missing if file else ())
            notices += [OWN_ROWS] * (rows is data)
        else:
            rows = matched = data.take(model.test.ids)
            answers = np.asarray(model.test.y == positive, np.float64)
        notices += [WEIGHTED] * bool((model.training.weights != 1).any())
        probabilities = model.outputs_for(matched).estimates[:, positive]
        return cls(rows, question.ranked(probabilities, rows), answers, notices)


def call_list_blocks(
    model: Model, data: Dataset, question: CallList, file: ListedFile | None
) -> list[Block]:
    rows, ranked, answers, notices = ScoredRows.of(model, data, question, file)
    label = model.target.labels[model.training.positive]
    return [*question.describe(ranked, rows, label, answers), *notices]


def call_list_file(
    model: Model, data: Dataset, question: CallList, file: ListedFile | None, suffix: str
) -> bytes:
    """The listed rows with all their fields, best first."""
    rows, ranked, *_ = ScoredRows.of(model, data, question, file)
    listed = rows.take(ranked.order[: ranked.size])
    for name, values in new_columns(ranked, listed.fields).items():
        listed = listed.assign(name, values.round(PLACES))
    return write_table(listed, suffix)
