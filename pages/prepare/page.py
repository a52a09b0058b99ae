from collections.abc import Callable
from functools import partial

from components.lesson.page import lesson_tabs
from components.lesson.presets import preset_strip, printed_for_recipe
from components.server.flask_app import current_user
from components.shell.samples import open_sample, sample_offer
from components.shell.site import Children, Lesson, Page, Query
from pages.prepare.explore import audit_tab, explore_tab
from pages.prepare.recipe_editor import recipe_tab

LESSON = Lesson(methods=(), sample="churn")


def layout(page: Page, query: Query) -> Children:
    mine = current_user()
    data = mine.datasets.current or open_sample(mine, LESSON.sample)
    tabs: dict[str, Callable[[], Children]] = {
        "Recipe": lambda: [
            sample_offer(LESSON, page.path, data),
            preset_strip(page, data),
            printed_for_recipe(page, data),
            recipe_tab(data, query),
        ],
        "Audit": partial(audit_tab, data),
        "Explore": partial(explore_tab, data),
    }
    return lesson_tabs(page, query, tabs)


PAGE = Page(
    path="/prepare",
    title="Preparing data",
    summary="Find the faults in your data, and mend them with a recipe that every model uses.",
    layout=layout,
    group="lessons",
    order=1,
    lesson=LESSON,
)
