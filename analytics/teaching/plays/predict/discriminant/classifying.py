"""Plays on how discriminant analysis assigns a row: by distance, prior and spread."""

from typing import Any, Literal, cast

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.methods.discriminant.model import CanonicalModel
from analytics.teaching.plays.predict.discriminant.groups import CentroidPlay
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import GRID, bar_chart, regions
from analytics.teaching.stage.marks import Boxes, Handle, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.textbook.predict.discriminant import discriminant_functions, posteriors
from analytics.words import percent


class FindTheNearerCentroid(CentroidPlay):
    x: float = dragged(1.3, -EDGE, EDGE)
    y: float = dragged(-0.2, -EDGE, EDGE)

    def show(self) -> Picture:
        row, (across, up, _, classes) = np.array([self.x, self.y]), self.fields
        gaps = row - self.centroids
        plain = np.linalg.norm(gaps, axis=1)
        scaled = np.sqrt(np.sum(gaps @ np.linalg.inv(self.pooled) * gaps, axis=1))
        _, function = discriminant_functions(self.cloud.xy, self.cloud.labels)
        [p] = posteriors(row[None] @ function, self.centroids @ function, np.full(2, 0.5))
        x, y = self.centroids.T
        marks = [
            self.dots(opacity=0.5),
            *(self.ellipse(label, self.pooled, scaled[label]) for label in (0, 1)),
            Segments(x, y, self.x, self.y, dashed=True),
            *self.centroid_marks(),
            Handle(self.x, self.y, "The new row", sets_x="x", sets_y="y", colour="accent"),
        ]
        panels = [self.plane("The rows", *marks)]
        for title, name, distances, most in (
            ("By a ruler", "Euclidean distance", plain, 6),
            ("In standard deviations", "Mahalanobis distance", scaled, 12),
        ):
            texts, axis = [f"{one:.1f}" for one in distances], Axis(0, most, name)
            panels.append(bar_chart(title, classes, distances, axis, texts, [0, 1]))
        figures = {
            across.name: across.text(self.x),
            up.name: up.text(self.y),
            "Assigned to": f"{classes[p.argmax()]} ({p.max():.0%})",
        }
        caption = (
            "All the places on an oval are equally typical of its class. The smaller oval wins."
        )
        return Picture(panels, caption, figures, code=lines_of(posteriors))


class WeighThePriors(CentroidPlay):
    prior: float = dragged(0.5, 0.02, 0.98, 0.01)  # of class 1
    covariance: Literal["pooled", "separate"] = option(
        "pooled", "Spreads", "Whether the classes share one spread, or each has its own."
    )

    def probabilities(self, model: CanonicalModel, xy: Floats) -> Floats:
        """Of class 1. The model's priors are equal, so Bayes' rule only has to multiply by ours."""
        products = model.estimate(np.asfortranarray(xy)) * [1 - self.prior, self.prior]
        return np.asarray(products[:, 1] / products.sum(axis=1))

    def show(self) -> Picture:
        model = cast(CanonicalModel, self.fit("discriminant", covariance=self.covariance))
        is_right = (self.probabilities(model, self.new.xy) > 0.5) == self.new.labels
        figures = {}
        for label in np.unique(self.new.labels):
            found = is_right[self.new.labels == label].mean()
            figures[f"“{self.fields.classes[label]}” found in new rows"] = percent(found)
        marks = *regions(self.probabilities(model, GRID)), self.dots(), *self.centroid_marks()
        panels = [self.plane("The boundary", *marks), self.bells(model), self.prior_panel()]
        caption = (
            "Each bell's area is its class's prior. A row goes to the higher bell at its score."
        )
        layout = "AAAABBB;AAAABBB;AAAABBB;AAAACCC"
        return Picture(panels, caption, figures, layout=layout, code=lines_of(posteriors))

    def bells(self, model: CanonicalModel) -> Panel:
        """The scores that the classes have, and the normal curves that the model takes for them."""
        way = np.sign(model.centroids[1, 0])  # so that class 1 is on the right
        means, priors = way * model.centroids[:, 0], (1 - self.prior, self.prior)
        along = np.linspace(means[0] - 3.5, means[1] + 3.5, 141)
        scores = way * model.functions(np.asfortranarray(self.cloud.xy))[:, 0]
        marks = self.histograms(scores, along[::5], priors)
        spreads = np.ravel(model.covariances) ** 0.5
        for label, (mean, spread) in enumerate(zip(means, spreads, strict=True)):
            bell = np.exp(-(((along - mean) / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))
            marks.append(Polyline(along, priors[label] * bell, colour=label, width=2.5, glide=True))
        across = Axis(along[0], along[-1], "Score on the discriminant function", ticks=[])
        up = Axis(0, max(0.6, 0.25 / spreads.min()), ticks=[])
        return Panel("The model's bells", across, up, marks, note="bars show the dots")

    def prior_panel(self) -> Panel:
        marks = [
            Boxes([0, self.prior], -0.4, [self.prior, 1], 0.4, colour=[1, 0], opacity=0.7),
            Handle(self.prior, 0, "The prior", sets_x="prior", colour="accent"),
        ]
        title = f"Prior of “{self.fields.classes[1]}”: {self.prior:.0%}"
        return Panel(title, Axis(0, 1), Axis(-1, 1), marks, bare=True)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "discriminant", {"covariance": self.covariance}
