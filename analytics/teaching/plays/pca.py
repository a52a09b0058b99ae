import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Text
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import axis_line, direction, marker
from analytics.words import percent


class TurnTheAxis(Play):
    angle: int = slider(120, "Angle", "Of your axis, in degrees.", 0, 180)
    reveal: bool = option(False, "Reveal the first component", "Draw the axis that PCA finds.")

    def show(self) -> list[Block]:
        cloud = np.random.default_rng(2).multivariate_normal(
            [0, 0], [[1.6, 0.85], [0.85, 0.8]], 120
        )
        cloud -= cloud.mean(axis=0)

        def share(degrees: float) -> float:
            return float((cloud @ direction(degrees)).var() / cloud.var(axis=0).sum())

        shadows = np.outer(cloud @ direction(self.angle), direction(self.angle))
        layers = [
            Series(kind="points", x=cloud[:, 0], y=cloud[:, 1]),
            axis_line("Your axis", direction(self.angle), 3.2, 1),
            Series(kind="points", x=shadows[:, 0], y=shadows[:, 1], colour=1),
        ]
        text = f"Your axis captures {percent(share(self.angle))} of the variance."
        if self.reveal:
            model = fit(
                "pca", pd.DataFrame(cloud, columns=["x", "y"]), matrix="covariance", components=1
            )
            slope = np.diff(
                model.predict(pd.DataFrame({"x": [0, 1, 0, 0], "y": [0, 0, 0, 1]})).iloc[:, 0]
            )[::2]
            best = np.degrees(np.arctan2(slope[1], slope[0])) % 180
            layers.append(axis_line("First component", direction(best), 3.2, 2, dashed=True))
            text += f" The first component lies at {best:.0f}° and captures {percent(share(best))}."
        angles = range(0, 181, 3)
        curve = [Series(x=angles, y=[share(it) for it in angles])] if self.reveal else []
        return [
            Text(text=text),
            Chart(title="The cloud, and its shadow on your axis", series=layers, equal_scales=True),
            Chart(
                title="Variance captured",
                x_title="Angle",
                percent="y",
                x_range=(0, 180),
                y_range=(0, 1),
                series=[*curve, marker(self.angle, share(self.angle), "")],
            ),
        ]
