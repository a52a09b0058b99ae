"""Simulated districts, whose uses of land are so alike that a regression on them is unstable."""

import numpy as np
import pandas as pd

from data.catalogue import Sample


def land_use(rows: int = 120) -> pd.DataFrame:
    random = np.random.default_rng(2)
    size, heavy, service = random.normal(size=(3, rows))
    heavy, service = 0.55 * size + 0.83 * heavy, 0.55 * size + 0.83 * service

    def acres(typical: float, driver: np.ndarray, noise: float) -> np.ndarray:
        return np.round(typical * np.exp(0.4 * (driver + random.normal(0, noise, rows))))

    frame = pd.DataFrame(
        {
            "factories": acres(420, 0.7 * heavy + 0.2 * service, 0.8),
            "metalworks": acres(150, heavy, 0.2),
            "warehouses": acres(600, heavy, 0.2),
            "shops": acres(380, service, 0.16),
            "restaurants": acres(90, service, 0.16),
        }
    )
    waste = 0.004 * frame.warehouses - 0.002 * frame.shops + 0.075 * frame.restaurants
    return frame.assign(waste=(3 + waste + random.normal(0, 1.1, rows)).round(2))


SAMPLES = (
    Sample(
        "land_use",
        "Land use and waste",
        "120 districts: acres in five related uses, and thousands of tons of waste.",
        land_use,
        "waste",
    ),
)
