from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/discriminant",
    title="Discriminant analysis",
    summary="Find the directions along which the classes differ most.",
    layout=lesson_layout,
    group="lessons",
    order=10,
    lesson=Lesson(methods=("discriminant",), sample="credit"),
)
