"""A play on leakage."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics import Partition, fit
from analytics.base.options import option
from analytics.base.report import Block, Chart, Text
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import bars
from analytics.words import percent

ROWS, KEPT = 120, 12
SELECT = {"step": "select_features", "rule": "top", "top": KEPT}


def _noise(rows: int, fields: Sequence[str], seed: int) -> pd.DataFrame:
    values = np.random.default_rng(seed).normal(size=(rows, len(fields)))
    return pd.DataFrame(values, columns=fields).assign(coin=np.tile(["heads", "tails"], rows // 2))


class Leak(Play):
    fields: int = slider(
        300, "Fields of noise", "None has anything to do with the target.", 20, 400, 20
    )
    draw: int = slider(1, "Draw", "Another set of random numbers.", 1, 20)
    early: bool = option(True, "Select before the split", "Let the selection see the test rows.")

    def show(self) -> list[Block]:
        frame = _noise(ROWS, [f"noise {n}" for n in range(self.fields)], self.draw)
        frame["part"] = np.where(np.arange(ROWS) < 0.6 * ROWS, "train", "test")
        split = Partition(mode="field", field="part")
        if self.early:
            on_all_rows = fit("logistic", frame.drop(columns="part"), "coin", recipe=[SELECT])
            model = fit("logistic", frame, "coin", on_all_rows.training.names, partition=split)
        else:
            model = fit("logistic", frame, "coin", partition=split, recipe=[SELECT])
        right = (model.predict(frame)["prediction"] == frame["coin"]).groupby(frame["part"]).mean()
        seen = "all the rows" if self.early else "the training rows only"
        fresh = _noise(2_000, model.training.names, 0)
        truth = (model.predict(fresh)["prediction"] == fresh["coin"]).mean()
        parts = ["Training rows", "Test rows", "2,000 new rows"]
        measured = [right["train"], right["test"], truth]
        layer = bars(parts, measured, text=[*map(percent, measured)], show_text=True)
        return [
            Text(
                text=f"The best {KEPT} of {self.fields} random fields, chosen on {seen}, predict a "
                f"coin toss with {percent(right['test'])} accuracy on the test rows."
            ),
            Chart(title="Accuracy on pure noise", percent="y", y_range=(0, 1), series=[layer]),
        ]
