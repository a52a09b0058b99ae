"""Quinlan's fourteen days of weather, small enough to work every split on paper."""

import pandas as pd

from data.catalogue import Sample

DAYS = [
    ("sunny", 85, 85, "no", "no"),
    ("sunny", 80, 90, "yes", "no"),
    ("overcast", 83, 78, "no", "yes"),
    ("rain", 70, 96, "no", "yes"),
    ("rain", 68, 80, "no", "yes"),
    ("rain", 65, 70, "yes", "no"),
    ("overcast", 64, 65, "yes", "yes"),
    ("sunny", 72, 95, "no", "no"),
    ("sunny", 69, 70, "no", "yes"),
    ("rain", 75, 80, "no", "yes"),
    ("sunny", 75, 70, "yes", "yes"),
    ("overcast", 72, 90, "yes", "yes"),
    ("overcast", 81, 75, "no", "yes"),
    ("rain", 71, 80, "yes", "no"),
]


def golf() -> pd.DataFrame:
    return pd.DataFrame(DAYS, columns=["outlook", "temperature", "humidity", "windy", "play"])


SAMPLES = (
    Sample(
        "golf",
        "Golf",
        "Fourteen days of weather, and whether golf was played.",
        golf,
        "play",
        credit="Invented by J. R. Quinlan for C4.5: Programs for Machine Learning (1993).",
        all_rows=True,
    ),
)
