from components.lesson.interactive import builder_panel
from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/decision-list",
    title="Decision lists",
    summary="Find the few segments where one class is unusually common, and leave the rest.",
    order=14,
    topic="Predict",
    place=4,
    methods=("decision_list",),
    sample="leavers",
    panels=(builder_panel,),
)
