"""Plays on the luck of a split, on cross-validation, and on the luck that is left in it."""

from functools import cache
from typing import Any

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.teaching.plays.judge.comparing.contest import (
    CONTESTANTS,
    FOLDS,
    ContestPlay,
    floor_of,
    tree,
)
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import contour
from analytics.teaching.stage.marks import Boxes, Dots, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import slider
from analytics.teaching.textbook.judge.cross_validation import (
    cross_validate,
    deal,
    hold_out,
    summary,
)
from analytics.words import count, percent

SPLITS, SHUFFLES = 15, 8
TREE = tree(3)


def folds_slider() -> Any:
    return slider(FOLDS, "Folds", "How many groups the rows are dealt into.", 2, 10)


class SplitAgain(ContestPlay):
    def show(self) -> Film:
        x, y = self.cloud.xy, self.cloud.labels
        splits = [deal(y, FOLDS, seed) == 0 for seed in range(SPLITS)]
        scores = np.array([hold_out(x, y, held, TREE.learn) for held in splits])

        def frame(at: int) -> Picture:
            so_far, held = scores[: at + 1], splits[at]
            plane = self.plane(f"Split {at + 1}", *self.held_out_marks(TREE, held))
            newest = np.arange(at + 1) == at
            marks = [
                Boxes(0, so_far.min(), SPLITS + 1, so_far.max(), colour="accent", opacity=0.12),
                Dots(range(1, at + 2), so_far, colour="accent", size=1.2 + 0.7 * newest),
            ]
            across = Axis(0.3, SPLITS + 0.7, "Split", whole=True)
            chart = Panel(
                "Test accuracy", across, Axis(floor_of(scores), 1.02, percent=True), marks
            )
            shown = {"This split": scores[at], "Lowest": so_far.min(), "Highest": so_far.max()}
            caption = (
                f"The tree gets {scores[at] * held.sum():.0f} of the {held.sum()} hollow test rows "
                "right. Any that it gets wrong are ringed."
            )
            figures = {name: f"{score:.0%}" for name, score in shown.items()}
            return Picture([plane, chart], caption, figures, code=lines_of(hold_out))

        return Film(SPLITS, frame)


class RotateTheFolds(ContestPlay):
    folds: int = folds_slider()

    def show(self) -> Film:
        dealt = deal(self.cloud.labels, self.folds, 0)
        scores = TREE.fold_scores(self.cloud, self.folds)

        def frame(fold: int) -> Picture:
            done = scores[: fold + 1]
            turns = np.arange(len(done)) + 1
            marks: list[Mark] = [
                Boxes(turns - 0.3, 0, turns + 0.3, done, colour="accent", opacity=0.6)
            ]
            if fold < self.folds:
                plane = self.plane(f"Fold {fold + 1}", *self.held_out_marks(TREE, dealt == fold))
                figures = {"This fold": f"{scores[fold]:.0%}"}
                caption = (
                    f"A new tree learns from {count((dealt != fold).sum(), 'row')}, "
                    f"and is tested on the other {(dealt == fold).sum()}, which are hollow."
                )
                code = lines_of(cross_validate, "held = ", "yield")
            else:
                plane = self.plane("Every fold's tree", *self.boundaries(dealt), self.dots())
                mean, error = summary(scores)
                marks += [
                    Boxes(0, mean - error, self.folds + 1, mean + error, opacity=0.15),
                    Segments(0, mean, self.folds + 1, mean, width=2),
                ]
                figures = {"Mean": percent(mean), "Standard error": f"{100 * error:.1f} points"}
                caption = "The line is the folds' mean. The band is one standard error each way."
                code = lines_of(summary)
            figures["Rows tested"] = f"{(dealt <= fold).sum()} of {len(dealt)}"
            across = Axis(0.4, self.folds + 0.6, "Round", whole=True)
            chart = Panel("Test accuracy", across, Axis(0, 1.02, percent=True), marks)
            return Picture([plane, self.rounds(fold), chart], caption, figures, code=code)

        return Film(self.folds + 1, frame, 0.7)

    def boundaries(self, dealt: Ints) -> list[Mark]:
        rests = (self.cloud.take(dealt != fold) for fold in range(self.folds))
        return [contour(TREE.chances(rest), 0.5, opacity=0.4) for rest in rests]

    def rounds(self, now: int) -> Panel:
        """A row of blocks for each round so far, with its test fold hollow."""
        turn, fold = np.indices((min(now + 1, self.folds), self.folds)).reshape(2, -1) + 1
        style: Any = {
            "colour": np.where(turn == fold, "paper", "muted"),
            "opacity": np.where(turn == now + 1, 0.8, 0.3),
            "outline": "muted",
        }
        blocks = Boxes(fold - 0.46, turn - 0.38, fold + 0.46, turn + 0.38, **style)
        end = self.folds + 0.5
        axes = Axis(0.5, end, "Fold", whole=True), Axis(end, 0.5, "Round", whole=True)
        return Panel("Who learns, and who tests (hollow)", *axes, [blocks])


