"""Takes a field of scores for a model's answers, so that it can be judged beside other models."""

from typing import ClassVar, Literal, Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.base.options import option
from analytics.base.variable import Variable, numbers_of
from analytics.dataset.dataset import Dataset
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.existing_score.model import ScoreModel, scores_in
from analytics.stats.calibration import platt_scaling
from analytics.words import number

MAX_CHOICES = 8
CLEARLY = 2  # standard errors
TOPS = {"probability": 1, "percent": 100, "complement": 1}


class ExistingScore(Predictor):
    """Judges a column of scores from anywhere, such as a credit score or another tool's model."""

    key = "existing_score"
    title = "Existing score"
    targets = ("flag", "number")
    takes_inputs = False
    auto_by_default = False
    example = {"score": "age", "scale": "points"}
    kinds: ClassVar[dict[str, tuple[str, ...]]] = {f"scale={scale}": ("flag",) for scale in TOPS}

    score: str | None = option(
        None,
        "Score field",
        "Each row's score, or its prediction of a numeric target.",
        widget="field",
        levels=("continuous", "ordinal", "flag"),
        blank="choose one",
    )
    scale: Literal["probability", "percent", "complement", "points"] | None = option(
        None,
        "Its scale",
        "Points become predictions along a curve or a line, which is fitted to the training rows and "
        "keeps their order. Automatic takes probabilities, and predictions of a number, as they are.",
        labels={
            "probability": "Probability of the positive class",
            "percent": "The same, in percent",
            "complement": "Probability of the other class",
            "points": "Points on any scale",
        },
        tunable=False,
    )

    @property
    def learns_from_rows(self) -> bool:
        return self.scale == "points"

    def resolve_options(self, data: Dataset, target: str | None) -> Self:
        name = self.score or _only_candidate(data, target)
        if name == target:
            raise InputError(f"{name} is the target, so it cannot be the score too.")
        scores = numbers_of(data.column(name), name)
        if self.scale is None and target and ((scores < 0) | (scores > 1)).any():
            has_classes = Variable.learn(data.field(target), data.column(target)).is_category
            return self.but(score=name, scale="points" if has_classes else None)
        return self.but(score=name)

    def fit(self, cases: Cases) -> ScoreModel:
        scores = scores_in(cases.inputs[0], cases.x)
        if not (known := ~np.isnan(scores)).any():
            raise InputError(
                f"{self.score} is missing in every training row. Choose another field."
            )
        rows, scores = cases.take(known), scores[known]
        if self.scale == "points":
            return ScoreModel(cases, *_fitted_line(scores, rows), is_fitted=True)
        if not cases.classes:
            if self.scale:
                raise InputError(
                    f"{cases.target.name} holds numbers, so {self.score} is no probability. "
                    "Leave its scale automatic."
                )
            return ScoreModel(cases, 1, 0)
        top = TOPS[self.scale or "probability"]
        if len(outside := scores[(scores < 0) | (scores > top)]):
            raise InputError(
                f"{self.score} holds {number(outside[0])}, which is not from 0 to {top}. "
                "Set its scale to points."
            )
        if self.scale is None and _correlation(scores, rows) * np.sqrt(len(rows)) < -CLEARLY:
            raise self._which_class(cases)
        return ScoreModel(cases, *((-1, 1) if self.scale == "complement" else (1 / top, 0)))

    def _which_class(self, cases: Cases) -> Ambiguous:
        positive, other = (cases.target.labels[k] for k in (cases.positive, 1 - cases.positive))
        return Ambiguous(
            f"{self.score} is clearly lower for “{positive}” than for “{other}”. Which class is it "
            "the probability of? Set “Its scale” (`scale`).",
            [
                Choice(label=f"Of “{other}”", options={"scale": "complement"}),
                Choice(label=f"Of “{positive}”", options={"scale": "probability"}),
            ],
        )


def _only_candidate(data: Dataset, target: str | None) -> str:
    names = [name for name, field in data.fields.items() if field.level == "continuous"]
    names = [name for name in names if name != target and data.field(name).role != "weight"]
    if len(names) == 1 and data.field(names[0]).role == "input":
        return names[0]
    choices = [Choice(label=name, options={"score": name}) for name in names[-MAX_CHOICES:]]
    raise Ambiguous("Which field holds the scores? Set “Score field” (`score`).", choices)


def _correlation(scores: Floats, rows: Cases) -> float:
    """Of the scores with the positive class."""
    (xx, xy), (_, yy) = np.cov(scores, rows.y == rows.positive, aweights=rows.weights, bias=True)
    return float(xy / np.sqrt(xx * yy)) if xx * yy else 0.0


def _fitted_line(scores: Floats, rows: Cases) -> tuple[float, float]:
    """The slope and intercept: of the log odds for classes, or by least squares for a number."""
    centre, width = float(np.median(scores)), float(np.ptp(scores)) or 1.0
    z = (scores - centre) / width
    if rows.classes:
        sign = 1 if _correlation(z, rows) >= 0 else -1  # low scores may mark the class
        slope, intercept = platt_scaling(sign * z, rows.y == rows.positive, rows.weights)
        slope *= sign
    else:
        terms, root = np.column_stack([z, np.ones(len(z))]), np.sqrt(rows.weights)
        slope, intercept = np.linalg.lstsq(terms * root[:, None], rows.y * root)[0]
    return slope / width, intercept - slope * (centre / width)
