"""The axes, colours and curves that the plays on survival share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.teaching.stage.marks import Colour, Mark, Polyline
from analytics.teaching.stage.pictures import Axis, Panel
from analytics.teaching.textbook.time.survival import kaplan_meier

LAST = 24  # months
TIME = Axis(0, LAST, "Months since joining", ticks=[(at, str(at)) for at in range(0, LAST + 1, 6)])
LEAVES = 1  # the colour of an event
GROUPS: dict[str, Colour] = {"Shop": 2, "Online": 3}  # where the customer joined


def staircase(time: Floats, event: Mask, end: float, **style: Any) -> Polyline:
    """The Kaplan-Meier curve, as far as `end`."""
    steps = [(t, survival) for t, _, _, survival in kaplan_meier(time, event) if t <= end]
    x, y = np.array([(0, 1), *steps]).T
    return Polyline(np.append(x.repeat(2)[1:], end), y.repeat(2), width=2.5, **style)


def survival_panel(title: str, marks: Sequence[Mark], **settings: Any) -> Panel:
    return Panel(title, TIME, Axis(-0.05, 1.04, "Still customers", percent=True), marks, **settings)


def ratio_axis(most: int, title: str = "") -> Axis:
    """Positions are powers of 2, so that halving is as far from 1 as doubling is."""
    names = dict(zip(range(-3, 4), "⅛¼½1248", strict=True))
    ticks = [(power, names[power]) for power in range(-most, most + 1)]
    return Axis(-most - 0.3, most + 0.3, title, ticks=ticks)
