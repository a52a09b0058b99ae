"""Estimates as a script writes them."""

from typing import Any


def rounded(values: Any) -> list[float]:
    return [float(f"{value:.8g}") + 0.0 for value in values]
