"""The rows that a sealed Run keeps back, for whatever reads its table rather than its model."""

from dataclasses import replace

from analytics.arrays import Mask
from analytics.base.partition import TEST
from analytics.compose.folds import parts_of
from analytics.compose.preparation.leakage import going_into
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset


def sealed_rows(run: Run, data: Dataset) -> Mask:
    return (parts_of(run, data) == TEST) & run.sealed


def without_answers(run: Run, data: Dataset, inputs: tuple[str, ...]) -> Dataset:
    """The table with the sealed rows' target blank, and the fields that the target is made from."""
    sealed, blanked = sealed_rows(run, data), []
    for name in going_into(run.source.recipe, run.target) & data.fields.keys() - set(inputs):
        column = data.column(name)
        column = column.astype("boolean") if column.dtype.kind == "b" else column
        blanked.append((data.field(name), column.mask(sealed)))
    # A lag of the target is an input, and must still find its past in the whole table.
    return replace(data.assign_all(blanked), whole=data)
