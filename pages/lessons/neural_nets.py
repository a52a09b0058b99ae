from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/neural-nets",
    title="Neural networks",
    summary="Train layers of simple units, and stop before they learn the noise.",
    layout=lesson_layout,
    group="lessons",
    order=4,
    lesson=Lesson(methods=("mlp", "rbf_network"), sample="churn"),
)
