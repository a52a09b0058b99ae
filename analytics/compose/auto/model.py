"""The result of a comparison."""

from analytics.arrays import Floats, Ints
from analytics.base.model import Model
from analytics.base.report import Report
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset


class AutoModel(Model):
    """The winner predicts; the report is the ranking."""

    def __init__(self, winner: Model, run: Run, ranking: Report) -> None:
        super().__init__(winner.training)
        self.winner, self.run, self.ranking = winner, run, ranking
        self.test, self.fallback, self.rule = winner.test, winner.fallback, winner.rule
        # A notice's choices set the winner's options, which the comparison does not have.
        self.notices = [notice.model_copy(update={"choices": []}) for notice in winner.fit_notices]
        self.complete = winner.complete

    @property
    def size(self) -> str:
        return self.winner.size

    @property
    def unused_inputs(self) -> list[str]:
        return self.winner.unused_inputs

    def estimate(self, x: Floats) -> Floats:
        return self.winner.estimate(x)

    def estimate_rows(self, data: Dataset) -> Floats:
        return self.winner.estimate_rows(data)

    def decide(self, probabilities: Floats) -> Ints:
        return self.winner.decide(probabilities)

    def describe(self) -> Report:
        return self.ranking
