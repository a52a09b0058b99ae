from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/ensembles",
    title="Ensembles: forests and boosting",
    summary="Combine models whose errors differ: by voting, by stacking, or by growing many trees.",
    order=13,
    topic="Judge and combine",
    place=2,
    methods=("ensemble", "random_forest", "gradient_boosting"),
    sample="leavers",
)
