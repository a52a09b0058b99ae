"""The values to try for an option: which to propose, how to read them, and which is simpler."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import inf
from types import NoneType
from typing import Any, Literal, get_args

import numpy as np

from analytics.base.method import Method
from analytics.base.options import Hint
from analytics.compose.composite import Composite
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError
from analytics.numerals import number_in
from analytics.validation import Expected
from analytics.words import listed, quoted

MAX_VALUES = 30  # of one option
PROPOSED = 8
WIDE = 30  # a range whose ends differ by this factor is spaced by ratios
NO_LIMIT = "no limit"
WHOLE_STEPS = (0, 1, 2, 3, 5, 8, 12, 20, 30, 50, 100, 200, 500, 1_000, 2_000, 5_000)
RATIO_STEPS = tuple(float(f"{digit}e{power}") for power in range(-12, 13) for digit in (1, 3))


def can_cross_validate(method: type[Method]) -> bool:
    """Whether rows that it has not seen give it a score."""
    if method.purpose == "describe":
        return "clusters" in method.model_fields
    is_search = issubclass(method, Composite) and not method.fits_in_folds
    return method.purpose == "forecast" or not is_search


def tunable_options(method: type[Method], kind: TargetKind | None = None) -> list[str]:
    """The single numbers, choices and switches that can change the score for this kind of target."""

    def is_tunable(name: str) -> bool:
        hint, expected = method.hint(name), Expected.of(method.model_fields[name])
        suits = hint.tunable if isinstance(hint.tunable, bool) else kind in (None, *hint.tunable)
        is_single = expected.kind in (int, float, bool, Literal) and hint.widget != "hidden"
        return suits and is_single and _suits(method, name, kind)

    return list(filter(is_tunable, method.model_fields)) if can_cross_validate(method) else []


def _suits(method: type[Method], key: str, kind: TargetKind | None) -> bool:
    return kind is None or kind in getattr(method, "kinds", {}).get(key, (kind,))


@dataclass(frozen=True)
class TunedOption:
    method: type[Method]
    name: str

    def __post_init__(self) -> None:
        if self.name not in (names := tunable_options(self.method)):
            others = f"Choose from {listed(names, 40, 'or')}." if names else "It has none to try."
            raise InputError(
                f"{quoted(str(self.name))} is not an option of {self.method.title} "
                f"whose values can be scored. {others}"
            )

    @property
    def hint(self) -> Hint:
        return self.method.hint(self.name)

    @property
    def title(self) -> str:
        return self.method.model_fields[self.name].title or self.name

    @property
    def default(self) -> Any:
        return self.method.model_fields[self.name].default

    @cached_property
    def expected(self) -> Expected:
        return Expected.of(self.method.model_fields[self.name])

    @property
    def is_number(self) -> bool:
        return self.expected.kind in (int, float)

    @property
    def may_be_blank(self) -> bool:
        return NoneType in get_args(self.method.model_fields[self.name].annotation)

    def choices(self, kind: TargetKind | None = None) -> list[Any]:
        """Every value of a switch or a choice."""
        every = (False, True) if self.expected.kind is bool else get_args(self.expected.kinds[0])
        suitable = [own for own in every if _suits(self.method, f"{self.name}={own}", kind)]
        return suitable + [None] * self.may_be_blank

    def proposal(self, current: Any, inputs: int, kind: TargetKind | None = None) -> list[Any]:
        """A range that suits most tables, with the `current` value among it."""
        tries = self.hint.tries(max(inputs, 1)) if callable(self.hint.tries) else self.hint.tries
        if not self.is_number:
            values = list(tries or self.choices(kind))
        elif callable(self.hint.tries):
            values = _thinned([self._rounded(value) for value in tries])
        else:
            values = list(tries) or _thinned(list(filter(self.allows, self._steps())))
        with suppress(InputError):  # what is on the form may be mistyped
            values.append(self._typed(current))
        return self._in_order(filter(self.allows, values))

    def read(self, given: Any) -> list[Any]:
        """From a list, or from text such as "1, 2, 5" or "1 to 10"."""
        if isinstance(given, str):
            given = self._items(given)
        elif not isinstance(given, Iterable):
            given = [given]
        values: list[Any] = []
        for item in given:
            if len(values) == MAX_VALUES:
                raise InputError(f"Try at most {MAX_VALUES} values of “{self.title}” at a time.")
            values.append(self._typed(item.item() if isinstance(item, np.generic) else item))
        if not values:
            raise InputError(f"Give some values of “{self.title}” to try.")
        return self._in_order(values)

    def label(self, value: Any) -> str:
        if value is None:
            return self.hint.blank
        if isinstance(value, bool):
            return "on" if value else "off"
        if self.is_number:
            return f"{value:.10g}"
        return self.hint.labels.get(value, str(value).replace("_", " "))

    def complexity(self, value: Any) -> float | None:
        """Lower is simpler. None for a value, such as "automatic", that has no place in the order."""
        if not (simpler := self.hint.simpler):
            return None
        if isinstance(simpler, tuple):
            return simpler.index(value) if value in simpler else value and inf
        if value is None:
            return inf if self.hint.blank == NO_LIMIT else None
        return float(value if simpler == "lower" else -value)

    def allows(self, value: Any) -> bool:
        """Whether the value is within the option's own bounds."""
        if value is None or not self.is_number:
            return value is not None or self.may_be_blank
        bounds = self.expected.bounds
        above = value >= bounds.get("ge", -inf) and value > bounds.get("gt", -inf)
        return bool(above and value <= bounds.get("le", inf) and value < bounds.get("lt", inf))

    def _steps(self) -> Sequence[float]:
        """Even steps between near bounds; otherwise growing ones on both sides of the default."""
        bounds, is_whole = self.expected.bounds, self.expected.kind is int
        low, high = (
            bounds.get("ge", bounds.get("gt", -inf)),
            bounds.get("le", bounds.get("lt", inf)),
        )
        if is_whole and high - low < PROPOSED:
            return range(int(low), int(high) + 1)
        if is_whole:
            return [step for step in WHOLE_STEPS if step <= max(12, 5 * (self.default or 10))]
        if high - low <= 100 and (self.default is None or self.default - low >= (high - low) / 20):
            return [self._rounded(value) for value in np.linspace(low, high, 6)]
        middle = self.default or 1
        return [step for step in RATIO_STEPS if middle / 35 < step < middle * 35]

    def _items(self, text: str) -> list[Any]:
        if not self.is_number:
            return self.method.values_in(self.name, text)
        if len(ends := text.split(" to ")) == 2:
            return self._between(*map(self._typed, ends))
        words = "|".join(map(re.escape, (self.hint.blank, "none")))
        numbers, blanks = re.subn(rf"(?i)({words})\s*[,;]?", "", text)
        return [*self.method.values_in(self.name, numbers), *[None] * bool(blanks)]

    def _between(self, first: float | None, last: float | None) -> list[float]:
        if first is None or last is None:
            raise InputError(f"In “{self.title}”, put a number on each side of “to”.")
        low, high = sorted((first, last))
        if self.expected.kind is int and high - low < 2 * PROPOSED:
            return list(range(int(low), int(high) + 1))
        spaced = np.geomspace if low > 0 and high >= WIDE * low else np.linspace
        inner = map(self._rounded, spaced(low, high, PROPOSED + 1)[1:-1], [high - low] * PROPOSED)
        return [low, *(value for value in inner if low < value < high), high]

    def _rounded(self, value: float, span: float = inf) -> float:
        """To two digits, or as many more as tell apart the steps of a narrow span."""
        digits = (
            2 + max(0, int(np.ceil(np.log10(abs(value) / span)))) if 0 < span < abs(value) else 2
        )
        value = float(f"{value:.{digits}g}")
        return round(value) if self.expected.kind is int else value

    def _typed(self, value: Any) -> Any:
        """In the option's type. A number that is out of bounds stays, to be reported by its fit."""
        if value is None or (self.may_be_blank and value in ("none", "")):
            return None
        if not self.is_number:
            known = (own for own in self.choices() if value in (own, str(own), self.label(own)))
            if (choice := next(known, None)) is not None:
                return choice
        else:
            quantity = self.method.quantity(self.name, {})
            number = number_in(value, quantity) if isinstance(value, str) else value
            if isinstance(number, int | float) and abs(number) < 1e300:
                return int(number) if self.expected.kind is int and number % 1 == 0 else number
        wanted = self.expected.in_words()
        raise InputError(f"“{self.title}” takes {wanted}, not {quoted(str(value))}.")

    def _in_order(self, values: Iterable[Any]) -> list[Any]:
        """Each value once. Numbers rise, and a blank comes last."""
        distinct = list(dict.fromkeys(values))
        if not self.is_number:
            return distinct
        return sorted(distinct, key=lambda value: inf if value is None else value)


def _thinned(values: list[float]) -> list[float]:
    """No more than are proposed, keeping both ends. Consecutive counts thin out as they grow."""
    if len(values) <= PROPOSED:
        return values
    spaced = np.geomspace if values[PROPOSED] - values[0] == PROPOSED else np.linspace
    return [values[round(place) - 1] for place in spaced(1, len(values), PROPOSED)]
