from components.bench import bench_panel
from components.lesson import lesson_layout
from components.site import Lesson, Page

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
