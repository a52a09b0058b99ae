"""Association rules: find the item sets that many baskets hold, and make rules of them."""

import numpy as np

from analytics.arrays import Ints
from analytics.base.cases import NO_TARGET, Cases
from analytics.base.method import TableMethod
from analytics.base.options import option
from analytics.base.partition import GROUPS_ROWS
from analytics.base.report import Report
from analytics.base.step import Recipe
from analytics.base.weights import check_scale, weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.dataset.inference import THIN
from analytics.errors import InputError
from analytics.methods.association import report
from analytics.methods.association.itemsets import frequent_itemsets
from analytics.methods.association.model import BasketModel
from analytics.methods.association.probes import CheckRule, RecommendItems
from analytics.methods.association.recognition import LayoutFinder, LayoutOptions
from analytics.methods.association.rules import Ranking, best_rules
from analytics.words import count, listed, number

MAX_SETS = 1_000_000  # item sets held at once, unless `max_rules` calls for more
SETS_PER_RULE = 2


class DescribedBaskets(BasketModel):
    def describe(self) -> Report:
        return report.describe(self)


class AssociationMining(LayoutOptions, TableMethod):
    """Finds rules such as “baskets with bread and jam also hold butter”, with how often they are right.

    For the rule A → C, support is P(A and C), confidence is P(C | A), and lift is P(C | A) / P(C).
    """

    key = "association"
    title = "Association rules"
    probes = (RecommendItems, CheckRule)

    min_support: float = option(
        0.01, "Minimum support", "The share of baskets that must hold the whole rule.", ge=0, le=1
    )
    min_confidence: float = option(
        0.25,
        "Minimum confidence",
        "Of the baskets with the If items, the share that must hold the Then item.",
        ge=0,
        le=1,
    )
    max_items: int = option(6, "Most items", "In a rule, counting both sides.", ge=2, le=1_000)
    max_rules: int = option(
        250_000, "Most rules", "If more pass, the best are kept.", ge=1, le=1_000_000, expert=True
    )
    rank_by: Ranking = option("lift", "Best by", "The measure that orders the rules.", expert=True)
    recommendations: int = option(
        3, "Recommendations", "How many a scored file gives each row.", ge=1, le=10, expert=True
    )

    @classmethod
    def accepts(cls, field: Field) -> bool:
        """Items often lie in fields that other methods pass over: mostly blank, or of many values."""
        if field.role != "none":
            return field.role in ("input", "target")
        is_sparse = field.caveat in (THIN, "has only one value") or field.caveat.endswith("missing")
        return is_sparse or (field.level == "text" and field.caveat not in ("", GROUPS_ROWS))

    def group_rows(self, data: Dataset, inputs: list[str]) -> Ints:
        return LayoutFinder(self, data, inputs).find().group_rows(data)

    def fit_table(
        self, data: Dataset, inputs: list[str], train: Dataset, held_out: Dataset, recipe: Recipe
    ) -> BasketModel:
        layout = LayoutFinder(self, data, inputs).find()
        rows = layout.usable(train)
        baskets, _ = layout.read(rows)
        if len(baskets) < 2 or not baskets.names:
            fields = listed([*layout.keys, *(field.name for field in layout.fields)])
            raise InputError(
                f"The training rows of {fields} make fewer than two baskets with items."
            )
        if len(baskets.weights):
            check_scale(rows, baskets.weights.max())

        max_sets = max(MAX_SETS, SETS_PER_RULE * self.max_rules)
        itemsets, raised = frequent_itemsets(baskets, self.min_support, self.max_items, max_sets)
        rules, n_passing = best_rules(
            baskets, itemsets, self.min_confidence, self.max_items, self.rank_by, self.max_rules
        )
        others = None
        if len(held_out) and len(held_out := layout.usable(held_out)):
            others = layout.read(held_out)[0].with_items(baskets.names)
        n, ids = len(rows), np.asarray(rows.frame.index)
        cases = Cases(np.empty((n, 0)), np.zeros(n), weights_of(rows), ids, (), NO_TARGET, {}, {})
        model = DescribedBaskets(
            cases.but(recipe=recipe), layout, baskets, others, rules, self.recommendations
        )
        model.note(layout.description)
        if left_out := len(train) - n:
            model.note(
                f"{count(left_out, 'training row')} with no purchase, basket or weight left out."
            )
        if raised is not None:
            model.note(
                f"These settings give over {max_sets:,} item sets, so the search kept the "
                f"commonest: it may lack rules with a support of "
                f"{number(100 * raised / baskets.total, 3)}% or less. Raise the minimum support, "
                "or allow fewer items.",
                warning=True,
            )
        if n_passing > self.max_rules:
            model.note(
                f"{n_passing:,} rules pass, of which the best {self.max_rules:,} by {self.rank_by} "
                "are kept. Raise the minimum support or confidence to see them all.",
                warning=True,
            )
        return model