class Reshuffle(ContestPlay):
    folds: int = folds_slider()

    def show(self) -> Film:
        baseline = np.bincount(self.cloud.labels).max() / len(self.cloud)
        boundaries = [
            contour(own.chances(self.cloud), 0.5, colour=own.colour, width=2.5)
            for own in CONTESTANTS
        ]
        plane = self.plane("Three methods", *boundaries, self.dots())

        @cache
        def results(shuffle: int) -> Floats:
            scores = [own.fold_scores(self.cloud, self.folds, shuffle) for own in CONTESTANTS]
            return np.transpose(list(map(summary, scores))).round(9)

        def frame(shuffle: int) -> Picture:
            means, errors = results(shuffle)
            # The axis stays as it was for the first shuffle, unless a bar would leave it.
            lowest = min(results(0)[0].min() - 0.12, (means - errors).min())
            first, second, _ = order = np.argsort(-means, kind="stable")
            lead = means[first] - means[second]
            figures = {
                "Shuffle": str(shuffle + 1),
                "Winner": CONTESTANTS[first].name if lead else "A tie",
                "Its lead": f"{100 * lead:.1f} points",
                "Standard error": f"{100 * errors[first]:.1f} points",
            }
            caption = "A bar runs one standard error each way from the folds' mean. "
            if means[first] - errors[first] <= baseline:
                caption += f"None clearly beats guessing the commoner class, at {baseline:.0%}."
            else:
                verdict = "more than" if lead > errors[first] else "within"
                caption += f"The lead is {verdict} one standard error."
            panels = [plane, _ranking(means, errors, np.argsort(order), lowest)]
            return Picture(panels, caption, figures, code=lines_of(deal))

        return Film(SHUFFLES, frame, 0.8)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        methods = [own.method for own in CONTESTANTS]
        return "auto", {"methods": methods, "folds": self.folds, "rank_by": "accuracy"}


def _ranking(means: Floats, errors: Floats, places: Ints, lowest: float) -> Panel:
    """Each method keeps its marks, so that they glide to their new place."""
    colours, y = [own.colour for own in CONTESTANTS], -places
    marks: list[Mark] = [
        Segments(means - errors, y, means + errors, y, colour=colours, width=4, glide=True),
        Dots(means, y, colour=colours, size=2, symbol="circle", glide=True),
    ]
    for own, mean, row in zip(CONTESTANTS, means, y, strict=True):
        style: Any = {"colour": own.colour, "bold": True, "glide": True}
        marks.append(Label(mean, row + 0.28, f"{own.name} {mean:.0%}", **style))
    down = Axis(-2.5, 0.6, ticks=[(0, "1st"), (-1, "2nd"), (-2, "3rd")])
    across = Axis(lowest, 1.02, "Cross-validated accuracy", percent=True)
    return Panel("The ranking", across, down, marks, note="with standard errors")
