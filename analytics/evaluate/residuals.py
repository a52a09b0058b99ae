"""How models of a number miss: by how much, in which direction, and where."""

import numpy as np
import pandas as pd

from analytics.base.report import Block, Chart, Report, Series, Table
from analytics.evaluate import metrics
from analytics.evaluate.aligned import AlignedModels, Question
from analytics.evaluate.charts import MOST_DOTS


class Misses(Question):
    title = "Errors"
    needs = "numbers"

    def answer(self, bench: AlignedModels) -> Report:
        shares, stride = np.linspace(0, 1, 101), -(-len(bench.lines[0].predictions) // MOST_DOTS)
        dots, curves, figures = [], [], {}
        for name, colour, p in bench.lines:
            errors = p.actual - p.predicted
            x, y = p.predicted[::stride], errors[::stride]
            dots.append(Series(kind="points", name=name, colour=colour, x=x, y=y))
            sizes = np.quantile(p.errors, shares, weights=p.weights, method="inverted_cdf")
            curves.append(Series(name=name, colour=colour, x=sizes, y=shares))
            bias = np.average(errors, weights=p.weights)
            figures[name] = {
                "Lowest error": errors.min(),
                "Highest error": errors.max(),
                "Mean error": bias,
                "MAE": metrics.mae(p),
                "SD of errors": metrics.rmse(p.but(predicted=p.predicted + bias)),
                "Correlation": metrics.correlation(p),
                "Relative error": metrics.relative_error(p),
            }
        blocks: list[Block] = [
            Chart(
                title="Errors against predictions",
                note="A level band round zero leaves no pattern unlearned.",
                x_title="Predicted",
                y_title="Actual less predicted",
                series=dots,
            ),
            Chart(
                title="Rows within a given miss",
                note="Nearer the top left corner is better.",
                x_title="Size of the miss",
                y_title="Rows",
                percent="y",
                series=curves,
            ),
            Table.of(f"On the {bench.rows_name}", pd.DataFrame(figures).T.rename_axis("Model")),
        ]
        return Report(sections={self.title: blocks})
