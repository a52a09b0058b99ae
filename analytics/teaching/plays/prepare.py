import numpy as np
import pandas as pd

from analytics import Partition, fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Text
from analytics.teaching.playing import Play, slider
from analytics.words import percent

ROWS, KEPT = 120, 12
SELECT = {"step": "select_features", "rule": "top", "top": KEPT}


class Leak(Play):
    fields: int = slider(
        300, "Fields of noise", "None has anything to do with the target.", 20, 400, 20
    )
    draw: int = slider(1, "Draw", "Another set of random numbers.", 1, 20)
    early: bool = option(True, "Select before the split", "Let the selection see the test rows.")

    def show(self) -> list[Block]:
        random = np.random.default_rng(self.draw)
        frame = pd.DataFrame(random.normal(size=(ROWS, self.fields))).add_prefix("noise ")
        frame["coin"] = np.tile(["heads", "tails"], ROWS // 2)
        frame["part"] = np.where(np.arange(ROWS) < 0.6 * ROWS, "train", "test")
        split = Partition(mode="field", field="part")
        if self.early:
            chosen = fit(
                "logistic", frame.drop(columns="part"), "coin", recipe=[SELECT]
            ).training.names
            model = fit("logistic", frame, "coin", chosen, partition=split)
        else:
            model = fit("logistic", frame, "coin", partition=split, recipe=[SELECT])
        right = (model.predict(frame)["prediction"] == frame["coin"]).groupby(frame["part"]).mean()
        seen = "all the rows" if self.early else "the training rows only"
        parts = ["Training rows", "Test rows"]
        return [
            Text(
                text=f"The best {KEPT} of {self.fields} random fields, chosen on {seen}, predict a "
                f"coin toss with {percent(right['test'])} accuracy on the test rows."
            ),
            Chart(
                title="Accuracy on pure noise",
                percent="y",
                y_range=(0, 1),
                series=[
                    Series(kind="bars", name="Measured", x=parts, y=right[["train", "test"]]),
                    Series(name="The truth: 50%", x=parts, y=[0.5, 0.5], guide=True),
                ],
            ),
        ]
