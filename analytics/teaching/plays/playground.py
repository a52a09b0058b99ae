"""The playground: several classifiers on the same points, side by side."""

from typing import Any, Literal

import numpy as np

from analytics.base.options import option
from analytics.errors import InputError
from analytics.teaching.stage.layers import grid, regions
from analytics.teaching.stage.pictures import Panel, Picture
from analytics.teaching.stage.point_plays import Size, TwoClassPlay, accuracy
from analytics.words import count, listed

MOST_METHODS = 6
GRID = grid(44)
NAMES = {
    "logistic": "Logistic",
    "discriminant": "Discriminant",
    "naive_bayes": "Naive Bayes",
    "cart": "Tree",
    "knn": "Neighbours",
    "svm": "SVM",
    "mlp": "Network",
    "random_forest": "Forest",
    "gradient_boosting": "Boosting",
}
Classifier = Literal[
    "logistic", "discriminant", "naive_bayes", "cart", "knn", "svm", "mlp", "random_forest",
    "gradient_boosting",
]  # fmt: skip


class Playground(TwoClassPlay):
    """Each method has its defaults from Build."""

    methods: tuple[Classifier, ...] = option(
        ("logistic", "cart", "knn", "svm", "mlp", "random_forest"),
        "Methods",
        "Up to six. One more takes the place of the first.",
        labels=NAMES,
    )
    size: Size = 150

    @property
    def holds_out(self) -> bool:
        """Points that are drawn here may have nothing in common with the shape."""
        return not self.own

    def show(self) -> Picture:
        if not (methods := self.methods[-MOST_METHODS:]):
            return Picture([self.plane("Your points", self.dots())], "Choose a method.")
        panels, right = zip(*map(self.panel, methods), strict=True)
        best = [NAMES[key] for key, own in zip(methods, right, strict=True) if own == max(right)]
        caption = self.baseline()
        if len(best) < len(methods):
            caption += f" Best: {listed(best)}, though a small lead can be luck."
        layout = ("A", "AB", "ABC", "AB;CD", "ABC;DE.", "ABC;DEF")[len(methods) - 1]
        return Picture(panels, caption, layout=layout)

    def baseline(self) -> str:
        """The score to beat, which is high when one class is rare."""
        commonest = np.bincount(self.cloud.labels).argmax()
        return (
            f"Always guessing “{self.fields.classes[commonest]}” scores "
            f"{np.mean(self.new.labels == commonest):.0%} on the {count(len(self.new), 'new row')}."
        )

    def panel(self, method: str) -> tuple[Panel, float]:
        """The method's picture, and its accuracy on new rows."""
        try:
            model = self.fit(method)
        except InputError:
            title = f"{NAMES[method]} cannot be fitted to these points"
            return self.plane(title, self.dots(), bare=True, legend={}), -np.inf
        training, new = accuracy(model, self.cloud), accuracy(model, self.new)
        marks = [*regions(model.estimate(GRID)[:, 1]), self.dots(size=1.15)]
        note = f"{new:.0%} ({training:.0%})"
        return self.plane(NAMES[method], *marks, note=note, bare=True, legend={}), new

    def resolved(self) -> dict[str, Any]:
        return super().resolved() | {"methods": self.methods[-MOST_METHODS:]}
