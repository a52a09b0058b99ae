"""A model's leading figures, each coloured by how it stands against the baseline."""

from math import isfinite
from typing import Literal

import htpy as h

from analytics.base.partition import PART_NAMES
from analytics.base.report import Score
from analytics.printing import brief
from analytics.words import count, quoted
from components.report.markup import term
from components.report.tables import error_html

Standing = Literal["above", "near", "below"]
HEADLINES = 4
SHORT_PARTS = PART_NAMES | {"cv": "CV", "baseline": "Baseline"}
CLEARLY_ABOVE, CLEARLY_BELOW = 0.2, -0.05  # skill scores
SIGNS = {
    "above": ("▲", "Well ahead of the baseline"),
    "near": ("≈", "Near the baseline: under a fifth of the way from it to a perfect score"),
    "below": ("▼", "Worse than the baseline"),
}


def standing(score: Score) -> Standing | None:
    """By the skill score: the share of the way from the baseline to a perfect score.

    None for training rows, which flatter, and where the baseline is perfect already.
    """
    part, value = [*score.values.items()][-1]
    perfect = float(score.better == "higher")
    if part == "train" or not score.better or score.baseline in (None, perfect):
        return None
    assert score.baseline is not None
    if not isfinite(skill := (value - score.baseline) / (perfect - score.baseline)):
        return None
    return "above" if skill >= CLEARLY_ABOVE else "below" if skill < CLEARLY_BELOW else "near"


def headlines_html(scores: list[Score]) -> h.Node:
    if not (scores := scores[:HEADLINES]):
        return None
    folds = max(len(score.folds) for score in scores)
    key = (
        f"CV is cross-validation: the mean over {count(folds, 'fold')} of the training rows, "
        "± its standard error."
    )
    strip = h.div(".headlines")[(headline_html(score, _others(score)) for score in scores)]
    return [strip, bool(folds) and h.p(".note.cv-key")[key]]


def headline_html(score: Score, below: h.Node = None, *, names_part: bool = True) -> h.Node:
    """The figure to judge by, over anything that is to stand `below` it."""
    *others, part = score.values
    has_parts = names_part and (bool(others) or score.baseline is not None)
    mark = None
    if stands := standing(score):
        sign, meaning = SIGNS[stands]
        mark = h.span(".sign", role="img", aria_label=meaning, data_tip=meaning)[sign]
    return h.div(class_=["headline", stands], data_score=score.name)[
        h.div(".name")[term(score.name)],
        h.div(".value", data_part=part)[
            mark, _figure(score, part), has_parts and h.small[short_name(part)]
        ],
        bool(score.of_class) and h.div(".others")[f"For {quoted(score.of_class, 24)}"],
        below,
    ]


def short_name(part: str) -> str:
    """To follow a figure."""
    return SHORT_PARTS[part] if part == "cv" else PART_NAMES.get(part, part).lower()


def _figure(score: Score, part: str) -> h.Node:
    return [brief(score, score.values[part]), error_html(score) if part == "cv" else None]


def _others(score: Score) -> h.Node:
    figures = {part: _figure(score, part) for part in [*score.values][:-1]}
    if score.baseline is not None:
        figures["baseline"] = brief(score, score.baseline)
    return h.div(".others")[
        (
            h.div(".beside", data_part=part)[h.span[SHORT_PARTS.get(part, part)], h.span[own]]
            for part, own in figures.items()
        ),
    ]
