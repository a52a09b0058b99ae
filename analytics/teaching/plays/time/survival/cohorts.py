"""Plays on many customers whose true hazards are known, so that an estimate can be judged."""

from typing import Any, Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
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
from analytics.teaching.stage.marks import Dots, Handle, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import Play, dragged
from analytics.teaching.textbook.time.survival import cox, kaplan_meier

YEAR = 12
MONTHS = np.linspace(0, LAST, 4 * LAST + 1)
ONLINE = GROUPS["Online"]


def added_up(hazard: Floats) -> Floats:
    """The hazard that has been run by each of MONTHS. Survival is exp(-that)."""
    return np.append(0, np.cumsum(hazard[1:]) * MONTHS[1])


# It is highest after a few months, and half have left within a year.
_shape = 1 + 1.2 * np.exp(-(((MONTHS - 4) / 3) ** 2))
HAZARD = _shape * np.log(2) / np.interp(YEAR, MONTHS, added_up(_shape))


def lifetimes(hazard: Floats, size: int) -> Floats:
    """When customers with this hazard leave, spread evenly to keep luck out. It may be after LAST."""
    survivals = (np.arange(size) + 0.5) / size
    return np.asarray(np.interp(-np.log(survivals), added_up(hazard), MONTHS, right=2 * LAST))


class TreatTheCensored(Play):
    treatment: Literal["none", "drop", "leave", "keep"] = option(
        "none",
        "The censored",
        "What the estimate does with customers who have not yet left.",
        labels={
            "none": "No estimate yet",
            "drop": "Drop them",
            "leave": "Count as leaving",
            "keep": "Use while watched",
        },
        widget="buttons",
    )
    month: int = dragged(YEAR, 1, LAST, 1)

    def show(self) -> Picture:
        random, size = np.random.default_rng(2), 400
        true = random.permutation(lifetimes(HAZARD, size))
        watched = random.uniform(1, LAST, size)
        time, event = np.minimum(true, watched).round(1), true <= watched
        used = event | (self.treatment != "drop")
        counted = event | (self.treatment == "leave")

        shown = np.argsort(time[:24])
        rows, ends, opacity = -np.arange(len(shown)), time[shown], np.where(used[shown], 1, 0.15)
        colours = np.array(["muted", LEAVES], object)[1 * counted[shown]]
        lines = [
            Segments(0, rows, ends, rows, colour=0, opacity=opacity, width=2),
            Dots(ends, rows, colour=colours, hollow=~counted[shown], opacity=opacity, size=1.1),
        ]
        truth = np.exp(-added_up(HAZARD))
        share = np.interp(self.month, MONTHS, truth)
        marks: list[Mark] = [
            Polyline(MONTHS, truth, dashed=True),
            Segments(self.month, 0, self.month, 1, colour="muted", width=1),
            Handle(self.month, 1, "The month to compare", sets_x="month", colour="accent"),
        ]
        figures = {
            "Censored": f"{(~event).sum()} of {size}",
            f"Truth at month {self.month}": f"{share:.0%}",
        }
        caption = "Some joined only lately, so they have been watched for a short time."
        if self.treatment != "none":
            steps = kaplan_meier(time[used], counted[used])
            estimate = min(survival for t, _, _, survival in steps if t <= self.month)
            marks.append(staircase(time[used], counted[used], time[used].max(), colour=0))
            figures["Estimate"] = f"{estimate:.0%}"
            caption = (
                f"The estimate uses {used.sum()} customers, and takes {counted.sum()} to have left."
            )
        down = Axis(-len(shown), 1, ticks=[])
        panels = [
            Panel(
                "Some customers", TIME, down, lines, legend={"Left": LEAVES, "Censored": "muted"}
            ),
            survival_panel("Survival curve", marks, legend={"Truth": "ink", "Estimate": 0}),
        ]
        return Picture(panels, caption, figures, layout="AB", code=lines_of(kaplan_meier))


