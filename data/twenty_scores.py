"""The twenty scored customers of the lesson on judging a model, as a sample."""

from analytics.teaching.twenty_scores import twenty_scores
from data.catalogue import Sample

SAMPLES = (
    Sample(
        "twenty_scores",
        "Twenty scores",
        "Twenty customers, each with a model's score and what really happened.",
        twenty_scores,
        "outcome",
        credit="Figures from Marketing Analytics for Managers (MGT7160), Queen's University Belfast.",
        levels={"customer": "nominal", "score": "continuous"},
        all_rows=True,
        unused=("customer",),
    ),
)
