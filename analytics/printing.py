"""Figures as a report prints them. Homework is marked to the same digits."""

from collections.abc import Sequence
from math import isfinite, isnan
from typing import Any

from analytics.base.report import Format, Score, Table
from analytics.words import percent

MAX_ROWS_SHOWN = 500


def shown(value: Any, format: Format = "number") -> str:
    """A value as a table prints it."""
    if value is None or (isinstance(value, float) and isnan(value)):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    if not isfinite(value):
        return "∞" if value > 0 else "-∞"
    if format == "percent":
        return percent(value)
    if format == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if format == "fine" and 0.001 <= abs(value) < 1:
        return f"{value:.5f}"
    if format == "error" and 0.001 <= abs(value) < 0.1:
        return f"{value:#.3g}"
    if format == "count" or isinstance(value, int):
        return f"{value:,.0f}" if value == round(value) else f"{value:,.1f}"
    if value and not 0.001 <= abs(value) < 1e12:
        return f"{value:.2e}"
    return f"{value:,.3f}" if abs(value) < 1e5 else f"{value:,.0f}"


def brief(score: Score, value: float) -> str:
    """A headline figure, which has fewer decimals once it is large."""
    return f"{value:,.1f}" if is_large(score, value) else shown(value, score.format) or "n/a"


def is_large(score: Score, value: float) -> bool:
    return score.format in ("number", "error") and 100 <= abs(value) < 1e5


def column_formats(table: Table) -> list[Format]:
    rows = table.rows[:MAX_ROWS_SHOWN]
    columns = enumerate(table.columns)
    return [_format(table, name, [row[index] for row in rows]) for index, name in columns]


def _format(table: Table, name: str, values: Sequence[Any]) -> Format:
    if name in table.formats or name == "p":
        return table.formats.get(name, "p")
    whole = all(
        isinstance(value, float | int)
        and (isnan(value) or (abs(value) < 1e12 and value == round(value)))
        for value in values
    )
    return "count" if whole else "number"
