"""A play on Apriori: every set of five items, and how few of them need to be counted."""

from itertools import combinations

import numpy as np

from analytics.teaching.plays.discover.baskets.ten_baskets import BASKETS, ITEMS, BasketPlay
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Boxes, Colour, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import slider
from analytics.teaching.textbook.discover import apriori
from analytics.teaching.textbook.discover.apriori import Items
from analytics.words import count

LEVELS = [list(map(frozenset, combinations(ITEMS, size))) for size in range(1, len(ITEMS) + 1)]
PLACES = {
    items: ((place + 0.5) / len(level), -len(items))
    for level in LEVELS
    for place, items in enumerate(level)
}
LINKS = [
    (part, items) for items in PLACES for part in PLACES if part < items and len(items - part) == 1
]
FREQUENT, RARE = 0, 1  # colours
HALF = 0.3  # of a box's height


class PruneTheSets(BasketPlay):
    """Even frames show which sets are to be counted next, and odd frames count them."""

    min_support: int = slider(
        30, "Minimum support (%)", "The share of baskets that makes a set frequent.", 10, 90, 10
    )

    def show(self) -> Film:
        frequent = set(apriori.apriori(self.baskets, self.min_support / 100, len(ITEMS)))
        needed = {*LEVELS[0], *apriori.candidates(frequent)}
        last = 2 * max(map(len, needed))

        def frame(at: int) -> Picture:
            counted = {items for items in needed if len(items) <= (at + 1) // 2}
            rare = {items for items in counted - frequent if len(items) <= at // 2}
            ruled_out = {items for items in PLACES if any(part < items for part in rare)}
            size = at // 2 + 1
            level = {items for items in needed if len(items) == size}
            if at % 2:
                caption = (
                    f"Sets of {count(size, 'item')}: {len(level)} counted, and "
                    f"{len(level & frequent)} found in at least {self.min_support}% of the baskets."
                )
                code = lines_of(apriori.apriori, "counted =", "supports |=")
            else:
                caption = "Each box is a set of items. Lines lead to the sets with one more. "
                if at:
                    caption = "A set that contains a rare set is ruled out. "
                caption += (
                    "Nothing is left to count."
                    if at == last
                    else f"Next to count: {count(len(level), 'set')} of {count(size, 'item')}."
                )
                code = (
                    lines_of(apriori.candidates) if at else lines_of(apriori.apriori, "level = {")
                )
            figures = {
                "Sets counted": f"{len(counted)} of {len(PLACES)}",
                "Frequent": str(len(counted & frequent)),
                "Ruled out, uncounted": str(len(ruled_out)),
            }
            panels = [self.lattice(counted, frequent, ruled_out), self.grid()]
            return Picture(panels, caption, figures, layout="AAAAABBB;AAAAABBB;AAAAA...", code=code)

        return Film(last + 1, frame, 0.6)

    def lattice(self, counted: set[Items], frequent: set[Items], ruled_out: set[Items]) -> Panel:
        """Each set is linked to those with one item more."""
        baskets, labels, colours = self.baskets, list[Mark](), list[Colour]()
        for items, (x, y) in PLACES.items():
            names = [item.capitalize() for item in ITEMS if item in items]
            text = names[0] if len(names) == 1 else "".join(name[0] for name in names)
            if items in counted:
                text += f"\n{BASKETS * apriori.support(items, baskets):.0f}"
                colours.append(FREQUENT if items in frequent else RARE)
            else:
                colours.append("muted" if items in ruled_out else "paper")
            labels.append(Label(x, y, text, colour="muted" if items in ruled_out else "ink"))
        x0, y0, x1, y1 = np.transpose([(*PLACES[part], *PLACES[items]) for part, items in LINKS])
        looks = [
            RARE if part in counted - frequent and items in ruled_out else "faint"
            for part, items in LINKS
        ]
        across, up = np.transpose(list(PLACES.values()))
        half = np.array([0.047 if len(items) in (2, 3) else 0.08 for items in PLACES])
        boxes = Boxes(
            across - half,
            up - HALF,
            across + half,
            up + HALF,
            colour=colours,
            opacity=0.3,
            outline="muted",
        )
        marks = [Segments(x0, y0 - HALF, x1, y1 + HALF, colour=looks, width=1), boxes, *labels]
        legend: dict[str, Colour] = {"Frequent": FREQUENT, "Rare": RARE, "Ruled out": "muted"}
        return Panel(
            "Sets, with their counts", Axis(0, 1), Axis(-5.4, -0.6), marks, legend=legend, bare=True
        )
