"""Residual plots, and the rows that a regression fits worst."""

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.report import Block, Chart, Series, Table
from analytics.methods.regression.models import LinearFit
from analytics.words import listed

MAX_DOTS = 1_200
MAX_LISTED = 15
MAX_NAMED = 5
FORMATS = {"Percent error": "percent"}


def _rows_to_draw(sizes: Floats) -> Ints:
    """An even sample of the rows, together with those of the largest `sizes`."""
    stride = -(-len(sizes) // MAX_DOTS)
    return np.union1d(np.arange(0, len(sizes), stride), np.argsort(-sizes)[:50])


def residual_plot(cases: Cases, fitted: Floats, residuals: Floats, y_title: str) -> Chart:
    shown = _rows_to_draw(np.abs(residuals))
    labels = [f"Row {row + 1}" for row in cases.ids[shown]]
    dots = Series(kind="points", x=fitted[shown], y=residuals[shown], text=labels)
    series = [dots, Series(x=[fitted.min(), fitted.max()], y=[0, 0], guide=True)]
    note = "An even band suits the model. A curve or a fan does not."
    if len(shown) < len(cases):
        note += f" {len(shown):,} of the rows are drawn, the worst among them."
    title = "Residuals against predicted"
    return Chart(title=title, x_title="Predicted", y_title=y_title, series=series, note=note)


def residual_analysis(
    model: LinearFit, fitted: Floats, leverage: Floats, mse: float
) -> tuple[list[Block], list[str]]:
    """A linear regression's "Residuals" section, and a reading of any outliers."""
    if np.isnan(mse):  # a perfect fit
        return [], []
    cases = model.terms.cases
    residuals, precisions = cases.y - fitted, model.method.precisions(cases)
    # A row that a dummy of its own fits exactly has no residual to judge.
    share = np.where(leverage < 1 - 1e-9, 1 - leverage, np.nan)
    studentised = residuals * np.sqrt(precisions / mse / share)
    cook = studentised**2 * leverage / share / len(model.terms.columns)
    measures = {"Studentised": studentised, "Leverage": leverage, "Cook's distance": cook}
    training = _row_figures("Training", cases, fitted).assign(**measures)
    influential = training.nlargest(MAX_LISTED, "Cook's distance").drop(columns="Part")
    worst, known = _worst_rows(model, training), ~np.isnan(studentised)
    note = "Worth checking for errors or fraud. Held-out rows have no influence on the fit."
    blocks = [
        residual_plot(cases, fitted, residuals, "Residual"),
        *_normality_plots(studentised[known], cases.weights[known]),
        _influence_plot(cases, np.nan_to_num(cook)),
        Table.of("Worst-fitted rows", worst, note=note, formats=FORMATS),
        Table.of("Most influential rows", influential, formats=FORMATS),
    ]
    return blocks, _outlier_reading(worst, cases, mse) if (precisions == 1).all() else []


def _row_figures(part: str, cases: Cases, fitted: Floats) -> pd.DataFrame:
    columns = {"Part": part, "Actual": cases.y, "Predicted": fitted, "Residual": cases.y - fitted}
    frame = pd.DataFrame(columns, pd.Index(cases.ids + 1, name="Row"))
    frame["Percent error"] = frame["Residual"] / np.abs(fitted)
    return frame


def _worst_rows(model: LinearFit, training: pd.DataFrame) -> pd.DataFrame:
    """The largest residuals. Held-out rows count, so that a partition cannot hide a false claim."""
    parts = {"Validation": model.training.validation, "Test": model.test}
    held = [
        _row_figures(part, rows, model.estimate(rows.x)) for part, rows in parts.items() if rows
    ]
    every = pd.concat([training, *held]).loc[lambda rows: ~rows.index.duplicated()]
    return every.iloc[np.argsort(-every["Residual"].abs().to_numpy())[:MAX_LISTED]]


def _outlier_reading(worst: pd.DataFrame, cases: Cases, mse: float) -> list[str]:
    """Name the rows, if they are few, that miss by more than normal errors would allow."""
    limit = max(3, np.ceil(-scipy.special.ndtri(0.025 / cases.weights.sum())))
    far = sorted(worst.index[worst["Residual"].abs() > limit * np.sqrt(mse)])
    if not 0 < len(far) <= MAX_NAMED:
        return []
    rows = f"Rows {listed(map(str, far))} are" if len(far) > 1 else f"Row {far[0]} is"
    return [f"{rows} missed by over {limit:g} standard deviations: see Residuals."]


def _influence_plot(cases: Cases, cook: Floats) -> Chart:
    shown, title = _rows_to_draw(cook), "Influence of each row"
    dots = Series(kind="points", x=cases.ids[shown] + 1, y=cook[shown])
    note = "A row that stands far above the rest pulls the equation towards itself."
    return Chart(title=title, x_title="Row", y_title="Cook's distance", series=[dots], note=note)


def _normality_plots(studentised: Floats, weights: Floats) -> list[Block]:
    if len(studentised) < 3:
        return []
    order = np.argsort(studentised)
    ranked = studentised[order]
    expected = scipy.special.ndtri((np.cumsum(weights[order]) - weights[order] / 2) / weights.sum())
    shown, ends = _rows_to_draw(np.abs(ranked)), [expected[0], expected[-1]]
    bins = int(np.clip(np.sqrt(len(ranked)), 6, 40))
    counts, edges = np.histogram(studentised, bins, weights=weights)
    middles, normal = (
        (edges[1:] + edges[:-1]) / 2,
        np.diff(scipy.special.ndtr(edges)) * weights.sum(),
    )
    dots = Series(kind="points", x=expected[shown], y=ranked[shown])
    bars = Series(kind="bars", x=middles, y=counts)
    return [
        Chart(
            title="Normal Q-Q plot",
            x_title="Expected if normal",
            y_title="Studentised residual",
            series=[dots, Series(x=ends, y=ends, guide=True)],
            note="Normal residuals lie along the line.",
        ),
        Chart(
            title="Histogram of residuals",
            x_title="Studentised residual",
            y_title="Rows",
            series=[bars, Series(x=middles, y=normal, guide=True)],
            note="The dashed line is the normal curve.",
        ),
    ]
