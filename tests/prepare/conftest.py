import pytest

from analytics import Partition
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Source, StepSpec
from analytics.dataset.dataset import as_dataset


@pytest.fixture(scope="session")
def cook():
    """`cook(rows, "impute", fields=[...])` prepares the rows with one step, or with a list of them."""

    def cook(rows, steps, target=None, partition=None, weight=None, **options):
        steps = [{"step": steps, **options}] if isinstance(steps, str) else steps
        recipe = tuple(
            StepSpec(step=spec["step"], options={k: v for k, v in spec.items() if k != "step"})
            for spec in steps
        )
        data = as_dataset(rows)
        data = data.edit(weight, role="weight") if weight else data
        source = Source(recipe=recipe, partition=partition or Partition(mode="all"))
        return prepare(source, data, target)

    return cook
