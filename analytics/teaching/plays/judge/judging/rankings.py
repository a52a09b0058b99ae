"""Plays on every cut-off at once: the ROC curve, its area, and gains."""

from typing import Any

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.teaching.plays.judge.judging.score_sheet import (
    CUSTOMERS,
    DIAGONAL,
    ScoreSheet,
    area_under,
    bell,
    roc_panel,
    share_axis,
)
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import cursor
from analytics.teaching.stage.marks import Boxes, Handle, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import Play, dragged, slider
from analytics.teaching.textbook.judge import roc
from analytics.teaching.twenty_scores import OUTCOMES, SCORES
from analytics.words import percent


class BuildTheCurve(Play):
    source = "From the sample “Twenty scores”."

    def show(self) -> Film:
        order = np.argsort(SCORES)[::-1]
        scores, is_yes = np.array(SCORES)[order], np.array(list(OUTCOMES))[order] == "Y"
        x, y = np.transpose(list(roc.roc_curve(scores, is_yes)))

        def frame(taken: int) -> Picture:
            ends = x[:taken], y[:taken], x[1 : taken + 1], y[1 : taken + 1]
            marks: list[Mark] = [Segments(*ends, colour=1 * is_yes[:taken], width=4)]
            figures = {"Sensitivity": percent(y[taken]), "False positive rate": percent(x[taken])}
            caption = "The cut-off is above every score, so nobody is predicted to say yes."
            code = lines_of(roc.roc_curve, "across, up = ", "yield")
            if taken:
                word, way = ("yes", "up") if is_yes[taken - 1] else ("no", "right")
                caption = f"The customer with {scores[taken - 1]:.2f} is a {word}, so step {way}."
                code = lines_of(roc.roc_curve, "up +=" if is_yes[taken - 1] else "across +=")
            if taken == len(scores):
                marks.insert(0, area_under(x, y))
                figures["Area under the curve"] = f"{roc.auc(scores, is_yes):.2f}"
                caption += " Everyone is now above the cut-off, and the curve is complete."
            curve = roc_panel(*marks, cursor(x[taken], y[taken]), square=True)
            return Picture([curve, _score_list(scores, is_yes, taken)], caption, figures, code=code)

        return Film(len(scores) + 1, frame, 1.5)


def _score_list(scores: Floats, is_yes: Mask, taken: int) -> Panel:
    rows = np.arange(len(scores))
    style: Any = {"colour": 1 * is_yes, "opacity": np.where(rows < taken, 1, 0.35)}
    marks = [
        Boxes(0, -rows - 0.85, scores, -rows - 0.15, **style),
        Segments(0, -taken, 1, -taken, width=2, glide=True),
        Label(1, -taken, "cut-off", side="left", backed=True, glide=True),
    ]
    down = Axis(-len(scores) - 0.6, 0.6, ticks=[])
    legend = {"Really no": 0, "Really yes": 1}
    return Panel("Highest first", Axis(0, 1, "Score"), down, marks, legend=legend)


class PartTheScores(Play):
    quits: float = dragged(0.56, 0.24, 0.76, 0.02)
    stays: float = dragged(0.4, 0.24, 0.76, 0.02)
    spread: float = slider(
        0.08, "Spread", "The standard deviation in each class.", 0.02, 0.08, 0.01
    )

    def show(self) -> Picture:
        scores = np.add.outer([self.quits, self.stays], self.spread * bell(300)).ravel()
        rows = ScoreSheet(scores.round(9), np.arange(len(scores)) < len(scores) / 2)
        ranking = rows.ranking
        x, y = ranking.thinned().roc()
        widest = int(np.argmax(y - x))
        knobs = [
            Handle(self.quits, 0.85, "The quitters' mean", sets_x="quits", colour=1),
            Handle(self.stays, -0.85, "The stayers' mean", sets_x="stays", colour=0),
        ]
        curve = roc_panel(
            area_under(x, y),
            Segments(x[widest], x[widest], x[widest], y[widest], colour=3, width=2.5),
            Polyline(x, y, colour="accent", width=2.5),
            legend={"KS": 3},
            square=True,
        )
        figures = {
            "AUC": f"{ranking.auc():.2f}",
            "Height above the diagonal (KS)": f"{ranking.ks_distance():.2f}",
            "Spreads apart (Mahalanobis)": f"{abs(ranking.mahalanobis_distance()):.1f}",
        }
        caption = (
            "Pick one customer who quits and one who stays. "
            f"The quitter has the higher score {ranking.auc():.0%} of the time."
        )
        panels = [rows.score_panel(rows.bars(), *knobs), curve]
        return Picture(panels, caption, figures, code=lines_of(roc.auc))


class CallTheTop(Play):
    called: float = dragged(0.1, 0.01, 1, 0.01)

    def show(self) -> Picture:
        ranking = ScoreSheet.of_customers().ranking.by_percentile()
        (shares, found), at = ranking.gains(), round(100 * self.called)
        marks = [
            DIAGONAL,
            Segments(self.called, self.called, self.called, found[at], colour="muted"),
            Polyline(shares[: at + 1], found[: at + 1], colour="accent", width=2.5),
            Label(0.75, 0.55, "Calling\nat random", colour="muted"),
            Handle(self.called, found[at], "The share called", sets_x="called", colour="accent"),
        ]
        gains = Panel(
            "Gains", share_axis("Customers called"), share_axis("Quitters reached"), marks
        )

        tenths = np.arange(10) / 10
        quitting = np.diff(ranking.tp[::10]) / (CUSTOMERS / 10)
        left, right = tenths + 0.005, tenths + 0.095
        blocks = [
            Boxes(left, 0, right, 1, colour=0, opacity=0.25),
            Boxes(left, 0, right, quitting, colour=1),
            Boxes(self.called, 0, 1, 1, colour="paper", opacity=0.65),
            Segments(self.called, 0, self.called, 1, width=2),
        ]
        axes = share_axis("The list, highest score first"), share_axis("")
        panels = [gains, Panel("Share who quit, in each tenth", *axes, blocks)]
        figures = {
            "Called": f"{at}%",
            "Quitters reached": f"{found[at]:.0%}",
            "Lift": f"{found[at] / self.called:.2f}",
        }
        caption = (
            f"The top {at}% of the list holds {ranking.tp[at]:.0f} quitters. "
            f"As many calls at random would reach {self.called * ranking.tp[-1]:.0f}."
        )
        return Picture(panels, caption, figures)
