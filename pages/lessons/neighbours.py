from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/neighbours",
    title="Nearest neighbours",
    summary="Ask the most similar rows, or multiply the evidence with naive Bayes.",
    order=15,
    topic="Predict",
    place=5,
    methods=("knn", "naive_bayes"),
    sample="iris",
)
