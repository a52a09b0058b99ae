from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/bayes-nets",
    title="Bayesian networks",
    summary="Map which fields depend on which, and reason from whatever is known.",
    order=11,
    topic="Predict",
    place=7,
    methods=("bayes_net", "naive_bayes"),
    sample="leavers",
)
