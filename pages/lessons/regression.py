from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/regression",
    title="Linear regression",
    summary="Predict a number with an equation, and see what each input adds.",
    layout=lesson_layout,
    group="lessons",
    order=6,
    lesson=Lesson(methods=("linear", "glm"), sample="claims"),
)
