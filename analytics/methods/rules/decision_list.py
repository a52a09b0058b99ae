"""A decision list: find the segment richest in one class, set its rows aside, and look again."""

from typing import Literal

from analytics.base.cases import Cases
from analytics.base.method import CLASSES, Predictor, Probe
from analytics.base.options import option
from analytics.base.report import Block
from analytics.dataset.dataset import Dataset
from analytics.methods.rules.model import ListModel
from analytics.methods.rules.search import BeamSearch
from analytics.methods.rules.segments import Segment
from analytics.methods.trees.manual_splits import CHOSEN_BY_HAND


class SegmentProfit(Probe):
    """What approaching each segment would earn."""

    title = "Profit by segment"

    value: float = option(
        100, "Value of a hit", "Earned for each row with the target value.", ge=0, le=1e15
    )
    cost: float = option(20, "Cost of a row", "Paid for every row approached.", ge=0, le=1e15)

    def answer(self, model: ListModel, data: Dataset) -> list[Block]:
        return model.profit(self.value, self.cost)


class DecisionList(Predictor):
    """Finds a few segments where one class is unusually common, and leaves the rest as a remainder."""

    key = "decision_list"
    title = "Decision list"
    targets = CLASSES
    probes = (SegmentProfit,)
    example = {"min_rows": 20, "confidence": 70}

    positive: str | None = option(
        None,
        "Target value",
        "The class to look for. Automatic takes the one called yes or true, else the higher of two "
        "numeric codes, else the rarest.",
        widget="category",
    )
    direction: Literal["up", "down"] = option(
        "up",
        "Search direction",
        "Up finds segments where the target value is common; down, where it is rare.",
    )
    max_segments: int = option(5, "Most segments", "Not counting the remainder.", ge=1, le=50)
    max_conditions: int = option(5, "Most conditions", "In one segment.", ge=1, le=10)
    min_rows: float = option(50, "Smallest segment (rows)", "Counted in training rows.", ge=1)
    min_percent: float = option(
        5,
        "Smallest segment (%)",
        "Of the rows that a new condition narrows down. The larger minimum applies.",
        ge=0,
        le=100,
    )
    confidence: float = option(
        95,
        "Confidence level (%)",
        "A condition is added only if the intervals of the probability before and after it do not overlap.",
        ge=50,
        le=99.9999,
    )
    reuse_fields: bool = option(
        True,
        "Reuse fields",
        "Let a later condition narrow a field already in the segment.",
        expert=True,
    )
    allow_missing: bool = option(
        True, "Missing as a condition", "Allow conditions such as “age is missing”.", expert=True
    )
    binning: Literal["equal_count", "equal_width"] = option(
        "equal_count", "Binning", "How numbers are cut into bins before the search.", expert=True
    )
    bins: int = option(10, "Bins", "The most bins for a number.", ge=2, le=64, expert=True)
    rule_width: int = option(
        5, "Rule search width", "How many rules are refined side by side.", ge=1, le=20, expert=True
    )
    list_width: int = option(
        1,
        "List search width",
        "How many lists are lengthened side by side.",
        ge=1,
        le=10,
        expert=True,
    )
    segments: tuple[Segment, ...] | None = option(
        None,
        "Segments made by hand",
        "When given, the list has exactly these segments.",
        widget="hidden",
    )

    def fit(self, cases: Cases) -> ListModel:
        if self.segments is None:
            best = BeamSearch(cases, self).lists((), self.max_segments, self.list_width)
            return ListModel(cases, list(map(Segment.of, best[0])) if best else [], self)
        model = ListModel(cases, self.segments, self)
        model.note(CHOSEN_BY_HAND)
        return model
