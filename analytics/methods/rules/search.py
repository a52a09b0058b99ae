"""The search for a decision list: a beam of lists, each lengthened by a beam of rules."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from analytics.arrays import Ints, Mask
from analytics.base.cases import Cases
from analytics.base.options import Options, option
from analytics.base.progress import report_progress
from analytics.methods.partitioning.bins import Bins
from analytics.methods.partitioning.conditions import Condition, Rule, merged
from analytics.methods.partitioning.rule_list import meets
from analytics.stats.intervals import wilson_interval

MAX_FOR_EVERY_RUN = 200


class ListOptions(Options):
    positive: str | None = option(
        None,
        "Target value",
        "The class to look for. Automatic takes the one called yes or true, else the higher of two "
        "numeric codes, else the rarest.",
        widget="category",
    )
    direction: Literal["up", "down"] = option(
        "up",
        "Search direction",
        "Up finds segments where the target value is common; down, where it is rare.",
    )
    max_segments: int = option(
        5, "Most segments", "Not counting the remainder.", ge=1, le=50, simpler="lower"
    )
    max_conditions: int = option(
        5, "Most conditions", "In one segment.", ge=1, le=10, simpler="lower", tries=(1, 2, 3, 4, 5)
    )
    min_rows: float = option(
        50,
        "Smallest segment (rows)",
        "Counted in training rows.",
        ge=1,
        simpler="higher",
        tries=(10, 20, 50, 100, 200, 500),
    )
    min_percent: float = option(
        5,
        "Smallest segment (%)",
        "Of the rows that a new condition narrows down. The larger minimum applies.",
        ge=0,
        le=100,
        simpler="higher",
        tries=(0, 1, 2, 5, 10, 20),
    )
    confidence: float = option(
        95,
        "Confidence level (%)",
        "A condition is added only if the intervals of the probability before and after it do not overlap.",
        ge=50,
        le=99.9999,
        simpler="higher",
        tries=(50, 80, 90, 95, 99, 99.9),
    )
    reuse_fields: bool = option(
        True,
        "Reuse fields",
        "Let a later condition narrow a field already in the segment.",
        expert=True,
    )
    allow_missing: bool = option(
        True, "Missing as a condition", "Allow conditions such as “age is missing”.", expert=True
    )
    binning: Literal["equal_count", "equal_width"] = option(
        "equal_count", "Binning", "How numbers are cut into bins before the search.", expert=True
    )
    bins: int = option(
        10, "Bins", "The most bins for a number.", ge=2, le=64, expert=True, simpler="lower"
    )
    rule_width: int = option(
        5, "Rule search width", "How many rules are refined side by side.", ge=1, le=20, expert=True
    )
    list_width: int = option(
        1,
        "List search width",
        "How many lists are lengthened side by side.",
        ge=1,
        le=10,
        expert=True,
    )


class FoundRule(NamedTuple):
    rule: Rule
    rows: Ints
    lower: float  # the lower confidence limit of its share of hits


class PartialList(NamedTuple):
    rules: tuple[Rule, ...]
    remainder: Ints


class BeamSearch:
    def __init__(self, cases: Cases, method: ListOptions) -> None:
        self.cases, self.method = cases, method
        self.bins = Bins.of(cases, method.bins, equal_width=method.binning == "equal_width")
        # Searching down for one class is searching up for the rest.
        self.hits = ((cases.y == cases.positive) == (method.direction == "up")).astype(np.float64)

    def lists(self, start: Sequence[Rule], more: int, width: int) -> list[tuple[Rule, ...]]:
        """The best ways to add up to `more` segments to `start`, best first."""
        free = np.ones(len(self.cases), np.bool_)
        for rule in start:
            free &= ~meets(rule, self.cases.inputs, self.cases.x)
        beam, finished = [PartialList((), np.flatnonzero(free))], []
        for done in range(more):
            report_progress(done / more, f"Searching for segment {done + 1}")
            longer: dict[bytes, PartialList] = {}
            for partial in beam:
                found = self.rules(partial.remainder)[:width]
                finished += [] if found else [partial]
                for rule, rows, _ in found:
                    rest = np.setdiff1d(partial.remainder, rows, assume_unique=True)
                    longer.setdefault(rest.tobytes(), PartialList((*partial.rules, rule), rest))
            if not (beam := self._best(list(longer.values()), free, width)):
                break
        return [rules for rules, _ in self._best(beam + finished, free, width) if rules]

    def rules(self, rows: Ints) -> list[FoundRule]:
        """Segments of these rows, best first. Each round adds a condition to the last round's best."""
        beam, found = [FoundRule((), rows, 0.0)], {}
        for _ in range(self.method.max_conditions):
            offers = [
                (lower, parent, condition)
                for parent in beam
                for lower, condition in self._conditions(parent)
            ]
            beam = []
            for lower, parent, condition in sorted(offers, key=lambda offer: -round(offer[0], 12)):
                values = self.cases.x[parent.rows, self.cases.inputs.index(condition.variable)]
                inside = parent.rows[condition.holds(values)]
                if (key := inside.tobytes()) not in found:
                    found[key] = FoundRule(merged((*parent.rule, condition)), inside, lower)
                    beam.append(found[key])
                if len(beam) == self.method.rule_width:
                    break
        return sorted(found.values(), key=lambda rule: -round(rule.lower, 12))

    def _best(self, partials: list[PartialList], free: Mask, width: int) -> list[PartialList]:
        """Lists rank by the share of hits in all their segments together."""

        def share(partial: PartialList) -> float:
            weights = self.cases.weights * free
            weights[partial.remainder] = 0
            return round(weights @ self.hits / (weights.sum() or 1), 12)

        return sorted(partials, key=share, reverse=True)[:width]

    def _conditions(self, parent: FoundRule) -> Iterator[tuple[float, Condition]]:
        """Each field's best condition, if its interval lies wholly above the parent's."""
        method, rows, starts = self.method, parent.rows, self.bins.starts
        table = self.bins.tally(rows, self.hits[rows], self.cases.weights[rows], 2)
        table[:, 0] += table[:, 1]  # now cover and hits
        cover, hits = table[: starts[1]].sum(axis=0)
        min_size = max(method.min_rows, method.min_percent / 100 * cover) * (1 - 1e-12)
        upper = wilson_interval(hits, cover, method.confidence)[1]
        used = [condition.variable for condition in parent.rule]
        for field, variable in enumerate(self.cases.inputs if cover > min_size else ()):
            if variable in used and not method.reuse_fields:
                continue
            own = table[starts[field] : starts[field + 1]]
            slots = np.flatnonzero(own[:-1, 0])
            if variable.ordered:  # any run of neighbouring bins
                first, last = _runs(len(slots))
            else:  # the categories with most hits
                slots = slots[np.argsort(-own[slots, 1] / own[slots, 0], kind="stable")]
                first, last = np.zeros(len(slots), np.intp), np.arange(len(slots))
            running = own[slots].cumsum(axis=0)
            sums = running[last] - running[first] + own[slots[first]]
            if method.allow_missing:
                sums = np.vstack([sums, own[-1:]])
            lower = wilson_interval(sums[:, 1], sums[:, 0], method.confidence)[0]
            lower *= sums[:, 0] >= min_size
            if lower.max(initial=0) <= upper + 1e-12:
                continue
            best = int(lower.round(12).argmax())
            if best == len(first):
                yield lower[best], Condition.is_missing(variable)
            else:
                yield lower[best], self._condition(field, slots, first[best], last[best])

    def _condition(self, field: int, slots: Ints, first: int, last: int) -> Condition:
        variable, cuts = self.cases.inputs[field], self.bins.cuts[field]
        if variable.is_category:
            return Condition(variable, codes=frozenset(slots[first : last + 1].tolist()))
        low = float(cuts[slots[first] - 1]) if first else -np.inf
        high = float(cuts[slots[last]]) if last + 1 < len(slots) else np.inf
        return Condition(variable, low, high)


@lru_cache(maxsize=64)
def _runs(count: int) -> tuple[Ints, Ints]:
    """The first and last place of every run. Among very many places, only runs from either end."""
    if count <= MAX_FOR_EVERY_RUN:
        first, last = np.triu_indices(count)
        return first, last
    places = np.arange(count)
    return np.append(places * 0, places), np.append(places, places * 0 + count - 1)
