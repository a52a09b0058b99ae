from components.lesson.interactive import bench_panel
from components.lesson.page import lesson_layout
from components.shell.site import Lesson, Page

PAGE = Page(
    path="/decision-list",
    title="Decision lists",
    summary="Find the few segments where one class is unusually common, and leave the rest.",
    layout=lesson_layout,
    group="lessons",
    order=14,
    lesson=Lesson(
        methods=("decision_list",),
        sample="churn",
        preset={"target": "churn", "options": {"positive": "Left"}},
        panels=(bench_panel,),
    ),
)
