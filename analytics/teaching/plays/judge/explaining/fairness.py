"""Plays on proxies, on ideas of fairness that conflict, and on gaps made by chance."""

from typing import Any

import numpy as np
import scipy  # its modules load on first use

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.stats.intervals import wilson_interval
from analytics.teaching.stage.layers import bar_chart
from analytics.teaching.stage.marks import Area, Boxes, Dots, Handle, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import Play, dragged, slider
from analytics.teaching.textbook.predict.logistic import logistic_regression
from analytics.words import count, listed

GROUPS = {"Group A": 2, "Group B": 3}  # and their colours
COLOURS = np.array(list(GROUPS.values()))
SHARES = [(0, "0%"), (0.5, "50%"), (1, "100%")]
PEOPLE, SHOWN = 4_000, 200


def _points(gap: float) -> str:
    return count(100 * gap, "point")


class HideTheGroup(Play):
    sees_group: bool = option(True, "Tell it the group", "As well as district and income.")
    apart: int = slider(
        95, "Living apart (%)", "Who live in their group's usual district. 50 is mixed.", 50, 95, 5
    )

    def show(self) -> Picture:
        random = np.random.default_rng(2)
        group, income = np.arange(PEOPLE) % 2, random.normal(size=PEOPLE)
        south = np.where(random.random(PEOPLE) < self.apart / 100, group, 1 - group)
        defaults = 1.0 * (random.logistic(size=PEOPLE) < 1.4 * group - 1.5 * income - 1)
        inputs = {"income": income, "district": south}
        if self.sees_group:
            inputs["group"] = group
        x = np.column_stack(list(inputs.values()))
        *_, model = logistic_regression(x, defaults, tolerance=1e-4)
        refused = np.bincount(group, model.p > 0.5) / np.bincount(group)

        # Each district has a lane for each group. In it, the model refuses incomes up to a limit.
        lanes = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        limits = -(model.b[0] + lanes[:, : len(inputs) - 1] @ model.b[2:]) / model.b[1]
        middles = lanes @ [2.4, 1]
        heights = 2.4 * south + group + random.uniform(-0.35, 0.35, PEOPLE)
        marks: list[Mark] = [
            Boxes(
                -3, middles - 0.5, limits, middles + 0.5, colour="muted", opacity=0.2, glide=True
            ),
            Segments(limits, middles - 0.5, limits, middles + 0.5, glide=True),
            Label(-3, 1.7, "Refused if shaded", side="right"),
            Dots(income[:SHOWN], heights[:SHOWN], colour=COLOURS[group[:SHOWN]], glide=True),
        ]
        across = Axis(-3, 3, "Income", origin=50, unit=12)
        down = Axis(4, -0.6, "District", ticks=[(0.5, "North"), (2.9, "South")])
        texts = [f"{share:.0%}" for share in refused]
        panels = [
            Panel(f"{SHOWN} of {PEOPLE:,} people", across, down, marks, legend=GROUPS),
            bar_chart(
                "Refused a loan", list(GROUPS), refused, Axis(0, 1, percent=True), texts, COLOURS
            ),
        ]
        caption = f"The model refuses {texts[0]} of group A and {texts[1]} of group B."
        figures = {"Gap": _points(np.ptp(refused.round(2))), "The model is told": listed(inputs)}
        return Picture(panels, caption, figures)


RATES = ("True positive rate", "False positive rate", "Precision")
RISKS = np.linspace(0, 1, 101)


class TwoCutoffs(Play):
    """Each group's risks follow a beta distribution, and are its true chances of default."""

    cutoff_a: float = dragged(0.5, 0.1, 0.8, 0.01)
    cutoff_b: float = dragged(0.5, 0.1, 0.8, 0.01)
    rate_b: int = slider(50, "Defaults in B (%)", "At 30 the two groups are alike.", 30, 70, 5)

    def show(self) -> Picture:
        groups = [("A", 0.3, self.cutoff_a), ("B", self.rate_b / 100, self.cutoff_b)]
        rates = np.array([refusal_rates(actual, cutoff) for _, actual, cutoff in groups])
        marks: list[Mark] = [
            Label(0, row - 0.36, name, side="right", bold=True) for row, name in enumerate(RATES)
        ]
        for own, colour, shift in zip(rates, GROUPS.values(), (-0.1, 0.18), strict=True):
            y = np.arange(len(RATES)) + shift
            marks.append(Boxes(0, y - 0.12, own, y + 0.12, colour=colour, opacity=0.85))
            marks += [Label(x, at, f"{x:.0%}", side="right") for x, at in zip(own, y, strict=True)]
        across, down = Axis(0, 1.2, ticks=SHARES), Axis(2.45, -0.55, ticks=[])
        panels = [_risks(*group) for group in groups]
        panels.append(Panel("Rates", across, down, marks, legend=GROUPS))
        gaps = zip(RATES, np.ptp(rates.round(2), axis=0), strict=True)
        figures = {f"Gap in {name.lower()}": _points(gap) for name, gap in gaps}
        caption = (
            "Everyone to the right of a cut-off is refused. Each predicted risk is the true chance."
        )
        return Picture(panels, caption, figures, layout="AAAACCC;BBBBCCC")


