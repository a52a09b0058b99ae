"""Series to forecast: simulated subscriptions, and a real record of carbon dioxide."""

from functools import partial

import numpy as np
import pandas as pd

from data.catalogue import Sample

MONTHS, LATER_MONTHS = 72, 78
PRICE_CUT, OUTAGE = 44, 29  # SEP 2022 and JUN 2021


def subscribers(months: int = MONTHS) -> pd.DataFrame:
    """Each market teaches one pattern; the later file continues the same history."""
    random = np.random.default_rng(12)
    t = np.arange(LATER_MONTHS)

    def noise(spread: float) -> np.ndarray:
        return random.normal(0, spread, LATER_MONTHS)

    summer = -np.cos(2 * np.pi * (t - 0.5) / 12)
    term = np.array([3, 4, 3, 2, -1, -7, -12, -11, 4, 7, 6, 2])[t % 12]
    advertising = random.gamma(6, 5, LATER_MONTHS).round()
    markets = {
        "city": 8_000 + np.cumsum(120 + np.cumsum(noise(12)) + noise(25)),  # a drifting trend
        "coast": (3_000 + 40 * t) * (1 + 0.22 * summer) * (1 + noise(0.02)),  # a growing season
        "campus": 4_000 + np.cumsum(14 + noise(25)) + 70 * term + noise(45),  # a steady season
        "valley": 2_500 + np.cumsum(noise(25)) + noise(45),  # a wandering level
        "harbour": 5_000 + 18 * t + 700 * (t >= PRICE_CUT) - 900 * (t == OUTAGE) + noise(50),
        "online": 1_500 + np.cumsum(25 + noise(20)) + 9 * np.append(30, advertising[:-1]),
    }
    frame = pd.DataFrame(markets).round()
    dates = pd.date_range("2019-01", periods=LATER_MONTHS, freq="MS")
    frame = frame.assign(total=frame.sum(axis=1), advertising=advertising)
    frame.insert(0, "month", dates.strftime("%b %Y").str.upper())
    return frame.head(months)


def carbon_dioxide() -> pd.DataFrame:
    from statsmodels.datasets import co2

    monthly: pd.DataFrame = co2.load().data.resample("MS").mean().round(2)
    return monthly.rename_axis("month").reset_index()


SAMPLES = (
    Sample(
        "subscribers",
        "Subscribers",
        "Six years of monthly subscribers in six markets.",
        subscribers,
        "coast",
    ),
    Sample(
        "subscribers_later",
        "Subscribers, later",
        "The same markets, with six more months.",
        partial(subscribers, LATER_MONTHS),
        "coast",
    ),
    Sample(
        "co2",
        "Carbon dioxide",
        "Monthly carbon dioxide at Mauna Loa, 1958 to 2001, with a few gaps.",
        carbon_dioxide,
        "co2",
        "Keeling and Whorf (2004), Scripps Institution of Oceanography; from statsmodels.",
    ),
)
