"""Show the code, under a model's report."""

from analytics.storage.records import Entry
from components.shell.code import code_panel
from components.widgets import Children


def controls(entry: Entry) -> Children:
    return code_panel("model", entry.id)
