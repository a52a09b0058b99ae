"""Bayes' rule, as counting in a crowd of a thousand customers."""

from typing import Literal

import numpy as np

from analytics.base.options import option
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Boxes, Dots, Handle, Hotspot, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import Play, dragged
from analytics.teaching.textbook.predict import naive_bayes

Seen = Literal["unknown", "yes", "no"]
STATES = {"no": 0, "yes": 1}
COLUMNS, ROWS = 50, 20
X, Y = (np.mgrid[:COLUMNS, :ROWS].reshape(2, -1) + 0.5) / [[COLUMNS], [ROWS]]
WHO = {"unknown": "in all", "yes": "who complained", "no": "who did not complain"}


class AddEvidence(Play):
    """Shares move by whole columns and rows of dots, so that every count can be checked by eye."""

    source = "Invented figures."

    complained: Seen = option(
        "unknown", "Complained", "What you know of this customer.", widget="buttons"
    )
    prior: float = dragged(0.1, 0.02, 0.98, 1 / COLUMNS)
    of_quitters: float = dragged(0.6, 0.05, 0.95, 1 / ROWS)
    of_stayers: float = dragged(0.1, 0.05, 0.95, 1 / ROWS)

    def show(self) -> Picture:
        state = STATES.get(self.complained)
        rates = np.array([self.of_stayers, self.of_quitters])
        prior, table = np.array([1 - self.prior, self.prior]), np.column_stack([1 - rates, rates])
        [(_, chance)] = naive_bayes.posteriors(prior, [table], [state])

        quits = 1 * (self.prior > X)
        complains = rates[quits] > Y
        possible = (complains == state) | (state is None)
        stayers, quitters = np.bincount(quits[possible], minlength=2)
        opacity = np.where(possible, 1, 0.15)
        dots = Dots(X, Y, colour=quits, hollow=~complains, opacity=opacity, size=0.85)
        return Picture(
            [self.crowd(dots), _mix(quitters, stayers, chance)],
            f"Of the {quitters + stayers:,} customers {WHO[self.complained]}, {quitters} quit.",
            {
                "Share who quit": f"{self.prior:.0%}",
                "Quitters who complain": f"{self.of_quitters:.0%}",
                "Stayers who complain": f"{self.of_stayers:.0%}",
                "Chance of quitting": f"{chance:.0%}",
            },
            layout="A;A;A;A;B",
            code=lines_of(naive_bayes.posteriors, "product = p", "product.sum()"),
        )

    def crowd(self, dots: Dots) -> Panel:
        hotspots: list[Mark] = []
        knobs: list[Mark] = [Handle(self.prior, 1.02, "Share who quit", sets_x="prior")]
        for who, left, right, colour in (
            ("quitters", 0, self.prior, 1),
            ("stayers", self.prior, 1, 0),
        ):
            rate, name = getattr(self, f"of_{who}"), f"Share of {who} who complain"
            knobs.append(Handle((left + right) / 2, rate, name, sets_y=f"of_{who}", colour=colour))
            for seen, edge in (("yes", 0), ("no", 1)):
                sets = {"complained": "unknown" if seen == self.complained else seen}
                hotspots.append(Hotspot(left, edge, right, rate, f"The {who} {WHO[seen]}", sets))
        edges = Segments(
            [self.prior, 0, self.prior],
            [0, self.of_quitters, self.of_stayers],
            [self.prior, self.prior, 1],
            [1.02, self.of_quitters, self.of_stayers],
        )
        return Panel(
            "1,000 customers",
            Axis(0, 1),
            Axis(0, 1.06),
            [dots, edges, *hotspots, *knobs],
            note="Filled dots complained.",
            legend={"Quits": 1, "Stays": 0},
            bare=True,
        )


def _mix(quitters: int, stayers: int, chance: float) -> Panel:
    marks = [
        Boxes([0, chance], 0.5, [chance, 1], 1, colour=[1, 0], glide=True),
        Label(0, 0.5, f"{quitters} quit", side="below", colour=1, bold=True),
        Label(1, 0.5, f"{stayers} stay", side="below", colour=0, bold=True),
    ]
    return Panel("Those who fit what you know", Axis(0, 1), Axis(0, 1), marks, bare=True)
