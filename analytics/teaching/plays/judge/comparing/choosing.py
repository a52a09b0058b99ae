"""Plays on choosing: a method's setting, the best of many models, and a method for the data."""

from functools import cache

import numpy as np

from analytics.teaching.plays.judge.comparing.contest import (
    CONTESTANTS,
    ContestPlay,
    floor_of,
    tree,
)
from analytics.teaching.plays.predict.trees.growing import TreePlay
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import bar_chart, cursor, regions
from analytics.teaching.stage.marks import (
    Boxes,
    Colour,
    Dots,
    Handle,
    Hotspot,
    Label,
    Mark,
    Polyline,
)
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import Play, dragged, slider
from analytics.teaching.stage.point_plays import Noise, SampleNumber, TwoClassPlay, accuracy
from analytics.teaching.textbook.judge.cross_validation import cross_validate
from analytics.words import count, listed, percent

DEPTHS = np.arange(1, 8)
MOST_TRIES, NEW_ROWS = 100, 10_000


class FitTheNoise(TwoClassPlay):
    """A grid search: a frame for each depth, and then the one that cross-validation chooses."""

    shapes = TreePlay.shapes
    fewest = 6
    noise: Noise = 0.4

    def show(self) -> Film:
        @cache
        def scores(depth: int) -> dict[str, float]:
            model = tree(depth).fit(self.cloud.xy, self.cloud.labels)
            return {
                "Training": accuracy(model, self.cloud),
                "Cross-validated": tree(depth).fold_scores(self.cloud).mean().round(9),
                "New rows": accuracy(model, self.new),
            }

        def frame(at: int) -> Picture:
            tried = DEPTHS[: at + 1]
            table = np.array([list(scores(int(depth)).values()) for depth in tried])
            depth = int(tried[-1])
            legend: dict[str, Colour] = {"Training": "muted", "Cross-validated": 3}
            caption = f"Depth {depth} is scored on its own training rows, and by five folds."
            if at == len(DEPTHS):
                by_training, depth, _ = DEPTHS[table.argmax(axis=0)].tolist()
                legend["New rows"] = 2
                caption = (
                    f"Cross-validation chooses depth {depth}, and training accuracy would choose "
                    f"{by_training}. Only now are the new rows looked at."
                )
            marks: list[Mark] = []
            for column, colour in zip(table.T, legend.values(), strict=False):
                marks.append(Polyline(tried, column, colour=colour, width=2.5))
                marks.append(cursor(depth, column[depth - 1], colour))
            across = Axis(0.5, len(DEPTHS) + 0.5, "Depth", whole=True)
            down = Axis(floor_of(table), 1.02, percent=True)
            panels = [
                self.plane(
                    f"Depth {depth}", *regions(tree(depth).chances(self.cloud)), self.dots()
                ),
                Panel("Accuracy", across, down, marks, legend=legend),
            ]
            figures = {name: percent(scores(depth)[name]) for name in legend}
            return Picture(panels, caption, figures, code=lines_of(cross_validate))

        return Film(len(DEPTHS) + 1, frame, 0.9)


class PeekAtTheTest(Play):
    tries: int = dragged(1, 1, MOST_TRIES, 1)
    rows: int = slider(100, "Test rows", "The same rows test every model.", 50, 1_000, 50)

    def show(self) -> Picture:
        random = np.random.default_rng(2)
        test, new = (
            random.binomial(rows, 0.5, MOST_TRIES)[: self.tries] / rows
            for rows in (self.rows, NEW_ROWS)
        )
        tried, best = np.arange(1, self.tries + 1), int(test.argmax())
        marks = [
            Dots(tried, test, colour="muted"),
            Polyline(tried, np.maximum.accumulate(test), colour=3),
            cursor(best + 1, test[best], 3),
            Polyline([self.tries] * 2, [0, 1], colour="accent", width=1, dashed=True),
            Handle(self.tries, 0.29, "Models tried", sets_x="tries", colour="accent"),
        ]
        axes = Axis(-4, MOST_TRIES + 4, "Models tried"), Axis(0.25, 0.75, percent=True)
        legend: dict[str, Colour] = {"Each model": "muted", "Best so far": 3}
        shares = {"Test rows": test[best], "New rows": new[best]}
        texts = [f"{share:.0%}" for share in shares.values()]
        axis = Axis(0, 1, percent=True)
        panels = [
            Panel("Test accuracy", *axes, marks, legend=legend),
            bar_chart("The winner", list(shares), list(shares.values()), axis, texts, [3, 2]),
        ]
        figures = {
            "Models tried": str(self.tries),
            "Winner on test rows": texts[0],
            "On new rows": texts[1],
        }
        caption = (
            f"With {count(self.tries, 'model')} tried, the winner gets {self.rows * test[best]:.0f} "
            f"of the {self.rows:,} test rows right, by tossing a coin."
        )
        return Picture(panels, caption, figures, layout="AAAAABBB")


class TryEveryShape(ContestPlay):
    shapes = {name: TreePlay.shapes[name] for name in ("Blobs", "Corners", "Spiral")}
    noise: Noise = 0.5
    sample: SampleNumber = 1

    def show(self) -> Picture:
        means = [own.fold_scores(self.cloud).mean().round(9) for own in CONTESTANTS]
        panels = []
        for own, mean in zip(CONTESTANTS, means, strict=True):
            marks = *regions(own.chances(self.cloud)), self.dots()
            panels.append(self.plane(own.name, *marks, bare=True, legend={}, note=f"{mean:.0%}"))
        best = [
            own.name for own, mean in zip(CONTESTANTS, means, strict=True) if mean == max(means)
        ]
        across, up, *_ = self.fields
        caption = f"Each figure is a cross-validated accuracy, from {across.name} and {up.name}."
        figures = {"Best here": listed(best)}
        code = lines_of(cross_validate)
        return Picture([*panels, self.menu()], caption, figures, layout="ABC;ABC;DDD", code=code)

    def menu(self) -> Panel:
        """A small picture of each shape, to click."""
        marks: list[Mark] = []
        for place, name in enumerate(self.shapes):
            x, cloud = 8 * place, self.but(shape=name).simulate(self.size, self.sample)
            corners = x - 3.4, -3.2, x + 3.4, 3.2
            is_shown = name == self.shape_name and not self.own
            marks += [
                Boxes(*corners, colour="accent", opacity=0.15 * is_shown, outline="muted"),
                Dots(x + cloud.x, cloud.y, colour=cloud.labels, size=0.55),
                Label(x, -3.2, name, side="below", bold=is_shown),
                Hotspot(*corners, name, {"shape": name}),
            ]
        axes = Axis(-4, 8 * len(self.shapes) - 4), Axis(-5, 3.3)
        return Panel("Choose a shape", *axes, marks, bare=True)
