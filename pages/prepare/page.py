from functools import partial

from dash import html

from components.lesson.layout import lesson_tabs
from components.lesson.worked_examples import example_buttons, printed_for_recipe
from components.server.context import current_user
from components.shell.page import LessonPage, Query, Tabs
from components.shell.samples import open_sample, sample_offer
from components.widgets import Children
from pages.prepare.explore import audit_tab, explore_tab
from pages.prepare.recipe_editor import recipe_tab


def layout(page: LessonPage, query: Query) -> Children:
    user = current_user()
    data = user.datasets.current or open_sample(user, page.sample)

    def offers() -> list[Children]:
        return [sample_offer(page, data), example_buttons(page, data)]

    tabs: Tabs = {
        "Audit": lambda: [*offers(), html.Div(audit_tab(data))],
        "Recipe": lambda: [*offers(), printed_for_recipe(page, data), recipe_tab(data, query)],
        "Explore": partial(explore_tab, data),
    }
    names_a_step = "step" in query or "add" in query
    return lesson_tabs(page, query, tabs, "Recipe" if names_a_step else "Audit")


PAGE = LessonPage(
    path="/prepare",
    title="Preparing data",
    summary="Find the faults in your data, and mend them with a recipe that every model uses.",
    layout=layout,
    order=1,
    topic="Prepare",
    place=1,
    methods=(),
    sample="leavers",
)
