"""A decision list: find the segment richest in one class, set its rows aside, and look again."""

from analytics.base.cases import Cases
from analytics.base.method import CLASSES, Predictor, Probe
from analytics.base.options import option
from analytics.base.report import Block
from analytics.dataset.dataset import Dataset
from analytics.methods.partitioning.by_hand import CHOSEN_BY_HAND
from analytics.methods.rules.model import ListModel
from analytics.methods.rules.search import BeamSearch, ListOptions
from analytics.methods.rules.segments import Segment


class SegmentProfit(Probe):
    """What approaching each segment would earn."""

    title = "Profit by segment"

    value: float = option(
        100, "Value of a hit", "Earned for each row with the target value.", ge=0, le=1e15
    )
    cost: float = option(20, "Cost of a row", "Paid for every row approached.", ge=0, le=1e15)

    def answer(self, model: ListModel, data: Dataset) -> list[Block]:
        return model.profit(self.value, self.cost)


class DecisionList(ListOptions, Predictor):
    """Finds a few segments where one class is unusually common, and leaves the rest as a remainder."""

    key = "decision_list"
    title = "Decision list"
    targets = CLASSES
    probes = (SegmentProfit,)
    example = {"min_rows": 20, "confidence": 70}

    segments: tuple[Segment, ...] | None = option(
        None,
        "Segments made by hand",
        "When given, the list has exactly these segments.",
        widget="hidden",
    )

    def fit(self, cases: Cases) -> ListModel:
        if self.segments is None:
            best = BeamSearch(cases, self).lists((), self.max_segments, self.list_width)
            return ListModel(cases, list(map(Segment.of, best[0])) if best else [], self.confidence)
        model = ListModel(cases, self.segments, self.confidence)
        model.note(CHOSEN_BY_HAND)
        return model
