"""A play on leakage: fields of pure noise pass a test that helped to choose them."""

from functools import cached_property

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.options import option
from analytics.teaching.stage.clouds import predicted_classes, trained
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import bar_chart, share_axis
from analytics.teaching.stage.marks import Boxes, Dots, Label, Mark
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import Play, slider
from analytics.teaching.textbook.prepare import recipe

ROWS, NEW_ROWS, KEPT, REACH = 120, 2_000, 12, 0.55
TRAINING, TEST = slice(72), slice(72, ROWS)
COIN = np.arange(NEW_ROWS) % 2
PARTS = ("Training rows", "Test rows", "New rows")


class Leak(Play):
    early: bool = option(True, "Pick using the test rows", "As well as the training rows.")
    fields: int = slider(
        300, "Fields of noise", "None has anything to do with the target.", 20, 400, 20
    )
    sample: int = slider(1, "Sample", "Another set of random numbers.", 1, 20)

    @cached_property
    def noise(self) -> Floats:
        return np.random.default_rng(self.sample).normal(size=(ROWS, self.fields))

    @cached_property
    def picked(self) -> Ints:
        seen = slice(ROWS) if self.early else TRAINING
        return recipe.best_fields(self.noise[seen], COIN[seen], KEPT)

    @cached_property
    def accuracies(self) -> Floats:
        """On each of the `PARTS`. The model itself always learns from the training rows alone."""
        x, new = self.noise[:, self.picked], np.random.default_rng(0).normal(size=(NEW_ROWS, KEPT))
        model = trained("logistic", x[TRAINING], COIN[TRAINING])
        parts = (x[TRAINING], COIN[TRAINING]), (x[TEST], COIN[TEST]), (new, COIN)
        return np.array([np.mean(predicted_classes(model, x) == y) for x, y in parts])

    def show(self) -> Film:
        seen = "all the rows" if self.early else "the training rows alone"
        captions = (
            "Each dot is a field of random numbers. By luck, some go with the coin and some against it.",
            f"These {KEPT} fields match the coin best on {seen}.",
            "A model of those fields learns from the training rows.",
            "In the test, a field helps only if its luck runs the same way again: the green corners.",
            f"On {NEW_ROWS:,} rows that played no part in the picking, it is no better than guessing.",
        )
        return Film(len(captions), lambda at: self.picture(at, captions[at]), 0.5)

    def picture(self, stage: int, caption: str) -> Picture:
        x, y = (recipe.correlations(self.noise[part], COIN[part]) for part in (TRAINING, TEST))
        corners = [-REACH, REACH]
        marks: list[Mark] = [
            Boxes(0, 0, corners, corners, colour="good", opacity=0.12),
            Label(REACH, REACH, "Same luck in both", side="below", colour="good"),
            Dots(x, y, colour="muted", opacity=0.45, size=0.8),
        ]
        figures = {"Fields": str(self.fields)}
        if stage:
            x, y = x[self.picked], y[self.picked]
            marks.append(Dots(x, y, colour=1, size=1.5))
            figures["Picked, with the same luck in both"] = f"{(x * y > 0).sum()} of {KEPT}"
        across, up = (Axis(-REACH, REACH, f"Correlation in {part.lower()}") for part in PARTS[:2])
        known = self.accuracies * (np.arange(3) < stage - 1)
        texts = [f"{share:.0%}" if share else "?" for share in known]
        axis = share_axis(1.25)
        panels = [
            Panel("The fields", across, up, marks, legend={"Picked": 1}, square=True),
            bar_chart("Tosses predicted rightly", PARTS, known, axis, texts),
        ]
        code = lines_of(recipe.best_fields if stage else recipe.correlations)
        return Picture(panels, caption, figures, code=code)
