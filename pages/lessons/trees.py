from components.lesson.interactive import builder_panel
from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/trees",
    title="Decision trees",
    summary="Split the rows into groups with simple questions, and read off the rules.",
    order=3,
    topic="Predict",
    place=3,
    methods=("cart", "c50", "chaid", "quest"),
    sample="leavers",
    panels=(builder_panel,),
)
