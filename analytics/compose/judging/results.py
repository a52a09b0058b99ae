"""A model's saved results, and how they change when it is judged on other rows."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.report import Block, Notice, Report
from analytics.compose.assessment import judgement
from analytics.compose.judging.cross_validation import FoldResult, caveats
from analytics.compose.run import Run
from analytics.evaluate.metrics import with_folds
from analytics.evaluate.performance import SEALED, fold_report, performance
from analytics.evaluate.predictions import Predictions

WITHHELD = Notice(
    text="This model was fitted before the test rows were sealed. Its own tables and charts use "
    "those rows, so they are withheld until it has been fitted again without them."
)


class Results(NamedTuple):
    report: Report
    predictions: Predictions | None

    def folds(self) -> list[FoldResult]:
        """As `cross_validated` was given them. None unless it has been."""
        if self.predictions:
            return list(self.predictions.folds())
        scores = {score.name: score.folds for score in self.report.scores if score.folds}
        return [dict(zip(scores, fold, strict=True)) for fold in zip(*scores.values(), strict=True)]

    def cross_validated(
        self, run: Run, folds: Sequence[FoldResult], payoffs: Floats | None
    ) -> Self:
        if not folds or self.folds():
            return self
        if self.predictions:
            predicted = [fold for fold in folds if isinstance(fold, Predictions)]
            report, predictions = self.judged_by(self.predictions.with_folds(predicted), payoffs)
        else:
            figures = [fold for fold in folds if isinstance(fold, dict)]
            scores = [
                with_folds(score, [fold.get(score.name, np.nan) for fold in figures])
                if score.better
                else score
                for score in self.report.scores
            ]
            report = self.report.model_copy(update={"scores": scores}) + fold_report(scores)
            predictions = None
        return self._replace(report=report + Report(notices=caveats(run)), predictions=predictions)

    def judged_by(self, predictions: Predictions, payoffs: Floats | None = None) -> Self:
        """With the same model's predictions for more rows. The method's own output stays."""
        assert self.predictions
        report, was_sealed = self.report, SEALED in self.report.notices
        is_sealed = was_sealed and "test" not in predictions.part_names
        old = judgement(self.predictions, was_sealed, payoffs)
        new = judgement(predictions, is_sealed, payoffs)
        replaced = {score.name for score in new.scores}
        titles = set(map(_title, old.blocks + new.blocks))
        sections = {
            name: [
                block for block in blocks if name not in new.sections or _title(block) not in titles
            ]
            for name, blocks in report.sections.items()
        }
        own = Report(
            scores=[score for score in report.scores if score.name not in replaced],
            # The first is the verdict, which an earlier version may have worded otherwise.
            readings=[reading for reading in report.readings[1:] if reading not in old.readings],
            notices=[
                notice
                for notice in report.notices
                if notice not in old.notices and (is_sealed or notice != SEALED)
            ],
            sections=sections,
            size=report.size,
            unused=report.unused,
        )
        in_order = Report(sections={name: [] for name in report.sections})
        return self._replace(report=in_order + new + own, predictions=predictions)

    def withheld(self) -> Self:
        """All that is known, without a new fit, to owe nothing to the test rows."""
        report, predictions = Report(notices=[WITHHELD, SEALED]), self.predictions
        if predictions:
            predictions = predictions.without("test")
            report += performance(predictions, sealed=True)
        return self._replace(report=report, predictions=predictions)


def _title(block: Block) -> str:
    return block.text if isinstance(block, Notice) else block.title
