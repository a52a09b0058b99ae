"""What the plays on logistic regression share: one input, an S-curve, and Newton's steps."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.random import Generator

from analytics.arrays import Floats, Ints
from analytics.teaching.stage.clouds import EDGE, Cloud, Fields, FieldScale
from analytics.teaching.stage.code import CodeLines, lines_of
from analytics.teaching.stage.marks import Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel
from analytics.teaching.stage.point_plays import JudgedPlay, Size
from analytics.teaching.stage.shapes import Shape, Shaped
from analytics.teaching.textbook.predict.logistic import NewtonStep, logistic_regression

ALONG = np.linspace(-EDGE, EDGE, 121)
PROBABILITIES = [(0.0, "0%"), (0.25, "25%"), (0.5, "50%"), (0.75, "75%"), (1.0, "100%")]
MOST_STEPS, LEAST_GAIN = 12, 0.001


def by_log_odds(log_odds: Callable[[Floats], Floats]) -> Shape:
    """Points at heights 0 and 1. Without noise, the sign of the log odds decides which."""

    def scatter(random: Generator, n: int, noise: float) -> Shaped:
        x = random.uniform(-2.8, 2.8, n)
        labels = 1 * (log_odds(x) + 2 * noise * random.logistic(size=n) > 0)
        return x, 1.0 * labels, labels

    return scatter


class SCurve(NamedTuple):
    constant: float | Floats
    slope: float | Floats

    def log_odds(self, x: Any) -> Any:
        return self.constant + self.slope * x

    def at(self, x: Any) -> Any:
        return scipy.special.expit(self.log_odds(x))

    def given(self, cloud: Cloud) -> Floats:
        """The probability that it gives to each row's own class."""
        return np.asarray(scipy.special.expit(self.log_odds(cloud.x) * (2 * cloud.labels - 1)))

    def likelihood(self, cloud: Cloud) -> Any:
        """Per row: the geometric mean of `given`. Columns of curves give one for each."""
        signed = self.log_odds(cloud.x) * (2 * cloud.labels - 1)
        return np.exp(-np.logaddexp(0, -signed).mean(axis=-1))

    def mark(self, **style: Any) -> Polyline:
        return Polyline(ALONG, self.at(ALONG), **{"width": 2.5, **style})

    def misses(self, cloud: Cloud, **style: Any) -> Segments:
        x, labels = cloud.x, cloud.labels
        return Segments(x, labels, x, self.at(x), colour=labels, opacity=0.45, **style)


def newton_steps(x: Floats, labels: Ints) -> list[NewtonStep]:
    """Until a step gains next to nothing. Classes that do not overlap would go on for ever."""
    steps: list[NewtonStep] = []
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        for step in logistic_regression(x, 1.0 * labels, max_iter=MOST_STEPS + 1):
            if steps and not steps[-1].deviance - step.deviance > LEAST_GAIN:
                break
            steps.append(step)
    return steps


def progress(steps: list[NewtonStep], at: int) -> str:
    """What Newton's method has done by this step."""
    if at < len(steps) - 1:
        start = "It starts with no slope, so every row has the same probability."
        return "Each step aims at where the top of the likelihood seems to be." if at else start
    if steps[at].deviance < 1:
        return (
            "The classes do not overlap, so a steeper curve is always better. This is separation."
        )
    if at == MOST_STEPS:
        return f"It is still climbing, but the picture stops after {MOST_STEPS} steps."
    return "Another step would gain next to nothing, so it stops."


def newton_lines(at: int) -> CodeLines:
    lines = ("gradient = ", "b = b + step") if at else ("b = np.zeros", "b[0] = ")
    return lines_of(logistic_regression, *lines)


def probability_axis(name: str, margin: float = 0.08) -> Axis:
    return Axis(-margin, 1 + margin, f"Probability of “{name}”", ticks=PROBABILITIES)


class SCurvePlay(JudgedPlay):
    """A point's height is its class."""

    shapes = {
        "Rising": by_log_odds(lambda x: x - 0.2),
        "Falling": by_log_odds(lambda x: -x),
        "Rare": by_log_odds(lambda x: x - 2),
        "Both ends": by_log_odds(lambda x: 2 * abs(x) - 3),
    }
    simulated = Fields(FieldScale("Bill", 60, 15), FieldScale(""), "Customer", ("Stays", "Quits"))
    fewest = 2
    size: Size = 60

    @cached_property
    def drawn(self) -> Cloud:
        points = super().drawn
        labels = 1 * (points.y > 0.5)
        return Cloud(np.column_stack([points.x, labels]), labels)

    @cached_property
    def steps(self) -> list[NewtonStep]:
        return newton_steps(self.cloud.xy[:, :1], self.cloud.labels)

    @property
    def fitted(self) -> SCurve:
        return SCurve(*self.steps[-1].b)

    def plane(self, title: str, *marks: Mark, **settings: Any) -> Panel:
        levels = Segments(-EDGE, [0, 0.5, 1], EDGE, [0, 0.5, 1], colour="faint", width=1)
        panel = super().plane(title, levels, *marks, square=False)
        return replace(panel, **{"y": probability_axis(self.fields.classes[1]), **settings})

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "logistic", {}
