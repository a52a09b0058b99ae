"""Tabs that are links, so that only the open one is drawn and the back button works."""

from collections.abc import Callable, Mapping
from urllib.parse import urlencode

from dash import dcc, html

from components.shell.site import Children, Page, Query


def link_tabs(
    page: Page, query: Query, tabs: Mapping[str, Callable[[], Children]], default: str | None = None
) -> tuple[Children, Children]:
    """The row of tabs, and the content of the open one."""
    titles = {title.lower().replace(" ", "-"): title for title in tabs}
    chosen = titles.get(query.get("tab", ""), default or next(iter(tabs)))
    links = [
        dcc.Link(
            title,
            href=f"{page.path}?{urlencode({**query, 'tab': key})}",
            className="active" if title == chosen else "",
        )
        for key, title in titles.items()
    ]
    return html.Div(links, className="tab-list"), html.Div(tabs[chosen](), key=chosen)
