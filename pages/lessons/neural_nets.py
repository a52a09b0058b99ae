from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/neural-nets",
    title="Neural networks",
    summary="Train layers of simple units, and stop before they learn the noise.",
    order=4,
    topic="Predict",
    place=9,
    methods=("mlp", "rbf_network"),
    sample="leavers",
)
