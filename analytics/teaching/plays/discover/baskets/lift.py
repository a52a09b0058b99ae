"""Plays on lift: what it adds to confidence, and how high it can be by luck."""

from functools import cache, lru_cache

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.options import option
from analytics.methods.association.baskets import UNWEIGHTED, Baskets
from analytics.methods.association.itemsets import frequent_itemsets
from analytics.methods.association.measures import ALPHA, RuleCounts
from analytics.methods.association.rules import AssociationRules, best_rules
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import bar_chart
from analytics.teaching.stage.marks import Boxes, Colour, Dots, Handle, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import Play, dragged, slider
from analytics.teaching.textbook.discover import apriori
from analytics.words import count, percent


class ConfidenceAndLift(Play):
    source = "Made-up baskets."

    tea: float = dragged(0.3, 0.05, 0.95, 0.05)
    with_tea: float = dragged(0.8, 0.05, 1, 0.05)
    without_tea: float = dragged(0.2, 0, 1, 0.05)

    def show(self) -> Picture:
        tea, heights = self.tea, [self.with_tea, self.without_tea]
        both = tea * self.with_tea
        milk = both + (1 - tea) * self.without_tea
        [lift] = RuleCounts(np.array([both]), np.array([tea]), np.array([milk]), 1).lift
        marks = [
            Boxes([0, tea], 0, [tea, 1], heights, colour=0, opacity=[0.8, 0.35]),
            Boxes([0, tea], heights, [tea, 1], 1, colour=1, opacity=[0.8, 0.35]),
            Segments(tea, 0, tea, 1),
            Segments(0, milk, 1, milk, dashed=True),
            Label(1, milk, "Milk in all baskets", side="above", backed=True),
            Handle(tea / 2, self.with_tea, "Milk with tea", sets_y="with_tea"),
            Handle((1 + tea) / 2, self.without_tea, "Milk without tea", sets_y="without_tea"),
            Handle(tea, 0.5, "Baskets with tea", sets_x="tea"),
        ]
        across = Axis(0, 1, ticks=[(tea / 2, "With tea"), ((1 + tea) / 2, "Without tea")])
        legend: dict[str, Colour] = {"Milk": 0, "No milk": 1}
        shares, names = [self.with_tea, milk], ["With tea", "All baskets"]
        texts, axis = [f"{share:.0%}" for share in shares], Axis(0, 1.25, ticks=[])
        panels = [
            Panel(
                "All the baskets, by area", across, Axis(0, 1, percent=True), marks, legend=legend
            ),
            bar_chart("Share with milk", names, shares, axis, texts, 0),
        ]
        verdicts = ("just as likely", "more likely", "less likely")
        verdict = verdicts[int(np.sign(self.with_tea - self.without_tea))]
        caption = (
            f"Lift is {texts[0]} divided by {texts[1]}. Milk is {verdict} in a basket with tea."
        )
        figures = {
            "Rule": "If tea, then milk",
            "Support": percent(both),
            "Confidence": texts[0],
            "Lift": f"{lift:.2f}",
        }
        code = lines_of(apriori.rules, "confidence = ", "lift = ")
        return Picture(panels, caption, figures, layout="AAAABBB;AAAA...", code=code)


MOST_BASKETS, NEW_BASKETS, MOST_ITEMS = 2000, 20_000, 30
MIN_SUPPORT, LONGEST, NO_LIMIT = 0.01, 3, 10**6  # for the search, whose rules have 2 or 3 items
LUCKIEST = 10  # the rules with the highest lifts, which are picked out
LIFTS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)


@cache
def purchases(linked: bool) -> Mask:
    """Baskets by items. If `linked`, the first two items really go together."""
    luck = np.random.default_rng(3).random((MOST_BASKETS + NEW_BASKETS, MOST_ITEMS))
    held = luck < 0.15
    if linked:
        held[:, 0] = luck[:, 0] < 0.25
        held[:, 1] = luck[:, 1] < np.where(held[:, 0], 0.9, 0.2)
    return held


def as_baskets(held: Mask) -> Baskets:
    baskets, items = np.nonzero(held)
    return Baskets.of(
        baskets, items, len(held), [f"{n:02}" for n in range(held.shape[1])], UNWEIGHTED
    )


@cache
def new_baskets(linked: bool) -> Baskets:
    return as_baskets(purchases(linked)[MOST_BASKETS:])


@lru_cache(64)
def mined(baskets: int, items: int, linked: bool) -> tuple[AssociationRules, Floats, Floats]:
    """The rules, best first, with their lifts in their own baskets and in new ones."""
    own = as_baskets(purchases(linked)[:baskets, :items])
    new = new_baskets(linked)
    itemsets, _ = frequent_itemsets(own, MIN_SUPPORT, LONGEST, NO_LIMIT)
    rules, _ = best_rules(own, itemsets, 0, LONGEST, "lift", NO_LIMIT)
    with_if, both = new.count(rules.antecedents, rules.consequents)
    again = RuleCounts(both, with_if, new.counts[rules.consequents], new.total)
    return rules, rules.counts(own).lift, again.lift


class RulesFromNoise(Play):
    baskets: int = slider(
        200, "Baskets", "How many the rules are found in.", 100, MOST_BASKETS, 100
    )
    items: int = slider(20, "Items", "How many the shop sells.", 5, MOST_ITEMS)
    linked: bool = option(False, "Link two items", "Make one pair really go together.")
    retest: bool = option(False, "Measure on new baskets", "Try the same rules on 20,000 others.")

    def show(self) -> Picture:
        rules, found, again = mined(self.baskets, self.items, self.linked)
        support, lifts = rules.both / self.baskets, again if self.retest else found
        is_firm = rules.adjusted_p < ALPHA
        heights = np.log2(lifts.clip(LIFTS[0], LIFTS[-1]))
        # Rules that would be drawn in one place need only one dot.
        distinct = np.unique(support + 1j * np.log2(found).round(1), return_index=True)[1]
        groups: list[tuple[Ints | Mask | slice, Colour, float]] = [
            (distinct[distinct >= LUCKIEST], "muted", 0.7),
            (slice(LUCKIEST), 1, 1.2),
        ]
        legend: dict[str, Colour] = {"The ten highest lifts": 1}
        figures = {"Rules": f"{len(found):,}", "Highest lift": f"{found[0]:.1f}"}
        caption = f"The rule with the highest lift rests on {count(rules.both[0], 'basket')}."
        if self.retest:
            groups.append((is_firm, 2, 1.5))
            legend["Beyond chance"] = 2
            figures["That rule on new baskets"] = f"{again[0]:.1f}"
            figures["Rules beyond chance"] = f"{is_firm.sum():,}"
            caption = (
                "Each rule has moved to its lift in 20,000 new baskets. "
                "A rule and its reverse share a dot."
            )
        marks: list[Mark] = [Segments(0, 0, 1, 0, dashed=True)]
        marks += [
            Dots(support[rows], heights[rows], colour=colour, size=size, glide=True)
            for rows, colour, size in groups
        ]
        across = Axis(0, 0.32 if self.linked else 0.08, "Support", percent=True)
        up = Axis(-2.2, 5.2, "Lift", ticks=[(np.log2(lift), f"{lift:g}") for lift in LIFTS])
        panel = Panel("Each dot is a rule", across, up, marks, legend=legend)
        return Picture([panel], caption, figures, code=lines_of(apriori.rules, "lift = "))
