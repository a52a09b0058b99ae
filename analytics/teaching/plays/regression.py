"""A play on an outlier's influence in linear regression."""

import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.report import Block, Chart, Series, Text
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import marker, points


class MoveAnOutlier(Play):
    x: float = slider(5, "The outlier's x", "The other rows lie between 1 and 9.", 0, 20, 0.5)
    y: float = slider(16, "The outlier's y", "How high it sits.", -5, 25, 0.5)

    def show(self) -> list[Block]:
        x = np.linspace(1, 9, 20)
        rest = pd.DataFrame({"x": x, "y": 2 + x + np.random.default_rng(0).normal(0, 1, 20)})
        rows = pd.concat([rest, pd.DataFrame({"x": [self.x], "y": [self.y]})], ignore_index=True)
        without, model = (fit("linear", frame, "y", ["x"]) for frame in (rest, rows))
        ends = pd.DataFrame({"x": [0.0, 20.0]})
        slopes = [line.tables["Coefficients"].loc["x", "B"] for line in (without, model)]
        influence = model.tables["Most influential rows"]["Cook's distance"]
        cook = "is too small to list"
        if len(rows) in influence:
            cook = f"is {influence[len(rows)]:.2f}"
        residuals = rows["y"] - model.predict(rows)["prediction"]
        layers = [
            points(rest["x"], rest["y"]),
            Series(name="With it", x=ends["x"], y=model.predict(ends)["prediction"]),
            Series(name="Without", x=ends["x"], y=without.predict(ends)["prediction"], guide=True),
            marker(self.x, self.y),
        ]
        errors = [points(x, residuals[:-1]), marker(self.x, residuals.iloc[-1])]
        return [
            Text(
                text=f"The slope is {slopes[0]:.2f} without the outlier and {slopes[1]:.2f} "
                f"with it. Its Cook's distance {cook}; over 1 is large."
            ),
            Chart(title="The line", x_range=(-0.5, 20.5), y_range=(-6, 26), series=layers),
            Chart(title="Residuals", x_range=(-0.5, 20.5), series=errors),
        ]
