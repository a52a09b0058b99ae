"""A play on principal components."""

import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Text
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import axis_line, direction, marker, points
from analytics.words import percent


class TurnTheAxis(Play):
    angle: int = slider(120, "Angle", "Of your axis, in degrees.", 0, 180)
    reveal: bool = option(False, "Reveal the first component", "Draw the axis that PCA finds.")

    def show(self) -> list[Block]:
        covariance = [[1.6, 0.85], [0.85, 0.8]]
        cloud = np.random.default_rng(2).multivariate_normal([0, 0], covariance, 120)
        cloud -= cloud.mean(axis=0)

        def share(degrees: float) -> float:
            return float((cloud @ direction(degrees)).var() / cloud.var(axis=0).sum())

        projected = np.outer(cloud @ direction(self.angle), direction(self.angle))
        axis = axis_line(self.angle, 3.2, name="Your axis", colour=1)
        layers = [points(*cloud.T), axis, points(*projected.T, colour=1)]
        text = f"Your axis captures {percent(share(self.angle))} of the variance."
        if self.reveal:
            frame = pd.DataFrame(cloud, columns=["x", "y"])
            model = fit("pca", frame, matrix="covariance", components=1)
            origin, x, y = model.predict(pd.DataFrame({"x": [0, 1, 0], "y": [0, 0, 1]})).iloc[:, 0]
            best = np.degrees(np.arctan2(y - origin, x - origin)) % 180
            layers.append(axis_line(best, 3.2, name="First component", colour=2, dashed=True))
            text += f" The first component lies at {best:.0f}° and captures {percent(share(best))}."
        angles = range(0, 181, 3)
        curve = [Series(x=angles, y=[share(angle) for angle in angles])] if self.reveal else []
        return [
            Text(text=text),
            Chart(title="The cloud, and its shadow on your axis", series=layers, equal_scales=True),
            Chart(
                title="Variance captured",
                x_title="Angle",
                percent="y",
                x_range=(0, 180),
                y_range=(0, 1),
                series=[*curve, marker(self.angle, share(self.angle))],
            ),
        ]
