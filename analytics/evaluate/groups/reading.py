"""What the figures by group show, in sentences. None of them calls a model fair or unfair."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np

from analytics.arrays import Mask
from analytics.evaluate.groups.measures import GroupMeasure
from analytics.evaluate.significance import p_text
from analytics.words import count, listed, number, percent

FEW_ROWS = 30  # a rate from fewer can be out by more than 17 points


def readings(found: Sequence[GroupMeasure], field: str, labels: Sequence[str]) -> list[str]:
    """`found` begins with the actual outcomes."""
    (actual, *measures), tests = found, sum(one.groups.tests for one in found)
    if not tests:
        return [f"The groups of {field} have too few rows to tell whether they differ."]
    allowing = f"allowing for the {count(tests, 'comparison')} made"
    if not any(one.differs for one in found):
        return [
            f"No gap between the groups of {field} is larger than chance could make, {allowing}. "
            "That does not show that they are alike: the intervals say how large a gap could be hidden.",
            *_too_few(found, labels),
        ]
    is_rate = actual.name == "Actual rate"
    sentences = [
        f"Some gaps between the groups of {field} are larger than chance could make, {allowing}.",
        *_gaps(found, labels, percent if is_rate else number),
    ]
    if not any(one.differs for one in measures):
        sentences.append("The gaps in the models' own figures could all be chance.")
    elif actual.differs and is_rate:
        sentences.append(
            "Where actual rates differ, no useful but imperfect model can make the true positive "
            "rate, the false positive rate and precision all equal, so you must choose which matters."
        )
    return [*sentences, *_too_few(found, labels)]


def _gaps(
    found: Sequence[GroupMeasure], labels: Sequence[str], show: Callable[[float], str]
) -> Iterator[str]:
    """A sentence for each measure that differs, with the figures of its clearest case."""
    several = len({one.line.name for one in found if one.line}) > 1
    for name in dict.fromkeys(one.name for one in found):
        differing = [one for one in found if one.name == name and one.differs]
        if not differing:
            continue
        clearest, *others = sorted(differing, key=lambda one: one.p)
        at, groups = clearest.standing_out, clearest.groups
        rest = [label for index, label in enumerate(labels) if groups.rows[index] and index != at]
        whose = f" of “{clearest.line.name}”" if several and clearest.line else ""
        also = f", and differs for {count(len(others), 'other model')} too" if others else ""
        yield (
            f"{name}{whose} is {show(groups.means[at])} for “{labels[at]}” and "
            f"{show(groups.others[at])} for {f'“{rest[0]}”' if len(rest) == 1 else 'the rest'} "
            f"({p_text(clearest.p)}){also}."
        )


def _too_few(found: Sequence[GroupMeasure], labels: Sequence[str]) -> Iterator[str]:
    """Names the small groups, and then those in which only some rates rest on few rows."""
    is_small = found[0].groups.effective < FEW_ROWS
    if is_small.any():
        yield (
            f"With under {FEW_ROWS} independent rows, {_named(labels, is_small)} "
            f"{'is' if is_small.sum() == 1 else 'are'} too small to tell any but a very large gap."
        )
    thin = [(one.name, ~is_small & (one.groups.effective < FEW_ROWS)) for one in found]
    if names := dict.fromkeys(name.lower() for name, groups in thin if groups.any()):
        where = _named(labels, np.any([groups for _, groups in thin], axis=0))
        yield f"In {where}, the {listed(names, joiner='or')} rests on too few rows to tell much."


def _named(labels: Sequence[str], chosen: Mask) -> str:
    return listed(f"“{label}”" for label in compress(labels, chosen))
