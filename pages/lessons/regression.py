from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/regression",
    title="Linear regression",
    summary="Predict a number with an equation, and see what each input adds.",
    order=6,
    topic="Predict",
    place=1,
    methods=("linear", "glm"),
    sample="claims",
)
