"""The errors of models of a number: their size, their bias and their pattern."""

import numpy as np
import pandas as pd

from analytics.base.report import Chart, Report, Table
from analytics.evaluate import metrics
from analytics.evaluate.aligned import AlignedModels, BoardQuestion
from analytics.evaluate.charts import MAX_DOTS


class Misses(BoardQuestion):
    title = "Errors"
    needs = "numbers"

    def answer(self, aligned: AlignedModels) -> Report:
        shares, stride = np.linspace(0, 1, 101), -(-len(aligned.rows) // MAX_DOTS)
        dots, curves, figures = [], [], {}
        for line in aligned.lines:
            rows = line.predictions
            errors = rows.actual - rows.predicted
            dots.append(line.series(rows.predicted[::stride], errors[::stride], kind="points"))
            sizes = np.quantile(rows.errors, shares, weights=rows.weights, method="inverted_cdf")
            curves.append(line.series(sizes, shares))
            bias = np.average(errors, weights=rows.weights)
            figures[line.name] = {
                "Lowest error": errors.min(),
                "Highest error": errors.max(),
                "Mean error": bias,
                "MAE": metrics.mae(rows),
                "SD of errors": metrics.rmse(rows.but(predicted=rows.predicted + bias)),
                "Correlation": metrics.correlation(rows),
                "Relative error": metrics.relative_error(rows),
            }
        table = pd.DataFrame(figures).T.rename_axis("Model")
        formats = dict.fromkeys(table.columns.drop(["Correlation", "Relative error"]), "error")
        return self.report(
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
            Table.of(f"On the {aligned.rows_name}", table, formats=formats),
        )
