"""Adding to a data set's recipe from any page."""

from analytics.compose.run import StepSpec
from analytics.workspace.recipes import RecipeBook
from components.server import desk


def add_step(data_id: str, step: StepSpec) -> str:
    """Append a step, which can be undone. Gives the address that shows it, for `go_to`."""
    step.build()
    data = RecipeBook(desk(), data_id).change(lambda steps: (*steps, step))
    return f"/prepare?step={len(data.source.recipe)}"
