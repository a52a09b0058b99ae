"""Plays on gradient boosting of a curve: each small tree is fitted to what is still wrong."""

from typing import Any, SupportsFloat

import numpy as np

from analytics.arrays import Floats
from analytics.teaching.stage.clouds import EDGE, Fields, FieldScale, trained
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import error_curves
from analytics.teaching.stage.marks import Dots, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import slider
from analytics.teaching.stage.point_plays import CurvePlay, Noise, SampleNumber, Size
from analytics.teaching.stage.shapes import CURVES
from analytics.teaching.textbook.judge.boosting import gradient_boosting
from analytics.words import count, number

ALONG = np.linspace(-EDGE, EDGE, 200)
FEW_TREES, MANY_TREES = 20, 120
# With these, the method of the Build tab is the textbook's.
PLAIN = {"stop_early": False, "row_share": 1, "min_leaf": 1, "penalty": 0}


class BoostingPlay(CurvePlay):
    shapes = {"Wave": CURVES["Wave"], **CURVES}
    simulated = Fields(FieldScale("Hour", 12, 3.7), FieldScale("Temperature", 15, 3.1))
    size: Size = 40

    def boost(self, trees: int, rate: float, depth: int) -> list[Floats]:
        """The predictions before any tree and after each: along the axis, and for both clouds."""
        options = {"trees": trees, "rate": rate, "max_depth": depth, **PLAIN}
        model: Any = trained("gradient_boosting", self.cloud.xy[:, :1], self.cloud.y, **options)
        x = np.concatenate([ALONG, self.cloud.x, self.new.x])[:, None]
        stages = np.array([model.decode(scores.T) for scores in model.stages(x, model.rounds)])
        return np.split(stages, [len(ALONG), len(ALONG) + len(self.cloud)], axis=1)

    def miss_text(self, miss: SupportsFloat) -> str:
        return number(float(miss) * self.fields.up.unit, 3)


def _typical(misses: Floats) -> Floats:
    """The root mean square error."""
    return np.asarray(np.sqrt((misses**2).mean(axis=-1)))


class ChaseTheResiduals(BoostingPlay):
    noise: Noise = 0.2

    def show(self) -> Film:
        (curves, fitted, _), x, y = self.boost(FEW_TREES + 1, 1, 1), self.cloud.x, self.cloud.y
        across, up, *_ = self.fields

        def frame(trees: int) -> Picture:
            residuals = y - fitted[trees]
            model = [
                Segments(x, y, x, fitted[trees], colour="muted", width=1, glide=True),
                Polyline(ALONG, curves[trees], colour=6, width=3, glide=True),
                self.dots(),
            ]
            left_over = [
                Segments(x, residuals, x, 0 * x, colour="muted", width=1, glide=True),
                Dots(x, residuals, colour="muted", glide=True),
                Polyline(ALONG, curves[trees + 1] - curves[trees], colour=1, width=3),
            ]
            axes = across.axis, Axis(-EDGE, EDGE, "Residual", unit=up.unit)
            panels = [
                self.plane("The model so far", *model, square=False),
                Panel("What is left", *axes, left_over, legend={"The next tree": 1}),
            ]
            figures = {
                "Trees": str(trees),
                "Typical miss (RMSE)": self.miss_text(_typical(residuals)),
            }
            caption = f"The model is the mean plus {count(trees, 'tree')}."
            code = lines_of(gradient_boosting, "residuals =", "yield")
            if not trees:
                caption = "The model starts as the mean of all the rows."
                code = lines_of(gradient_boosting, "predicted = np.full")
            caption += " The orange tree is fitted to its residuals, and will be added next."
            return Picture(panels, caption, figures, layout="AB", code=code)

        return Film(FEW_TREES + 1, frame, 1)


class BoostTooLong(BoostingPlay):
    rate: float = slider(
        0.3, "Learning rate", "The share of each tree's correction that is added.", 0.02, 1, 0.02
    )
    noise: Noise = 0.5
    sample: SampleNumber = 2

    def show(self) -> Film:
        curves, fitted, predicted = self.boost(MANY_TREES, self.rate, 2)
        training, new = _typical(self.cloud.y - fitted), _typical(self.new.y - predicted)
        most = max(new.max(), training.max())
        down = Axis(-0.03 * most, 1.1 * most, unit=self.fields.up.unit)
        across = Axis(-4, MANY_TREES + 4, "Trees", whole=True)

        def frame(trees: int) -> Picture:
            tried = np.arange(trees + 1)
            curve = Polyline(ALONG, curves[trees], colour=6, width=3)
            panels = [
                self.plane("The model so far", curve, self.dots()),
                error_curves(
                    "Typical miss (RMSE)", across, down, tried, (training[tried], new[tried])
                ),
            ]
            figures = {
                "Trees": str(trees),
                "Miss on training rows": self.miss_text(training[trees]),
                "Miss on new rows": self.miss_text(new[trees]),
            }
            best = int(new[: trees + 1].argmin())
            caption = (
                f"So far, the smallest miss on new rows is {self.miss_text(new[best])}, "
                f"with {count(best, 'tree')}."
            )
            code = lines_of(gradient_boosting, "predicted = predicted + rate")
            return Picture(panels, caption, figures, code=code)

        return Film(MANY_TREES + 1, frame, 20)
