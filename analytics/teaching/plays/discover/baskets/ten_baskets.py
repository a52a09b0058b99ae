"""Ten baskets that the student fills by clicking, and a rule that is counted in them."""

from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import Field

from analytics.base.options import option
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Boxes, Colour, Dots, Hotspot, Label, Mark
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import Play
from analytics.teaching.textbook.discover import apriori

Grocery = Literal["tea", "milk", "bread", "jam", "eggs"]
ITEMS: tuple[str, ...] = get_args(Grocery)
BASKETS = 10
SHOPPING = ("tmbj", "tm", "tmb", "tm", "tbj", "mbj", "mb", "mbe", "b", "me")  # by initials
BOTH, ONLY_IF = 0, 1  # colours
Filled = Annotated[
    tuple[Annotated[str, Field(pattern="^[tmbje]{0,5}$")], ...],
    Field(min_length=BASKETS, max_length=BASKETS),
]


class BasketPlay(Play):
    source = "Made-up baskets."

    filled: Filled = option(SHOPPING, "", "", widget="hidden")

    @property
    def baskets(self) -> list[set[str]]:
        return [{item for item in ITEMS if item[0] in initials} for initials in self.filled]

    def grid(self, *behind: Mark, legend: dict[str, Colour] | None = None) -> Panel:
        """A column for each basket and a row for each item. A click puts it in or takes it out."""
        rows, columns = np.indices((len(ITEMS), BASKETS)).reshape(2, -1)
        x, y = columns + 1, -rows
        held, buttons = [], []
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            item, initials = ITEMS[row], self.filled[column]
            held.append(item[0] in initials)
            name = f"Take {item} out of" if held[-1] else f"Put {item} in"
            sets = {f"filled.{column}": "".join(sorted(set(initials) ^ {item[0]}))}
            box = column + 0.5, -row - 0.5, column + 1.5, 0.5 - row
            buttons.append(Hotspot(*box, f"{name} basket {column + 1}", sets))
        cells = Boxes(x - 0.5, y - 0.5, x + 0.5, y + 0.5, opacity=0, outline="faint")
        marks = [*behind, cells, Dots(x[held], y[held], size=1.7), *buttons]
        numbers = [(at, str(at)) for at in range(1, BASKETS + 1)]
        names = [(-row, item.capitalize()) for row, item in enumerate(ITEMS)]
        across = Axis(0.5, BASKETS + 0.5, "Basket", ticks=numbers)
        down = Axis(0.5 - len(ITEMS), 0.5, ticks=names)
        return Panel("The baskets", across, down, marks, legend=legend or {})


class CountARule(BasketPlay):
    antecedent: Grocery = option("tea", "If", "The item that the rule starts from.")
    consequent: Grocery = option("milk", "Then", "The item that the rule predicts.")

    def show(self) -> Picture:
        given, then, baskets = self.antecedent, self.consequent, self.baskets
        if given == then:
            panels = [self.grid(), _fractions({})]
            return Picture(panels, "A rule needs two different items.", layout="A;A;B")
        places = np.flatnonzero([given in basket for basket in baskets])
        colours = [BOTH if then in baskets[place] else ONLY_IF for place in places]
        shaded = [
            Boxes(places + 0.5, -row - 0.5, places + 1.5, 0.5 - row, colour=colours, opacity=0.45)
            for row in map(ITEMS.index, (given, then))
        ]
        both, with_if = colours.count(BOTH), len(colours)
        support = apriori.support(frozenset([given, then]), baskets)
        figures = {
            "Rule": f"If {given}, then {then}",
            "Support": f"{support:.0%}",
            "Confidence": f"{both / with_if:.0%}" if with_if else "none",
        }
        legend: dict[str, Colour] = {f"{given} and {then}": BOTH, f"{given} but no {then}": ONLY_IF}
        blocks = {"Support": ([BOTH] * both, BASKETS), "Confidence": (sorted(colours), with_if)}
        caption = f"Baskets with both items: {both}. Baskets with {given}: {with_if}."
        panels, code = (
            [self.grid(*shaded, legend=legend), _fractions(blocks)],
            lines_of(apriori.support),
        )
        return Picture(panels, caption, figures, layout="A;A;B", code=code)


def _fractions(blocks: dict[str, tuple[list[int], int]]) -> Panel:
    """For each measure, a block for each basket that it is a share of, the first few coloured."""
    marks: list[Mark] = []
    for row, (colours, total) in enumerate(blocks.values()):
        left = np.arange(total)
        filled: Any = [*colours, *["faint"] * (total - len(colours))]
        marks += [
            Boxes(left, -row - 0.35, left + 0.9, 0.35 - row, colour=filled, opacity=0.8),
            Label(total, -row, f"{colours.count(BOTH)} of {total}", side="right", bold=True),
        ]
    down = Axis(-1.5, 0.5, ticks=[(-row, name) for row, name in enumerate(blocks)])
    return Panel("The counts", Axis(-0.1, BASKETS + 3, ticks=[]), down, marks)
