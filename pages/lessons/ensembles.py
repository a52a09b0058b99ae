from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/ensembles",
    title="Ensembles",
    summary="Combine models whose errors differ: by voting, by stacking, or by growing many trees.",
    layout=lesson_layout,
    group="lessons",
    order=13,
    lesson=Lesson(methods=("ensemble", "random_forest", "gradient_boosting"), sample="churn"),
)
