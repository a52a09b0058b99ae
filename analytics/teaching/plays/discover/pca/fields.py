"""Plays on the fields that go into components: their units, and many of them at once."""

from functools import cache
from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.teaching.plays.discover.pca.collapsing import correlated
from analytics.teaching.plays.discover.pca.plane_axes import FIRST, LOST, PUPIL, upright
from analytics.teaching.stage.clouds import FieldScale
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import bar_chart
from analytics.teaching.stage.marks import Boxes, Dots, Hotspot, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import Play, dragged
from analytics.teaching.textbook.discover import pca
from analytics.words import count, percent, with_minus

SUBJECTS = ("Maths", "Physics", "Chemistry", "English", "History", "French")


class ChangeTheUnits(Play):
    out_of: Literal[10, 100, 1000] = option(
        100, "Maths is out of", "The same results, written with other numbers."
    )
    standardise: bool = option(False, "Standardise", "First give both fields the same spread.")

    def marks(self) -> Floats:
        marks = (55 + 15 * correlated(0.5)) * [self.out_of / 100, 1]
        return pca.standardise(marks) if self.standardise else marks

    def show(self) -> Picture:
        marks = self.marks()
        centre, unit = marks.mean(axis=0), marks.std(axis=0, ddof=1).max()
        variances, weights = pca.components(marks - centre)
        first, (x, y) = upright(weights)[:, 0], ((marks - centre) / unit).T
        names = [f"Maths, out of {self.out_of:,}", "Physics, out of 100"]
        if self.standardise:
            names = [f"{subject}, standardised" for subject in SUBJECTS[:2]]
        across, up = (FieldScale(*field, unit).axis for field in zip(names, centre, strict=True))
        (x0, y0), (x1, y1) = np.outer([-5, 5], first)
        drawn = [Segments(x0, y0, x1, y1, colour=FIRST, width=2.5), Dots(x, y, colour=PUPIL)]
        texts = [f"{weight:.2f}" for weight in first]
        panels = [
            Panel("Both axes on one scale", across, up, drawn, square=True),
            bar_chart(
                "The first component's weights", SUBJECTS[:2], first, Axis(0, 1.25), texts, FIRST
            ),
        ]
        caption = f"A pupil's score is {texts[0]} times maths plus {texts[1]} times physics."
        figures = {"The first component keeps": percent(variances[0] / variances.sum())}
        code = lines_of(pca.standardise if self.standardise else pca.components)
        return Picture(panels, caption, figures, layout="AAAABBB;AAAA...", code=code)


@cache
def six_marks() -> Floats:
    """Each mark is part general ability, part a bent for sciences or for arts, and part luck."""
    random = np.random.default_rng(0)
    ability, bent = random.normal(size=(2, 300, 1))
    luck = random.normal(0, [0.4, 0.4, 0.5, 0.4, 0.45, 0.5], (300, 6))
    return np.asarray(0.75 * ability + 0.52 * bent * [1, 1, 0.8, -1, -0.9, -0.8] + luck)


class KeepComponents(Play):
    kept: int = dragged(1, 1, len(SUBJECTS), 1)

    def show(self) -> Picture:
        eigenvalues, weights = pca.components(pca.standardise(six_marks()))
        loadings = pca.loadings(eigenvalues, upright(weights))[:, : self.kept]
        shares = eigenvalues[: self.kept] / len(SUBJECTS)
        figures = {"Components kept": str(self.kept), "Variance kept": percent(shares.sum())}
        caption = (
            f"With {count(self.kept, 'score')} in place of six marks, "
            f"{abs(1 - shares.sum()):.0%} of the variance is lost."
        )
        panels = [_scree(shares), _loadings(loadings)]
        return Picture(panels, caption, figures, layout="AABBB", code=lines_of(pca.loadings))


def _scree(shares: Floats) -> Panel:
    """A column to press for each component. Only those that are kept show their bars."""
    places = np.arange(1, len(SUBJECTS) + 1)
    kept = places[: len(shares)]
    marks: list[Mark] = [
        Boxes(places - 0.42, 0, places + 0.42, 0.7, colour="faint", opacity=0.4),
        Boxes(kept - 0.42, 0, kept + 0.42, shares, colour=FIRST),
    ]
    for at in places.tolist():
        share = shares[at - 1] if at in kept else 0
        marks += [
            Label(at, share, f"{share:.0%}" if at in kept else "?", side="above"),
            Hotspot(at - 0.5, 0, at + 0.5, 0.7, f"Keep {count(at, 'component')}", {"kept": at}),
        ]
    across = Axis(
        0.5, len(SUBJECTS) + 0.5, "Component", ticks=[(at, str(at)) for at in places.tolist()]
    )
    return Panel("Scree plot", across, Axis(0, 0.7, "Share of the variance", percent=True), marks)


def _loadings(loadings: Floats) -> Panel:
    """A column of bars for each component, to the right or left of its own zero."""
    rows, columns = np.indices(loadings.shape).reshape(2, -1)
    values, zeros = loadings.ravel(), 1 + np.arange(loadings.shape[1])
    colours = np.where(values < 0, LOST, PUPIL)
    marks: list[Mark] = [
        Boxes(columns + 1, -rows - 0.3, columns + 1 + values / 2, 0.3 - rows, colour=colours),
        Segments(zeros, -5.5, zeros, 0.5, colour="muted", width=1),
    ]
    if len(zeros) <= 3:  # more leave no room for figures
        for (row, column), value in np.ndenumerate(loadings):
            text = with_minus(f"{value:z.1f}")
            marks.append(Label(column + 1, -row, text, side="left" if value > 0 else "right"))
    ticks = [(at, str(at)) for at in zeros.tolist()]
    across = Axis(0.45, max(len(zeros), 3) + 0.55, "Component", ticks=ticks)
    down = Axis(-5.5, 0.5, ticks=[(-row, name) for row, name in enumerate(SUBJECTS)])
    return Panel("Loadings", across, down, marks, legend={"Rises with it": PUPIL, "Falls": LOST})
