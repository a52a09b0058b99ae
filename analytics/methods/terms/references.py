"""Which category of an input the others are compared with, when the user has not said."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.report import Notice
from analytics.base.variable import Variable
from analytics.dataset.fields import code_text
from analytics.dataset.yes_no import INITIALS, NO_AND_YES
from analytics.errors import InputError
from analytics.words import count

RARE_ROWS, RARE_SHARE = 10, 0.05
MOST_REMARKS = 3


class ReferenceOrder(NamedTuple):
    """The categories that have rows, by how well each would serve as a reference."""

    places: list[int]  # the best comes last
    lacks: Sequence[int] = ()  # for each category, how many of the outcomes it never has
    remark: str = ""  # why the usual reference was passed over

    def led_by(self, variable: Variable, best: int) -> "ReferenceOrder":
        """With the user's own reference as the best."""
        if best not in self.places:
            raise InputError(
                f"No usable row has {variable.name} = {variable.labels[best]}. "
                "Choose another reference."
            )
        return ReferenceOrder(
            [*(place for place in self.places if place != best), best], self.lacks
        )

    @property
    def is_separated(self) -> bool:
        """Whether the reference is separated, and another category less so."""
        lacks = [self.lacks[place] for place in self.places] if self.lacks else [0]
        return lacks[-1] > min(lacks)


def rank_references(
    variable: Variable, values: Ints, counts: Floats, outcomes: Sequence[Mask]
) -> ReferenceOrder:
    """No or 0, or else the last category; but one that is separated or rare only as a last resort.

    A category is separated when it has no row in one of the `outcomes`. Every comparison with it is
    then infinite, as every comparison with a rare category is imprecise.
    """
    sizes, no = counts.tolist(), place_of_no(variable)
    places = [place for place, size in enumerate(sizes) if size]
    if len(places) < 2:
        return ReferenceOrder(places)
    usual = no if no in places else places[-1]
    # Between two categories there is one comparison, which is as precise either way round.
    is_flag = usual == no and len(places) == 2
    enough = 0 if is_flag else min(max(RARE_ROWS, RARE_SHARE * sum(sizes)), max(sizes) / 2)
    found = [np.bincount(values, outcome, len(sizes)).tolist() for outcome in outcomes]
    lacks = [own.count(0) for own in zip(*found, strict=True)] or [0] * len(sizes)
    if usual == places[-1] and not any(lacks) and min(sizes) >= enough:
        return ReferenceOrder(places)
    places.sort(key=lambda place: (-lacks[place], min(sizes[place], enough), place == usual))
    if (best := places[-1]) == usual:
        return ReferenceOrder(places, lacks)
    is_rare = sizes[usual] < enough
    fault = f"has only {count(sizes[usual], 'row')}" if is_rare else "lacks one of the outcomes"
    passed, taken = variable.labels[usual], variable.labels[best]
    return ReferenceOrder(places, lacks, f"“{taken}” for {variable.name}, since “{passed}” {fault}")


def reference_notices(remarks: list[str]) -> list[Notice]:
    """Names the inputs whose usual reference was passed over."""
    if (more := len(remarks) - MOST_REMARKS) > 0:
        remarks = [*remarks[:MOST_REMARKS], f"and likewise for {count(more, 'more input')}"]
    return [Notice(text=f"The reference category is {'; '.join(remarks)}.")] if remarks else []


def place_of_no(variable: Variable) -> int | None:
    """Where an input has both a no and a yes. Labels come first, as 1 may be labelled No."""
    if len(variable.labels) != 2:
        return _no_among(variable.labels, NO_AND_YES)
    pairs = (*NO_AND_YES, *INITIALS, ("0", "1"))
    place = _no_among(variable.labels, pairs)
    return _no_among(map(code_text, variable.categories), pairs) if place is None else place


def _no_among(names: Iterable[str], pairs: Iterable[tuple[str, str]]) -> int | None:
    words = list(map(str.lower, names))
    for no, yes in pairs:
        if no in words and yes in words:
            return words.index(no)
    return None
