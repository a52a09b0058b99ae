"""Shows HTML made with htpy, which escapes every string that it is given.

Reports are drawn this way, not as a Dash component for each cell: it is many times faster,
and the same HTML serves for the downloaded document.
"""

from typing import Any, ClassVar

import htpy
from dash.development.base_component import Component


class Html(Component):
    """A click on an element with a `data-event` attribute sets `event` to {"value", "at"}."""

    _namespace = "chalkfit"
    _type = "Html"
    _children_props: ClassVar[list[str]] = []  # type: ignore[misc]
    _base_nodes: ClassVar[list[str]] = []  # type: ignore[misc]

    def __init__(self, content: htpy.Node, **properties: Any) -> None:
        self._prop_names = self.available_properties = ["id", "markup", "event"]
        self._valid_wildcard_attributes = self.available_wildcard_properties = []
        super().__init__(markup=str(htpy.fragment[content]), **properties)
