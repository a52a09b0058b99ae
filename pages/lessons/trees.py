from components.lesson.interactive import bench_panel
from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/trees",
    title="Decision trees",
    summary="Split the rows into groups with simple questions, and read off the rules.",
    layout=lesson_layout,
    group="lessons",
    order=3,
    lesson=Lesson(methods=("cart", "c50", "chaid", "quest"), sample="churn", panels=(bench_panel,)),
)
