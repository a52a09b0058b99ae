"""Would more data help? The learning curve: the same model, learned from more and more rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy  # its modules load on first use, which spares the web server

from analytics.base.method import Method
from analytics.base.report import Block, Chart, Notice
from analytics.compose.tuning.ranges import can_cross_validate
from analytics.compose.tuning.study import Measured, Study, Variant
from analytics.errors import InputError
from analytics.evaluate.significance import LEVEL
from analytics.stats.folds import fold_error

SHARES = (0.05, 0.125, 0.25, 0.5, 0.75, 1.0)  # of each fold's training rows
HALF, WHOLE = map(SHARES.index, (0.5, 1.0))


def has_learning_curve(method: type[Method]) -> bool:
    learns = method.purpose in ("predict", "survival") and method.takes_inputs
    return learns and can_cross_validate(method)


@dataclass(frozen=True)
class LearningStudy(Study["LearningCurve"]):
    def __post_init__(self) -> None:
        super().__post_init__()
        if not has_learning_curve(method := self.run.method_type):
            raise InputError(
                f"{method.title} has no learning curve. Choose one classifier, regressor or "
                "survival model."
            )

    @cached_property
    def variants(self) -> list[Variant]:
        run = self.run.unsealed.but(options=self.run.build().changed())
        return [Variant(f"{100 * share:g}% of the rows", run, share) for share in SHARES]

    def conclude(self, measured: Measured) -> "LearningCurve":
        return LearningCurve(self, measured)


@dataclass(frozen=True, repr=False)
class LearningCurve:
    """`table` has the scores by the number of rows learned from, and `reading` says what they show."""

    study: LearningStudy
    measured: Measured

    @property
    def metric(self) -> str:
        return self.measured.name

    @property
    def failures(self) -> dict[str, str]:
        return self.measured.failures

    @property
    def table(self) -> pd.DataFrame:
        return self.measured.frame(pd.Index(self._rows, name="Rows")).iloc[self._places]

    @cached_property
    def reading(self) -> str:
        measured, show = self.measured, self.measured.metric.show
        if not {HALF, WHOLE} <= set(self._places):
            return "The model could not be scored on both half and all of the rows, so there is no telling."
        # Each fold is its own control: both models are scored on the same rows.
        gains = measured.sign * (measured.held_out[WHOLE] - measured.held_out[HALF])
        gain, error = gains.mean(), fold_error(gains, overlapping=True)
        margin = error * scipy.special.stdtrit(measured.folds - 1, 1 - LEVEL / 2)
        low, high = gain - margin, gain + margin
        text = (
            f"Doubling the rows, from {self._rows[HALF]:,} to {self._rows[WHOLE]:,}, took the "
            f"cross-validated {measured.noun} from {show(measured.means[HALF])} to "
            f"{show(measured.means[WHOLE])}."
        )
        most = getattr(self.study.run.build(), "most_rows", None)
        if most and most < self._rows[WHOLE]:
            return (
                f"{text} But the method learns from at most {most:,} rows, so this cannot show "
                "whether more would help. Raise “Most rows” among its settings."
            )
        if low > 0:
            return (
                f"More data would probably help. {text} That is more than chance would explain, "
                "though each doubling usually gains less than the last."
            )
        if high < 0:
            return (
                f"More rows like these did not help. {text} That is worse by more than chance would "
                "explain: the added rows may differ from the rest, or the settings may suit fewer."
            )
        if not gains.any():
            return f"There is no sign that more data would help. {text} No fold's score changed."
        text += f" Chance could explain that, but so could a true gain of up to {show(high)}."
        if gain > error:
            return f"More data may help, but these rows cannot settle it. {text}"
        return f"There is no clear sign that more data would help. {text}"

    def blocks(self) -> list[Block]:
        """The reading, the chart, any notices, and last the table."""
        measured, places = self.measured, self._places
        chart = Chart(
            title="Learning curve",
            x_title="Rows learned from",
            y_title=measured.name,
            series=measured.series(self._rows[places].tolist(), places),
            percent="y" if measured.metric.format == "percent" else "",
            note=f"{self.study.how_scored(measured)} The bands reach one standard error each way. "
            "More rows tend to bring the two curves together.",
            wide=True,
        )
        index = pd.Index([f"{rows:,}" for rows in self._rows], name="Rows")
        table = measured.table(f"{measured.name} by rows learned from", index)
        table.rows = [table.rows[place] for place in places]
        return [Notice(text=self.reading), chart, *measured.notices, table]

    def __repr__(self) -> str:
        notices = [notice.text for notice in self.measured.notices]
        return "\n".join([self.table.to_string(), self.reading, *notices])

    @property
    def _places(self) -> list[int]:
        return np.flatnonzero(np.isfinite(self.measured.means)).tolist()

    @property
    def _rows(self) -> np.ndarray:
        return np.nan_to_num(self.measured.rows.mean(axis=1)).round().astype(np.int64)
