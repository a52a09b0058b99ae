"""The shell of a lesson page: Learn, the lesson's own tabs, and Practise."""

from collections.abc import Callable, Mapping
from functools import partial

from components.lesson.build.tab import build_tab
from components.lesson.learn import learn_tab
from components.lesson.practise import practise_tab, teaching_for
from components.shell.site import Children, Page, Query, heading
from components.shell.tabs import link_tabs


def lesson_layout(page: Page, query: Query) -> Children:
    more = page.lesson.tabs if page.lesson else {}
    return lesson_tabs(page, query, {"Build": partial(build_tab, page), **more})


def lesson_tabs(page: Page, query: Query, own: Mapping[str, Callable[[], Children]]) -> Children:
    """The page opens on the first of its `own` tabs."""
    tabs = dict(own)
    if teaching := teaching_for(page):
        tabs = {
            "Learn": partial(learn_tab, teaching),
            **own,
            "Practise": partial(practise_tab, page, teaching),
        }
    links, content = link_tabs(page, query, tabs, default=next(iter(own)))
    return [heading(page, links), content]
