from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/svm",
    title="Support vectors",
    summary="Draw the boundary with the widest margin, and bend it with a kernel.",
    layout=lesson_layout,
    group="lessons",
    order=5,
    lesson=Lesson(methods=("svm",), sample="tumours"),
)
