from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/logistic",
    title="Logistic regression",
    summary="Predict the probability of each class, and read the odds ratios.",
    layout=lesson_layout,
    group="lessons",
    order=9,
    lesson=Lesson(methods=("logistic",), sample="credit"),
)
