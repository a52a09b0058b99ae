from components.lesson.layout import lesson_page

PAGE = lesson_page(
    path="/evaluation",
    title="Judging a model",
    summary="Find out how good a model really is, and what it is worth to act on.",
    order=18,
    topic="Judge and combine",
    place=1,
    methods=("cart", "logistic", "linear", "mlp", "random_forest", "existing_score"),
    sample="charity",
    # Not `spend`, which gives the answer away, nor the fields with gaps.
    sample_settings={
        "inputs": (
            "gift_count",
            "average_gift",
            "last_gift",
            "months_since_gift",
            "mailings",
            "status",
            "sex",
            "home_owner",
        ),
    },
)
