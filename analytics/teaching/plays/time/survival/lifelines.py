"""Plays on twelve customers' lifelines, which the student can stretch, shorten and censor."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, Field

from analytics.arrays import Floats, Mask
from analytics.teaching.plays.time.survival.drawing import (
    GROUPS,
    LAST,
    LEAVES,
    TIME,
    ratio_axis,
    staircase,
    survival_panel,
)
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import cursor
from analytics.teaching.stage.marks import Dots, Handle, Hotspot, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import Play, dragged
from analytics.teaching.textbook.time.survival import cox, kaplan_meier, log_partial_likelihood
from analytics.words import count

NAMES = "ABCDEFGHIJKL"
ROWS = -np.arange(len(NAMES))
IS_ONLINE = np.array([1, 0, 1, 1, 0, 1, 1, 0, 0, 1, 0, 0])
MARGIN = 9  # months' width at the right, for a word on each line
Month = Annotated[float, AfterValidator(lambda month: float(np.clip(round(month), 1, LAST)))]
ONE_EACH = Field(min_length=len(NAMES), max_length=len(NAMES))


class LifelinePlay(Play):
    source = "Invented figures."

    months: Annotated[tuple[Month, ...], ONE_EACH] = (2, 3, 4, 6, 6, 7, 9, 11, 12, 14, 17, 20)
    left: Annotated[tuple[bool, ...], ONE_EACH] = tuple(
        map(bool, (1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1, 0))
    )

    @cached_property
    def time(self) -> Floats:
        return np.array(self.months, float)

    @cached_property
    def event(self) -> Mask:
        return np.array(self.left)

    def lifelines(self, lines: Sequence[Mark], words: Sequence[str], **settings: Any) -> Panel:
        """The lines, with a knob at each end and a word that switches its censoring."""
        colours: ArrayLike = np.array([LEAVES if left else "muted" for left in self.left], object)
        marks = [*lines, Dots(self.time, ROWS, colour=colours, hollow=~self.event)]
        for place, (name, month, left) in enumerate(
            zip(NAMES, self.months, self.left, strict=True)
        ):
            colour: Any = LEAVES if left else "muted"
            switch = f"Make {name} {'censored' if left else 'leave'}", {f"left.{place}": not left}
            marks += [
                Label(LAST + MARGIN, -place, words[place], side="left", colour=colour, bold=left),
                Hotspot(LAST + 1, -place - 0.45, LAST + MARGIN, 0.45 - place, *switch),
                Handle(
                    month, -place, f"{name}'s last month", sets_x=f"months.{place}", colour=colour
                ),
            ]
        across = Axis(0, LAST + MARGIN, TIME.title, ticks=TIME.ticks)
        down = Axis(0.4 - len(NAMES), 0.6, ticks=list(zip(ROWS.tolist(), NAMES, strict=True)))
        return Panel("Twelve customers", across, down, marks, **settings)


class SlideThroughTime(LifelinePlay):
    def show(self) -> Film:
        return Film(LAST + 1, self.picture, 1.5)

    def picture(self, month: int) -> Picture:
        steps = [step for step in kaplan_meier(self.time, self.event) if step[0] <= month]
        survival, at_risk = steps[-1][-1] if steps else 1.0, self.time >= month
        risked, leaving = at_risk.sum(), (self.event & (self.time == month)).sum()
        lines = [
            Segments(0, ROWS, self.time, ROWS, colour="muted", opacity=0.5),
            Segments(0, ROWS[at_risk], self.time[at_risk], ROWS[at_risk], colour=0, width=4),
            Segments(month, -len(NAMES), month, 1, glide=True),
        ]
        words = ["left" if left else "censored" for left in self.left]
        end = min(month, self.time.max())
        curve = [staircase(self.time, self.event, end, colour=0), cursor(end, survival)]
        curve += [
            Label(t - 0.4, height, f"× {n - d}/{n}", side="left", colour=LEAVES)
            for t, d, n, height in steps[-1:]
        ]
        caption = f"In month {month}, nobody left, so the curve stays level."
        code = lines_of(kaplan_meier, "for t in")
        if leaving:
            caption = (
                f"In month {month}, {leaving} of the {risked} at risk left, "
                f"so the curve is multiplied by {risked - leaving}/{risked}."
            )
            code = lines_of(kaplan_meier, "d = np.sum", "survival *=")
        elif not risked:
            caption = (
                f"The curve has {count(len(steps), 'step')}. It ends where the last line does."
            )
        panels = [
            self.lifelines(lines, words, legend={"At risk": 0}),
            survival_panel("The Kaplan-Meier curve", curve),
        ]
        figures = {
            "Month": str(month),
            "At risk": str(risked),
            "Still customers": f"{survival:.0%}",
        }
        return Picture(panels, caption, figures, layout="AAAABBB", code=code)


POWERS = np.linspace(-3, 3, 61)  # of 2: the hazard ratios from an eighth to 8


class FitTheRatio(LifelinePlay):
    """The first frame is the student's hazard ratio. The rest are the algorithm's steps."""

    power: float = dragged(-1, -3, 3, 0.1)

    def likelihood(self, power: float, events: Mask) -> float:
        """The partial likelihood of these events, if the hazard ratio is 2 to this power."""
        b = np.log([2.0**power])
        return float(np.exp(log_partial_likelihood(IS_ONLINE[:, None], self.time, events, b)))

    @cached_property
    def curve(self) -> Floats:
        return np.array([self.likelihood(power, self.event) for power in POWERS])

    def search(self) -> list[float]:
        """The steps of Cox regression from a ratio of 1, or none if no peak is in view."""
        if self.curve.max() <= self.curve[[0, -1]].max() * (1 + 1e-9):
            return []
        powers = [b[0] / np.log(2) for b in cox(IS_ONLINE[:, None], self.time, self.event)]
        return list(dict.fromkeys(np.round([0, *powers], 3).tolist()))

    def show(self) -> Film:
        steps = self.search()
        captions = [
            "A line is as thick as its hazard. Each percentage is the chance, among those then "
            "at risk, that this customer is the one to leave.",
            *["Cox regression starts from a ratio of 1, and steps towards the peak."] * len(steps),
        ]
        captions[-1] = (
            "At the peak, the order in which these customers left is as likely as it can be."
            if steps
            else "These lines give no peak between ⅛ and 8. Let some of each group leave early."
        )
        powers = [self.power, *steps]
        return Film(len(powers), lambda at: self.picture(powers[at], captions[at], at > 0))

    def picture(self, power: float, caption: str, is_fitted: bool) -> Picture:
        widths = 3 * 2.0 ** (power * (IS_ONLINE - 0.5))
        colours = np.array(list(GROUPS.values()))[IS_ONLINE]
        lines = Segments(0, ROWS, self.time, ROWS, colour=colours, width=widths)
        words = [
            f"left: {self.likelihood(power, row == ROWS):.0%}" if left else "censored"
            for row, left in zip(ROWS, self.left, strict=True)
        ]
        peak = self.curve.max()
        own, now = (self.likelihood(one, self.event) / peak for one in (self.power, power))
        marks = [
            Polyline(POWERS, self.curve / peak, colour="muted"),
            cursor(power, now),
            Handle(self.power, own, "Your hazard ratio", sets_x="power", colour="accent"),
        ]
        height = Axis(-0.05, 1.08, "Share of the highest", percent=True)
        panels = [
            self.lifelines([lines], words, legend=GROUPS),
            Panel(
                "Partial likelihood", ratio_axis(3, "Hazard ratio, online to shop"), height, marks
            ),
        ]
        figures = {"Your hazard ratio": f"{2**self.power:.2f}"}
        code = lines_of(log_partial_likelihood)
        if is_fitted:
            figures["The algorithm's"] = f"{2**power:.2f}"
            code = lines_of(cox, "for _ in", "yield b")
        return Picture(panels, caption, figures, layout="AAAABBB", code=code)
