from components.lesson.interactive import builder_panel
from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/decision-list",
    title="Decision lists",
    summary="Find the few segments where one class is unusually common, and leave the rest.",
    order=14,
    methods=("decision_list",),
    sample="churn",
    sample_settings={"target": "churn", "options": {"positive": "Left"}},
    panels=(builder_panel,),
)
