"""A play on the price C, the kernel and its gamma."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from analytics.base.options import option
from analytics.teaching.plays.predict.svm.machine import DEGREE, PlaneMachine, rings
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import GRID, contour, cursor, shading, track
from analytics.teaching.stage.marks import Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.stage.point_plays import TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, ring
from analytics.teaching.textbook.predict import smo
from analytics.words import number, percent

LOWEST, HIGHEST = -2, 2  # C and gamma are set as powers of 10
POLYNOMIAL_GAMMA = 0.25
KNOB_HEIGHT = -0.09
CORNER = -2.85


class BendTheMargin(TwoClassPlay):
    shapes = {"Ring": ring, **TWO_CLASSES}

    kernel: Literal["linear", "polynomial", "rbf"] = option(
        "rbf", "Kernel", "How the likeness of two rows is measured.", labels={"rbf": "RBF"}
    )
    c: float = dragged(0, LOWEST, HIGHEST, 0.1)
    gamma: float = dragged(-0.5, LOWEST, HIGHEST, 0.1)

    def fitted(self, **powers: float) -> PlaneMachine:
        c, gamma = (10.0 ** powers.get(name, getattr(self, name)) for name in ("c", "gamma"))
        return PlaneMachine.fitted(
            self.cloud, self.kernel, c, gamma if self.kernel == "rbf" else POLYNOMIAL_GAMMA
        )

    @cached_property
    def machine(self) -> PlaneMachine:
        return self.fitted()

    def show(self) -> Picture:
        machine, values = self.machine, self.machine(GRID)
        support = self.cloud.take(machine.support)
        edges = [contour(values, level, colour="muted", width=1, dashed=True) for level in (-1, 1)]
        marks = [shading(values), *edges, contour(values, 0), self.dots(), rings(support, "muted")]
        caption = "Dashes edge the margin. Support vectors are ringed."
        if self.kernel == "rbf":
            reach = np.sqrt(np.log(2) / 10**self.gamma)  # where the kernel has fallen to a half
            marks.append(Segments(CORNER, CORNER, CORNER + reach, CORNER, colour="accent", width=5))
            caption += (
                " The green bar in the corner is the distance at which a row's effect halves."
            )
            beside, layout = (
                [self.trail("gamma", "Gamma"), self.price()],
                "AAAABBB;" * 3 + "AAAACCC",
            )
            code = lines_of(smo.rbf_kernel)
        else:
            beside, layout = [self.trail("c", "C")], ""
            code = lines_of(smo.smo, "room_up =", "room_down =")
        panels = [self.plane("The margin", *marks), *beside]
        figures = {
            "C": number(10**self.c, 2),
            **({"Gamma": number(10**self.gamma, 2)} if self.kernel == "rbf" else {}),
            "Wrong on training rows": percent(machine.error(self.cloud)),
            "Wrong on new rows": percent(machine.error(self.new)),
        }
        return Picture(panels, caption, figures, layout=layout, code=code)

    def trail(self, name: str, title: str) -> Panel:
        """The machines for this option, from its lowest value up to the present one."""
        now = getattr(self, name)
        lower = np.arange(LOWEST, now - 0.01, 0.5)
        machines = [*(self.fitted(**{name: power}) for power in lower), self.machine]
        shares = [
            [one.error(self.cloud), one.error(self.new), one.support.mean()] for one in machines
        ]
        legend: Any = {"Wrong: training": "muted", "Wrong: new": 2, "Support vectors": 3}
        marks: list[Mark] = []
        for colour, curve in zip(legend.values(), np.transpose(shares), strict=True):
            marks += [Polyline([*lower, now], curve, colour=colour), cursor(now, curve[-1], colour)]
        up = Axis(
            2 * KNOB_HEIGHT,
            1.05,
            ticks=[(share, f"{share:.0%}") for share in (0, 0.25, 0.5, 0.75, 1)],
        )
        marks += self.knob(name, title)
        return Panel("Share of rows", _powers(title), up, marks, legend=legend)

    def price(self) -> Panel:
        up = Axis(2 * KNOB_HEIGHT, 0, ticks=[(KNOB_HEIGHT, "C")])
        return Panel("The price", _powers(""), up, self.knob("c", "C"))

    def knob(self, name: str, title: str) -> list[Mark]:
        return track(name, title, getattr(self, name), LOWEST, HIGHEST, KNOB_HEIGHT)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        """Build measures distances in standard deviations, so C and gamma are converted."""
        c, variance = 10**self.c, 1 if self.lack() else self.cloud.xy.var(axis=0).mean()
        options = {
            "linear": {"c": c * variance},
            "polynomial": {"c": c, "gamma": variance * POLYNOMIAL_GAMMA, "degree": DEGREE},
            "rbf": {"c": c, "gamma": variance * 10**self.gamma},
        }[self.kernel]
        rounded = {name: float(f"{value:.2g}") for name, value in options.items()}
        return "svm", {"kernel": self.kernel, **rounded}


def _powers(title: str) -> Axis:
    ticks = [(power, f"{10.0**power:g}") for power in range(LOWEST, HIGHEST + 1)]
    return Axis(LOWEST - 0.25, HIGHEST + 0.25, title, ticks=ticks)
