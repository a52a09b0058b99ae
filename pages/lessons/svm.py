from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/svm",
    title="Support vectors",
    summary="Draw the boundary with the widest margin, and bend it with a kernel.",
    order=5,
    topic="Predict",
    place=8,
    methods=("svm",),
    sample="tumours",
)
