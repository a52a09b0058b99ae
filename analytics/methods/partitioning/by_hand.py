"""What splits and segments made by hand share. They name fields, which may no longer be inputs."""

from collections.abc import Sequence

from analytics.base.variable import Variable
from analytics.errors import InputError

CHOSEN_BY_HAND = (
    "This model was built by hand, on all the training rows, so cross-validation flatters it. "
    "So do the test rows, if you watched them while choosing."
)


def obstacle(name: str, by_category: bool | None, inputs: Sequence[Variable]) -> str:
    """Why a choice made on this field's categories, or on its values, cannot be used; "" if it can."""
    variable = next((variable for variable in inputs if variable.name == name), None)
    if variable is None:
        return f"{name} is not an input"
    if by_category in (None, variable.is_category):
        return ""
    return f"{name} {'is now a number' if by_category else 'now has categories'}"


def field_index(name: str, inputs: Sequence[Variable]) -> int:
    names = [variable.name for variable in inputs]
    if name not in names:
        raise InputError(f"{name} was chosen by hand, but is not an input. Make it one.")
    return names.index(name)