def refusal_rates(actual: float, cutoff: float) -> Floats:
    """The `RATES` of a group in which the share `actual` default."""
    a, b = 4 * actual, 4 * (1 - actual)
    refused, found, alarms = 1 - scipy.special.betainc([a, a + 1, a], [b, b, b + 1], cutoff)
    return np.array([found, alarms, found * actual / refused])


def _risks(group: str, actual: float, cutoff: float) -> Panel:
    """Those who would default stand above the line, and those who would repay hang below it."""
    a, b = 4 * actual, 4 * (1 - actual)
    people = RISKS ** (a - 1) * (1 - RISKS) ** (b - 1) / scipy.special.beta(a, b)
    marks: list[Mark] = []
    for colour, heights in enumerate([-people * (1 - RISKS), people * RISKS]):
        for part, opacity in ((RISKS >= 0, 0.3), (cutoff - 1e-9 <= RISKS, 0.8)):
            x, y = np.append(RISKS[part], RISKS[part][0]), np.append(heights[part], 0)
            marks.append(Area(x, y, colour=colour, opacity=opacity))
    sets = f"cutoff_{group.lower()}"
    marks += [
        Segments(cutoff, -2, cutoff, 2, width=2),
        Handle(cutoff, 0, f"The cut-off for {group}", colour="accent", sets_x=sets),
    ]
    across, up = Axis(0, 1, "Predicted risk", percent=True), Axis(-1.9, 1.9, ticks=[])
    legend = {f"{actual:.0%} default": 1, f"{1 - actual:.0%} repay": 0}
    return Panel(f"Group {group}", across, up, marks, legend=legend)


LETTERS, ROUNDS = "ABCDEFGH", 20


class GapsByChance(Play):
    people: int = slider(25, "People in each group", "All are treated alike.", 25, 1_000, 25)

    def show(self) -> Film:
        refused = np.random.default_rng(1).binomial(self.people, 0.5, (ROUNDS, len(LETTERS)))
        rates, places = refused / self.people, np.arange(len(LETTERS))
        gaps = np.ptp(rates, axis=1)

        def frame(rounds: int) -> Picture:
            now = rates[rounds - 1] * bool(rounds)
            extreme = np.isin(places, [now.argmin(), now.argmax()])
            colours: Any = np.where(extreme, "accent", "muted")
            bars: list[Mark] = [
                Boxes(places - 0.35, 0, places + 0.35, 1, colour="muted", opacity=0.12),
                Boxes(
                    places - 0.35, 0, places + 0.35, now, colour=colours, opacity=0.6, glide=True
                ),
                Segments(-1, 0.5, len(LETTERS), 0.5, dashed=True),
            ]
            history: list[Mark] = [
                Dots(np.arange(rounds) + 1, gaps[:rounds], colour="accent", size=1.3)
            ]
            caption = "No coin has been tossed yet. Everyone has the same 50% chance of refusal."
            figures = {"People in each group": f"{self.people:,}"}
            if rounds:
                low, high = wilson_interval(refused[rounds - 1], self.people, 95)
                usual = gaps[:rounds].mean()
                bars.append(Segments(places, low, places, high, glide=True))
                history.append(Segments(0, usual, ROUNDS + 1, usual, colour="accent", dashed=True))
                caption = (
                    f"The coin refused {now.max():.0%} of one group and {now.min():.0%} of another. "
                    "The lines are 95% confidence intervals."
                )
                figures["This gap"] = _points(gaps[rounds - 1])
                figures["Average gap"] = _points(usual)
            else:
                bars += [
                    Label(place, 0.5, "?", side="above", bold=True) for place in places.tolist()
                ]
            groups = Axis(-0.6, len(LETTERS) - 0.4, "Group", ticks=list(enumerate(LETTERS)))
            panels = [
                Panel("Refused by a coin", groups, Axis(0, 1, percent=True), bars),
                Panel(
                    "Gap between the extremes",
                    Axis(0, ROUNDS + 1, "Round"),
                    Axis(0, 0.6, "Points", unit=100),
                    history,
                ),
            ]
            return Picture(panels, caption, figures)

        return Film(ROUNDS + 1, frame, 2)
