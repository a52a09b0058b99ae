from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/explaining",
    title="Explaining and fairness",
    summary="Ask why one row got its prediction, and how a model treats different groups.",
    order=19,
    topic="Judge and combine",
    place=4,
    methods=("logistic", "linear", "cart", "mlp", "random_forest", "gradient_boosting"),
    sample="applicants",
)
