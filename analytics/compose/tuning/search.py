"""Try a range: score each value of one option, or each pair of values of two, and choose among them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import inf, prod
from typing import Any

import numpy as np
import pandas as pd

from analytics.base.report import Block, Notice
from analytics.compose.composite import Failure
from analytics.compose.run import Run
from analytics.compose.tuning.charts import range_chart
from analytics.compose.tuning.ranges import TunedOption
from analytics.compose.tuning.study import Measured, Study, Variant
from analytics.errors import Choice, InputError
from analytics.evaluate.significance import LEVEL, fold_test
from analytics.words import count, listed

MAX_SETTINGS = 100
TIE = 1e-12  # scores that differ by this share of their size are the same
Setting = dict[str, Any]  # a value for each option that is varied


@dataclass(frozen=True)
class RangeSearch(Study["RangeResult"]):
    """`run` may hold options that are idle now, since a value tried can bring them into use."""

    ranges: Mapping[str, Any] = field(default_factory=dict)  # see `TunedOption.read`

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= len(self.ranges) <= 2:
            raise InputError("Vary one option, or two.")
        if (size := prod(map(len, self.values))) > MAX_SETTINGS:
            raise InputError(
                f"That makes {size} settings, past the limit of {MAX_SETTINGS}. Try fewer values."
            )
        method = self.run.method_type
        in_use = {name for own in self.settings for name in method.in_use(self.run.options | own)}
        for option in self.options:
            if option.name not in in_use:
                others = (f"“{method.model_fields[name].title}”" for name in option.hint.when)
                raise InputError(
                    f"“{option.title}” has no effect with this setting of {listed(others)}."
                )

    @cached_property
    def options(self) -> list[TunedOption]:
        return [TunedOption(self.run.method_type, name) for name in self.ranges]

    @cached_property
    def values(self) -> list[list[Any]]:
        return [option.read(self.ranges[option.name]) for option in self.options]

    @cached_property
    def settings(self) -> list[Setting]:
        return [dict(zip(self.ranges, values, strict=True)) for values in product(*self.values)]

    @cached_property
    def variants(self) -> list[Variant]:
        return [Variant(self.label(setting), self._run_with(setting)) for setting in self.settings]

    @property
    def usual_metric(self) -> str | None:
        return next((option.hint.metric for option in self.options if option.hint.metric), None)

    def label(self, setting: Setting) -> str:
        return ", ".join(f"{own.title} = {own.label(setting[own.name])}" for own in self.options)

    def conclude(self, measured: Measured) -> "RangeResult":
        return RangeResult(self, measured)

    def _run_with(self, setting: Setting) -> Run | Failure:
        method = self.run.method_type
        given = self.run.options | setting
        unknown = {name: value for name, value in given.items() if name not in method.model_fields}
        try:
            return self.run.unsealed.but(
                options=method.parse(method.in_use(given) | unknown).changed()
            )
        except InputError as error:
            return Failure(str(error))


@dataclass(frozen=True, repr=False)
class RangeResult:
    """`best` and `simplest` are options for `fit`. `table` has the scores of every setting."""

    search: RangeSearch
    measured: Measured

    @property
    def metric(self) -> str:
        return self.measured.name

    @property
    def best(self) -> Setting:
        return self.search.settings[self._best]

    @property
    def simplest(self) -> Setting | None:
        """Of those within one standard error of the best. None if none can be called simplest."""
        return None if self._simplest is None else self.search.settings[self._simplest]

    @property
    def failures(self) -> dict[str, str]:
        return self.measured.failures

    @property
    def table(self) -> pd.DataFrame:
        settings = pd.DataFrame(self.search.settings, dtype=object)
        return self.measured.frame(settings.set_index(list(settings)).index)

    @cached_property
    def reading(self) -> str:
        measured, labels = self.measured, [variant.label for variant in self.search.variants]
        show, best = measured.metric.show, self._best
        score = show(measured.means[best])
        if self._is_flat:
            return (
                f"Every setting has the same cross-validated {measured.noun}, {score}, so on these "
                "rows and with these other settings the choice makes no difference to it."
            )
        sentences = [
            f"The best cross-validated {measured.noun} is {score} "
            f"(standard error {show(measured.errors[best])}), with {labels[best]}.",
            self._about_simplest(labels),
            *self._about_ends(),
        ]
        gains = measured.sign * (measured.held_out[best] - measured.baseline[best])
        if np.isfinite(gains).all() and (gains.mean() <= 0 or fold_test(gains, True) > LEVEL):
            baseline = show(measured.baseline[best].mean())
            is_worse = gains.mean() < 0 and fold_test(gains, True) <= LEVEL
            sentences.append(
                f"Even the best is {'worse' if is_worse else 'not clearly better'} than the "
                f"baseline ({baseline}), by a paired test that allows for the rows that folds share."
            )
        if self._scored > 1:
            sentences.append("The best of several scores flatters, so judge it on held-out data.")
        return " ".join(filter(None, sentences))

    def blocks(self) -> list[Block]:
        """The reading with a button for each choice, the chart, any notices, and last the table."""
        search, measured = self.search, self.measured
        marks = {self._best: "Best"}
        if self._simplest is not None:
            marks[self._simplest] = "Best and simplest" if self._simplest in marks else "Simplest"
        if self._is_flat:
            marks = {} if self._simplest is None else {self._simplest: "Simplest"}
        choices = [
            Choice(
                label=f"Use the {name.lower()}: {search.variants[place].label}",
                options=search.settings[place],
            )
            for place, name in marks.items()
        ]
        labels = [list(map(own.label, values)) for own, values in self._ranges]
        index = pd.MultiIndex.from_product(labels, names=[own.title for own in search.options])
        return [
            Notice(text=self.reading, choices=choices),
            range_chart(self._ranges, measured, marks, search.how_scored(measured)),
            *measured.notices,
            measured.table(f"{measured.name} of each setting", index),
        ]

    def __repr__(self) -> str:
        notices = [notice.text for notice in self.measured.notices]
        return "\n".join([self.table.to_string(), self.reading, *notices])

    @property
    def _ranges(self) -> list[tuple[TunedOption, list[Any]]]:
        return list(zip(self.search.options, self.search.values, strict=True))

    @property
    def _scored(self) -> int:
        return int(np.isfinite(self.measured.means).sum())

    def _within(self, margin: float) -> list[int]:
        """The settings whose scores fall short of the highest by no more than this."""
        scores = self.measured.sign * self.measured.means
        top = np.nanmax(scores)
        return np.flatnonzero(scores >= top - margin - TIE * abs(top)).tolist()

    def _complexity(self, place: int) -> list[float | None]:
        return [
            own.complexity(self.search.settings[place][own.name]) for own in self.search.options
        ]

    def _by_simplicity(self, place: int) -> tuple[float, ...]:
        """By the first option, then the second, then the score."""
        ranks = (inf if rank is None else rank for rank in self._complexity(place))
        return (*ranks, -self.measured.sign * self.measured.means[place])

    @cached_property
    def _best(self) -> int:
        return min(self._within(0), key=self._by_simplicity)

    @property
    def _is_flat(self) -> bool:
        return len(self._within(0)) == self._scored > 1

    @cached_property
    def _close(self) -> list[int]:
        return self._within(self.measured.errors[self._best])

    @cached_property
    def _simplest(self) -> int | None:
        """Breiman's one-standard-error rule. With two options it is no less simple in either."""

        def is_no_less_simple(option: TunedOption, value: Any) -> bool:
            rank, limit = option.complexity(value), option.complexity(self.best[option.name])
            return (
                value == self.best[option.name]
                or limit is None
                or (rank is not None and rank < limit)
            )

        def qualifies(place: int) -> bool:
            setting = self.search.settings[place]
            return any(rank not in (None, inf) for rank in self._complexity(place)) and all(
                is_no_less_simple(option, setting[option.name]) for option in self.search.options
            )

        return min(filter(qualifies, self._close), key=self._by_simplicity, default=None)

    def _about_simplest(self, labels: list[str]) -> str:
        simplest, options = self._simplest, self.search.options
        if self._scored == 1:
            return ""
        if simplest is None:
            if not (others := len(self._close) - 1):
                return "No other setting comes within one standard error of it."
            are = "is" if others == 1 else "are"
            return f"{count(others, 'other setting')} {are} within one standard error, and so about as good."
        ordered = [own.title for own in options if own.hint.simpler]
        by = f", by {' and then '.join(ordered)}," if len(options) > 1 else ""
        if simplest == self._best:
            text = f"It is also the simplest{by} within one standard error."
        else:
            score = self.measured.metric.show(self.measured.means[simplest])
            text = f"The simplest{by} within one standard error has {labels[simplest]}, at {score}."
        for option in options:
            blanks = (self.search.settings[place][option.name] is None for place in self._close)
            if option.hint.simpler and option.complexity(None) is None and any(blanks):
                return f"{text} “{option.hint.blank.capitalize()}” has no place in that order."
        return text

    def _about_ends(self) -> list[str]:
        """A best value at one end of a range suggests that the range stops too soon."""
        sentences = []
        for option, values in self._ranges:
            numbers = [value for value in values if value is not None]
            value = self.best[option.name]
            if not option.is_number or len(numbers) < 3 or value not in (numbers[0], numbers[-1]):
                continue
            side, beyond = ("low", -inf) if value == numbers[0] else ("high", inf)
            close = {self.search.settings[place][option.name] for place in self._close}
            if option.allows(np.nextafter(value, beyond)) and not close >= set(numbers):
                sentences.append(f"That {option.title} is the {side}est tried: try {side}er too.")
        return sentences
