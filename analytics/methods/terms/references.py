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
MAX_REMARKS = 3


class ReferenceOrder(NamedTuple):
    """The categories that have rows, by how well each would serve as a reference."""

    categories: list[int]  # the best comes last
    absences: Sequence[int] = ()  # for each category, how many of the outcomes it never has
    remark: str = ""  # why the usual reference was passed over

    def with_reference(self, variable: Variable, chosen: int) -> "ReferenceOrder":
        if chosen not in self.categories:
            raise InputError(
                f"No usable row has {variable.name} = {variable.labels[chosen]}. "
                "Choose another reference."
            )
        others = [k for k in self.categories if k != chosen]
        return ReferenceOrder([*others, chosen], self.absences)

    @property
    def is_separated(self) -> bool:
        """Whether the reference is separated, and another category less so."""
        absences = [self.absences[k] for k in self.categories] if self.absences else [0]
        return absences[-1] > min(absences)


def rank_references(
    variable: Variable, values: Ints, counts: Floats, outcomes: Sequence[Mask]
) -> ReferenceOrder:
    """Rank first the no or 0, or else the last category, unless it is separated or rare.

    A category is separated when it has no row in one of the `outcomes`. Every comparison with it is
    then infinite, as every comparison with a rare category is imprecise.
    """
    sizes, no = counts.tolist(), index_of_no(variable)
    present = [k for k, size in enumerate(sizes) if size]
    if len(present) < 2:
        return ReferenceOrder(present)
    usual = no if no in present else present[-1]
    # Between two categories there is one comparison, which is as precise either way round.
    is_flag = usual == no and len(present) == 2
    min_rows = 0 if is_flag else min(max(RARE_ROWS, RARE_SHARE * sum(sizes)), max(sizes) / 2)
    found = [np.bincount(values, outcome, len(sizes)).tolist() for outcome in outcomes]
    absences = [row.count(0) for row in zip(*found, strict=True)] or [0] * len(sizes)
    if usual == present[-1] and not any(absences) and min(sizes) >= min_rows:
        return ReferenceOrder(present)
    present.sort(key=lambda k: (-absences[k], min(sizes[k], min_rows), k == usual))
    if (best := present[-1]) == usual:
        return ReferenceOrder(present, absences)
    is_rare = sizes[usual] < min_rows
    fault = f"has only {count(sizes[usual], 'row')}" if is_rare else "lacks one of the outcomes"
    remark = (
        f"“{variable.labels[best]}” for {variable.name}, since “{variable.labels[usual]}” {fault}"
    )
    return ReferenceOrder(present, absences, remark)


def reference_notices(remarks: list[str]) -> list[Notice]:
    """Names the inputs whose usual reference was passed over."""
    if (more := len(remarks) - MAX_REMARKS) > 0:
        remarks = [*remarks[:MAX_REMARKS], f"and likewise for {count(more, 'more input')}"]
    return [Notice(text=f"The reference category is {'; '.join(remarks)}.")] if remarks else []


def index_of_no(variable: Variable) -> int | None:
    """The index of an input's no, if it also has a yes. Labels come first: 1 may be labelled No."""
    if len(variable.labels) != 2:
        return _no_among(variable.labels, NO_AND_YES)
    pairs = (*NO_AND_YES, *INITIALS, ("0", "1"))
    k = _no_among(variable.labels, pairs)
    return _no_among(map(code_text, variable.categories), pairs) if k is None else k


def _no_among(names: Iterable[str], pairs: Iterable[tuple[str, str]]) -> int | None:
    words = list(map(str.lower, names))
    for no, yes in pairs:
        if no in words and yes in words:
            return words.index(no)
    return None