class MultiplyTheHazard(Play):
    source = "Invented figures."

    ratio: float = dragged(1, 0.2, 3, 0.1)

    def show(self) -> Picture:
        rates: list[Mark] = []
        curves: list[Mark] = [Segments(YEAR, 0, YEAR, 1.04, colour="muted", dashed=True, width=1)]
        figures = {"Hazard ratio": f"{self.ratio:.1f}"}
        # Heights are in units of the shop's hazard at the knob, so the knob's height is the ratio.
        unit = HAZARD.max()
        for (name, colour), ratio in zip(GROUPS.items(), (1, self.ratio), strict=True):
            style: Any = {"colour": colour, "width": 3, "dashed": colour == ONLINE}
            survival = np.exp(-added_up(ratio * HAZARD))
            at_year = np.interp(YEAR, MONTHS, survival)
            rates.append(Polyline(MONTHS, ratio * HAZARD / unit, **style))
            curves += [
                Polyline(MONTHS, survival, **style),
                Dots(YEAR, at_year, colour=colour, size=1.3),
            ]
            figures[f"{name}: gone in a year"] = f"{1 - at_year:.0%}"
        at = MONTHS[HAZARD.argmax()]
        rates.append(Handle(at, self.ratio, "The online hazard", sets_y="ratio", colour=ONLINE))
        height = Axis(-0.15, 3.2, "Rate of leaving, per month", percent=True, unit=unit)
        panels = [
            Panel("Hazard", TIME, height, rates, legend=GROUPS),
            survival_panel("Survival curves", curves),
        ]
        caption = (
            f"In every month, online customers leave at {self.ratio:.1f} times the shop's rate."
        )
        return Picture(panels, caption, figures, layout="AB")


SWITCH, EACH = 4, 40  # the month when the ratio changes, and the customers in a group


class CrossTheCurves(Play):
    """`early` and `late` are the true hazard ratios, as powers of 2."""

    early: float = dragged(1, -2, 2, 0.1)
    late: float = dragged(1, -2, 2, 0.1)
    shows_truth: bool = True

    def show(self) -> Picture:
        ratios = 2.0 ** np.where(MONTHS <= SWITCH, self.early, self.late)
        true = np.concatenate([lifetimes(HAZARD, EACH), lifetimes(ratios * HAZARD, EACH)])
        time, event, online = true.clip(max=LAST), true <= LAST, np.repeat([0, 1], EACH)
        *_, [b] = cox(online[:, None], time, event)
        curves = [
            staircase(time[online == group], event[online == group], LAST, colour=colour)
            for group, colour in enumerate(GROUPS.values())
        ]
        panels = [survival_panel("Kaplan-Meier curves", curves, legend=GROUPS)]
        figures = {"Cox's hazard ratio": f"{np.exp(b):.1f}"}
        if self.shows_truth:
            panels.insert(0, self.ratios(b / np.log(2)))
            figures |= {
                "True, at first": f"{2**self.early:.2g}",
                "True, later": f"{2**self.late:.2g}",
            }
        caption = f"Cox regression gives one hazard ratio for all {LAST} months."
        layout = "AB"[: len(panels)]
        return Picture(panels, caption, figures, layout=layout, code=lines_of(cox))

    def ratios(self, fitted: float) -> Panel:
        heights = np.repeat([self.early, self.late], 2)
        marks = [
            Segments(0, 0, LAST, 0, colour="faint"),
            Label(LAST, 2.1, "Online leave faster", side="left", colour="muted"),
            Label(LAST, -2.1, "Online leave slower", side="left", colour="muted"),
            Polyline([0, SWITCH, SWITCH, LAST], heights, colour=ONLINE, width=3),
            Segments(0, fitted, LAST, fitted, dashed=True, width=2),
            Handle(SWITCH / 2, self.early, "The ratio at first", sets_y="early", colour=ONLINE),
            Handle((SWITCH + LAST) / 2, self.late, "The ratio later", sets_y="late", colour=ONLINE),
        ]
        return Panel(
            "Hazard ratio", TIME, ratio_axis(2), marks, legend={"True": ONLINE, "Cox's": "ink"}
        )
