"""Many small trees in one model: random forests and gradient boosting."""

METHODS = {
    "random_forest": "forest:RandomForest",
    "gradient_boosting": "boosting:GradientBoosting",
}
