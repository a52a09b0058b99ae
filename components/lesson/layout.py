"""The layout of a lesson's page: Learn, the lesson's own tabs, and Practise."""

from functools import partial

from components.lesson.build_tab.tab import build_tab
from components.lesson.learn_tab.tab import learn_tab
from components.lesson.practise import practise_tab, teaching_for
from components.shell.page import LessonPage, Query, Tabs, heading, link_tabs
from components.widgets import Children


def lesson_layout(lesson: LessonPage, query: Query) -> Children:
    return lesson_tabs(lesson, query, {"Build": partial(build_tab, lesson), **lesson.tabs})


def lesson_tabs(lesson: LessonPage, query: Query, own: Tabs, default: str = "") -> Children:
    """Learn and Practise, round the `own` tabs. The page opens on `default`, or their first."""
    tabs = dict(own)
    if teaching := teaching_for(lesson):
        tabs = {"Learn": partial(learn_tab, lesson, teaching), **own}
        tabs["Practise"] = partial(practise_tab, lesson, teaching)
    links, content = link_tabs(lesson, query, tabs, default or next(iter(own)))
    return [heading(lesson, links), content]


lesson_page = partial(LessonPage, layout=lesson_layout)  # declares a lesson with a Build tab
