from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/bayes-nets",
    title="Bayesian networks",
    summary="Map which fields depend on which, and reason from whatever is known.",
    layout=lesson_layout,
    group="lessons",
    order=11,
    lesson=Lesson(methods=("bayes_net", "naive_bayes"), sample="churn"),
)
