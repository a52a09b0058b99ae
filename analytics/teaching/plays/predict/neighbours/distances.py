"""Plays on what spoils a distance: an input's units, and inputs that mean nothing."""

from dataclasses import replace

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.teaching.plays.predict.neighbours.voting import (
    ERRORS,
    KNOB_HEIGHT,
    MAP,
    NeighbourPlay,
)
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import bar_chart, cursor, regions, track
from analytics.teaching.stage.marks import Mark, Polyline
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import dragged, slider
from analytics.teaching.stage.point_plays import MAX_POINTS, NEW_POINTS
from analytics.teaching.textbook.predict.neighbours import nearest, squared_distances, standardise
from analytics.words import percent

MOST_USELESS, AT_A_TIME = 20, 2
# The useless inputs of the training rows, and then those of the query and the new rows.
KNOWN, ASKED = np.split(
    np.random.default_rng(0).normal(size=(MAX_POINTS + 1 + NEW_POINTS, MOST_USELESS)), [MAX_POINTS]
)


class RescaleAField(NeighbourPlay):
    times: int = slider(
        1, "Multiply by", "Write the upright field in units this many times smaller.", 1, 100
    )
    standardised: bool = option(
        False, "Standardise", "Measure each field in its own standard deviations."
    )

    def measured(self, xy: Floats) -> Floats:
        units = np.array([self.fields.across.unit, self.times * self.fields.up.unit])
        return standardise(xy * units, self.cloud.xy * units) if self.standardised else xy * units

    def show(self) -> Picture:
        [rows], (across, up, *_) = self.neighbours(self.query[None]), self.fields
        name = up.name if self.times == 1 else f"{up.name} × {self.times}"
        axis = replace(
            up.axis, title=name, origin=self.times * up.origin, unit=self.times * up.unit
        )
        variances = self.measured(self.cloud.xy).var(axis=0)
        shares = variances / variances.sum()
        texts, bars = [f"{share:.0%}" for share in shares], Axis(0, 1.2, ticks=[])
        panels = [
            self.plane("The predictions", *regions(self.shares(MAP)), *self.asking(rows), y=axis),
            bar_chart("Share of the squared distances", [across.name, name], shares, bars, texts),
            self.tally(rows),
        ]
        figures = {"Wrong on new rows": percent(self.error(self.new, self.neighbours(self.new.xy)))}
        caption = "Every place on the dashes is equally far from the new row, by the numbers used."
        code = lines_of(standardise if self.standardised else squared_distances)
        return Picture(panels, caption, figures, code=code)


class AddUselessInputs(NeighbourPlay):
    """Each useless input is a random number that varies as much as a real one does."""

    useless: int = dragged(0, 0, MOST_USELESS, AT_A_TIME)

    def show(self) -> Picture:
        asked = np.vstack([self.query, self.new.xy])
        distances = squared_distances(asked, self.cloud.xy) / self.cloud.xy.var(axis=0).mean()
        counts, errors = np.arange(0, self.useless + 1, AT_A_TIME), []
        for added in counts:
            latest = slice(max(added - AT_A_TIME, 0), added)
            distances += squared_distances(
                ASKED[: len(asked), latest], KNOWN[: len(self.cloud), latest]
            )
            neighbours = nearest(distances, self.voters)
            errors.append(self.error(self.new, neighbours[1:]))
        rows, [true] = neighbours[0], self.neighbours(self.query[None])
        marks = [self.reach(self.query, true), *self.spokes(self.query, rows), self.knob(rows)]
        curve: list[Mark] = [
            Polyline(counts, errors, colour=2, width=2.5),
            cursor(self.useless, errors[-1], 2),
            *track("useless", "Useless inputs", self.useless, 0, MOST_USELESS, KNOB_HEIGHT),
        ]
        axes = Axis(-1, MOST_USELESS + 1, "Useless inputs"), ERRORS
        panels = [self.plane("The two real inputs", *marks), Panel("New rows wrong", *axes, curve)]
        figures = {"Useless inputs": str(self.useless), "Wrong on new rows": percent(errors[-1])}
        caption = (
            f"Neighbours that are also nearest by the two real inputs (within the dashes): "
            f"{np.isin(rows, true).sum()} of {len(rows)}."
        )
        return Picture(panels, caption, figures, code=lines_of(squared_distances))
