"""A play on why a majority beats its members, and when it does not."""

from functools import cache
from typing import Any

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.teaching.stage.marks import Boxes, Handle, Label, Mark, Polyline
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import Play, dragged, slider

SKILL, MOST_VOTERS = 0.7, 25
ROWS, SHOWN = 20_000, 20
SIZES = np.arange(1, MOST_VOTERS + 1, 2)  # odd, so that no vote is tied


@cache
def _simulate(alike: float) -> tuple[Mask, Floats]:
    """Whether each voter is right on the rows shown, and the majority's accuracy at each size."""
    random = np.random.default_rng(4)
    shared, own = random.normal(size=ROWS), random.normal(size=(MOST_VOTERS, ROWS))
    difficulty = np.sqrt(alike) * shared + np.sqrt(1 - alike) * own
    right = difficulty < np.quantile(difficulty, SKILL, axis=1, keepdims=True)
    majorities = 2 * right.cumsum(axis=0)[SIZES - 1] > SIZES[:, None]
    return right[:, :SHOWN].copy(), majorities.mean(axis=1)


class AddVoters(Play):
    voters: int = dragged(1, 1, MOST_VOTERS, 2)
    alike: float = slider(0, "How alike they are", "0 is independent, and 1 identical.", 0, 1, 0.1)

    def show(self) -> Picture:
        (right, accuracies), tried = _simulate(self.alike), self.voters // 2 + 1
        now = accuracies[tried - 1]
        marks = [
            Polyline([0, MOST_VOTERS + 1], SKILL, colour="muted", width=1.2, dashed=True),
            Label(MOST_VOTERS - 5, SKILL, "One voter", side="below", colour="muted"),
            Polyline(SIZES[:tried], accuracies[:tried], colour="accent", width=2.5),
            Handle(self.voters, now, "The number of voters", sets_x="voters", colour="accent"),
        ]
        axes = Axis(-1, MOST_VOTERS + 2, "Voters", whole=True), Axis(0.6, 1.02, percent=True)
        panels = [_ballots(right[: self.voters]), Panel("The majority's accuracy", *axes, marks)]
        figures = {
            "Voters": str(self.voters),
            "Each is right": f"{SKILL:.0%}",
            "The majority is right": f"{now:.0%}",
        }
        caption = f"Each row is a voter, and each column a customer. The figures are for {ROWS:,} customers."
        return Picture(panels, caption, figures)


def _ballots(right: Mask) -> Panel:
    voters = len(right)
    y, x = np.indices(right.shape).reshape(2, -1)
    vacant = np.arange(voters, MOST_VOTERS)
    marks: list[Mark] = [
        Boxes(0, -vacant - 0.1, SHOWN, -vacant - 0.9, colour="faint", opacity=0.25),
        Boxes(x, -y, x + 1, -y - 1, **_coloured(right.ravel())),
        Boxes(x[:SHOWN], 1, x[:SHOWN] + 1, 3, **_coloured(2 * right.sum(axis=0) > voters)),
    ]
    down = Axis(-MOST_VOTERS - 0.3, 3.5, ticks=[(2, "Majority"), (-voters / 2, "Voters")])
    across = Axis(-0.2, SHOWN + 0.2, "Customers", ticks=[])
    return Panel("The votes", across, down, marks, legend={"Right": "faint", "Wrong": "bad"})


def _coloured(right: Mask) -> dict[str, Any]:
    return {"colour": np.where(right, "faint", "bad"), "outline": "paper"}
