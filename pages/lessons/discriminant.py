from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/discriminant",
    title="Discriminant analysis",
    summary="Find the directions along which the classes differ most.",
    order=10,
    topic="Predict",
    place=6,
    methods=("discriminant",),
    sample="credit",
)
