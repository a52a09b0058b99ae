"""Changing a data set's recipe from any page. Every change can be undone."""

from collections.abc import Sequence

from analytics.compose.run import Source, StepSpec
from analytics.errors import InputError
from analytics.workspace.recipes import RecipeBook, Steps
from components.server import desk


def add_step(data_id: str, step: StepSpec) -> str:
    """Append a step. Gives the address that shows it, for `go_to`."""
    step.build()
    data = RecipeBook(desk(), data_id).change(lambda steps: (*steps, step))
    return f"/prepare?step={len(data.source.recipe)}"


def version(steps: Steps) -> str:
    return Source(recipe=steps).key


def change_seen_recipe(data_id: str, seen: str, steps: Sequence[StepSpec]) -> None:
    """Replace the recipe, unless it is no longer the `seen` version."""

    def replace(saved: Steps) -> Sequence[StepSpec]:
        if version(saved) != seen:
            raise InputError("The recipe was changed in another tab. Reload this page.")
        return steps

    RecipeBook(desk(), data_id).change(replace)
