"""Wald tests and forest plots of coefficients."""

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Series

Z_95 = 1.959963984540054  # the standard normal's 97.5th percentile
MAX_PLOTTED = 20


def wald_columns(b: Floats, errors: Floats) -> dict[str, Floats]:
    with np.errstate(divide="ignore", invalid="ignore"):  # a perfect fit has no error
        wald = (b / errors) ** 2
    return {"B": b, "Std. error": errors, "Wald": wald, "p": scipy.special.chdtrc(1, wald)}


def interval_plot(
    title: str, frame: pd.DataFrame, x_title: str, neutral: float, note: str = ""
) -> list[Block]:
    """A forest plot. `frame` holds each term's estimate, lower end, upper end and strength."""
    frame = frame[np.isfinite(frame.iloc[:, :3]).all(axis=1)]
    if frame.empty:
        return []
    strongest = np.sort(np.argsort(-frame.iloc[:, 3].to_numpy(), kind="stable")[:MAX_PLOTTED])
    value, low, high, _ = frame.iloc[strongest].to_numpy().T
    names = frame.index[strongest]
    reading = f"With 95% intervals; one that crosses {neutral:g} is not clearly an effect."
    if len(frame) > MAX_PLOTTED:
        reading += f" The {MAX_PLOTTED} clearest of {len(frame)} terms."
    points = Series(kind="points", x=value, y=names, low=low, high=high)
    chart = Chart(
        title=title,
        x_title=x_title,
        series=[points, Series(x=[neutral] * 2, y=[names[0], names[-1]], guide=True)],
        note=f"{reading} {note}".strip(),
        horizontal=True,
        log="x" if neutral else "",
        wide=True,
    )
    return [chart]
