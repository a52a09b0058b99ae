from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/logistic",
    title="Logistic regression",
    summary="Predict the probability of each class, and read the odds ratios.",
    order=9,
    topic="Predict",
    place=2,
    methods=("logistic",),
    sample="credit",
)
