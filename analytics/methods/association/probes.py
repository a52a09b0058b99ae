"""Questions for a set of rules: what to offer with a basket, and how any one rule does."""

import numpy as np

from analytics.base.method import Probe
from analytics.base.options import option
from analytics.base.report import Block, Table, Text
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.association.measures import RuleCounts
from analytics.methods.association.model import NO_RULE, BasketModel, counted
from analytics.methods.association.report import FORMATS
from analytics.words import listed


class RecommendItems(Probe):
    """Type a basket, and see what the rules would offer with it."""

    title = "Recommend for a basket"
    tab = "Recommend"

    items: str | None = option(None, "Basket", "Its items, with commas between.", blank="no items")
    most: int = option(5, "Recommendations", "How many items to offer.", ge=1, le=50)

    def answer(self, model: BasketModel, data: Dataset) -> list[Block]:
        offers = model.recommend(self.items or "", self.most)
        if offers.empty:
            return [Text(text="This basket holds all that could be offered.")]
        if offers["Because"].iloc[0] != NO_RULE:
            text = f"Offer {offers['Item'].iloc[0]}, because of {offers['Because'].iloc[0]}."
        elif self.items:
            text = "No rule applies to this basket, so these are the commonest items."
        else:
            text = f"Type some items, such as {listed(offers['Item'][:2], joiner='or')}."
        table = Table.of("Recommendations", offers.set_index("Item"), formats=FORMATS)
        return [Text(text=text), table]


class CheckRule(Probe):
    """Type any rule, whether or not it passed, and see it counted."""

    title = "Check a rule"

    antecedent: str | None = option(None, "If", "Items, with commas between.", blank="some items")
    consequent: str | None = option(None, "Then", "One item.", blank="an item")

    def answer(self, model: BasketModel, data: Dataset) -> list[Block]:
        if not self.antecedent or not self.consequent:
            return [Text(text="Type the items of both sides.")]
        given, then = model.items_named(self.antecedent), model.items_named(self.consequent)
        if not given or len(then) != 1 or then[0] in given:
            raise InputError("“If” takes one or more items, and “Then” takes one other item.")
        rule = np.array([given], np.int32), np.array(then, np.int32)
        names = ", ".join(model.baskets.names[item] for item in given), model.baskets.names[then[0]]
        parts = {"Training": model.baskets, "Held-out": model.held_out}
        counts = {part: counted(baskets, *rule) for part, baskets in parts.items() if baskets}
        return worked_rule(*names, counts)


def worked_rule(antecedent: str, consequent: str, parts: dict[str, RuleCounts]) -> list[Block]:
    """One rule's 2 by 2 table and its measures, in each set of baskets."""
    blocks: list[Block] = []
    for part, counts in parts.items():
        both, a, c, n = (float(np.ravel(value)[0]) for value in counts)
        rows = [
            [f"With {antecedent}", both, a - both, a],
            ["Without", c - both, n - a - c + both, n - a],
            ["All", c, n - c, n],
        ]
        columns = ["", f"With {consequent}", "Without", "All"]
        blocks.append(Table(title=f"{part} baskets", columns=columns, rows=rows, headers=1))
    names = ("Support", "Confidence", "Lift", "Leverage", "Conviction", "p")
    measures = [
        [part, *(getattr(counts, name.lower())[0] for name in names)]
        for part, counts in parts.items()
    ]
    note = "This p makes no allowance for other rules that were tried."
    table = Table(
        title="Measures", columns=["", *names], rows=measures, headers=1, formats=FORMATS, note=note
    )
    return [*blocks, table]
