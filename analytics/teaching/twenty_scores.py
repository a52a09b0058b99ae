"""The course's twenty scored customers, few enough to build a ROC curve on paper."""

import pandas as pd

OUTCOMES = "YNYYNNYYNYNYYNYNYYNN"
SCORES = [
    0.99, 0.65, 0.60, 0.58, 0.21, 0.26, 0.69, 0.35, 0.17, 0.77,
    0.74, 0.89, 0.01, 0.33, 0.53, 0.36, 0.73, 0.19, 0.63, 0.23,
]  # fmt: skip


def twenty_scores() -> pd.DataFrame:
    outcomes = ["yes" if letter == "Y" else "no" for letter in OUTCOMES]
    return pd.DataFrame({"customer": range(100_010, 100_030), "score": SCORES, "outcome": outcomes})
