"""The shell of a lesson page."""

from components.build import build_tab
from components.site import Children, Page, Query, heading


def lesson_layout(page: Page, query: Query) -> Children:
    return [heading(page), build_tab(page, query)]
