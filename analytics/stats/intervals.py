"""How sure one can be of a share."""

from statistics import NormalDist
from typing import Any

import numpy as np


def wilson_interval(hits: Any, cover: Any, confidence: float) -> tuple[Any, Any]:
    """Wilson's confidence interval for a share. `confidence` is in percent."""
    z, rows = NormalDist().inv_cdf(0.5 + confidence / 200), np.maximum(cover, 1e-12)
    spread = z * np.sqrt(np.maximum(hits * (1 - hits / rows), 0) + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (rows + z**2), (hits + z**2 / 2 + spread) / (rows + z**2)
