"""The columns of a regression: a constant, numbers, coded categories, and products of those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from math import prod
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import check_size, mean_and_spread
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.methods.numerics.gram import Columns
from analytics.methods.terms.contrasts import WITH_REFERENCE, Contrast, category_codes
from analytics.methods.terms.effects import Effect, effects_of, product_name
from analytics.methods.terms.options import Regression
from analytics.methods.terms.references import ReferenceOrder, rank_references

FARTHEST = 1e150  # standard deviations; a new row's value is cut here rather than overflow


class CodedInput(NamedTuple):
    """One input as a number."""

    input: int
    name: str
    codes: Floats | None = None  # for a categorical input, the number for each category
    category: int | None = None  # for a dummy, the category in which it is 1

    @property
    def is_contrast(self) -> bool:
        """Whether it codes categories by anything other than a dummy."""
        return self.codes is not None and self.category is None

    def values(self, x: Floats) -> Floats:
        column = x[:, self.input]
        return column if self.codes is None else self.codes.take(column.astype(np.intp))


class TermColumn(NamedTuple):
    """The product of its parts. Fits see it centred and scaled, which keeps their sums accurate."""

    parts: tuple[CodedInput, ...]
    centre: float = 0.0
    scale: float = 1.0
    note: str = ""  # how its coefficient is measured, where the name does not say it all
    is_aliased: bool = False  # whether its coefficient also stands for a dropped column

    @property
    def effect(self) -> Effect:
        return tuple([part.input for part in self.parts])

    @property
    def name(self) -> str:
        return product_name([part.name for part in self.parts]) if self.parts else "Constant"

    @property
    def category(self) -> int | None:
        """For a dummy that is not a product, the category in which it is 1."""
        return self.parts[0].category if len(self.parts) == 1 else None

    @property
    def is_number(self) -> bool:
        return any(part.codes is None for part in self.parts)

    def values(self, x: Floats) -> Floats:
        """In the fields' own units, for rows without gaps."""
        if not self.parts:
            return np.ones(len(x))
        if len(self.parts) == 1:
            return self.parts[0].values(x)
        first, *others = [part.values(x) for part in self.parts]
        return np.asarray(prod(others, start=first))


@dataclass(frozen=True)
class Terms:
    cases: Cases  # the rows that train
    columns: tuple[TermColumn, ...]  # the first is the constant
    fills: Floats  # what stands in for each missing input
    notices: list[Notice]
    rankings: dict[int, ReferenceOrder]  # for each categorical input; the last is its reference
    tied: Sequence[set[int]] = ()  # groups of inputs of which some combinations never occur

    @classmethod
    def learn(
        cls, cases: Cases, method: Regression, contrasts: Mapping[str, Contrast] | None = None
    ) -> tuple[Self, Floats]:
        """Every term on offer, and their matrix for the training rows."""
        for name in method.references:
            if name not in cases.names:
                raise InputError(f"A reference category is set for {name}, which is not an input.")
        used, notices = method.usable(cases)
        mains, fills, rankings = _main_columns(used, method, contrasts or {})
        effects = effects_of(used.inputs, method)
        check_size(used, sum(prod(len(mains[place]) for place in effect) for effect in effects))

        x = _filled(used.x, fills) if any(used.gappy) else used.x
        columns = [TermColumn(()), *(column for own in mains for column in own)]
        for effect in effects[len(mains) :]:
            choices = ([column.parts[0] for column in mains[place]] for place in effect)
            columns += [_product(parts, x, used.weights) for parts in product(*choices)]
        terms = cls(used, tuple(columns), fills, notices, rankings)
        return terms, terms._standardised(x)

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def plain_names(self) -> list[str]:
        """For figures about a column by itself, in which a dummy is set against all other rows."""

        def name(part: CodedInput) -> str:
            variable = self.cases.inputs[part.input]
            is_dummy = part.category is not None
            return (
                f"{variable.name} = {variable.text(part.category or 0)}" if is_dummy else part.name
            )

        products = (product_name([*map(name, column.parts)]) for column in self.columns[1:])
        return [self.names[0], *products]

    @cached_property
    def effects(self) -> dict[Effect, Columns]:
        """The columns that enter and leave a model together."""
        groups: dict[Effect, Columns] = {}
        for place, column in enumerate(self.columns[1:], 1):
            groups.setdefault(column.effect, []).append(place)
        return groups

    @cached_property
    def inputs(self) -> list[int]:
        """The places of the inputs that some term uses."""
        return sorted({place for effect in self.effects for place in effect})

    @cached_property
    def multiplied(self) -> set[int]:
        """The places of the inputs that are in a product or power."""
        return {place for effect in self.effects if len(effect) > 1 for place in effect}

    @property
    def scales(self) -> Floats:
        return np.array([column.scale for column in self.columns])

    @property
    def centres(self) -> Floats:
        return np.array([column.centre for column in self.columns])

    @property
    def uncentring(self) -> Floats:
        """Turns estimates for centred columns into those for columns that are only scaled."""
        matrix = np.eye(len(self.columns))
        matrix[0] -= self.centres / self.scales
        return matrix

    def effect_name(self, effect: Effect) -> str:
        return product_name([self.cases.inputs[place].name for place in effect])

    def keep(self, columns: Columns) -> Self:
        return replace(self, columns=tuple(self.columns[place] for place in columns))

    def filled(self, x: Floats) -> Floats:
        return _filled(x, self.fills)

    def matrix(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            matrix = self._standardised(self.filled(x))
        return np.fmax(np.fmin(matrix, FARTHEST, out=matrix), -FARTHEST, out=matrix)

    def own_values(self, x: Floats) -> Floats:
        """The matrix in the fields' own units."""
        x = self.filled(x)
        return np.array([column.values(x) for column in self.columns]).T

    def coefficients(self, estimates: Floats) -> Floats:
        """Estimates (a row for each equation, or just one) with the centring and scaling undone."""
        own = estimates / self.scales
        own[..., 0] -= estimates @ (self.centres / self.scales)
        return np.asarray(own)

    def in_own_units(self, estimates: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """One equation's coefficients and standard errors."""
        constant = np.append(1, -(self.centres / self.scales)[1:])
        variances = np.append(constant @ covariance @ constant, covariance.diagonal()[1:])
        return self.coefficients(estimates), np.sqrt(np.maximum(variances, 0)) / self.scales

    def _standardised(self, x: Floats) -> Floats:
        matrix = np.empty((len(x), len(self.columns)), order="F")
        categories = cache(lambda place: x[:, place].astype(np.intp))
        for column, out in zip(self.columns, matrix.T, strict=True):
            if len(column.parts) == 1 and (part := column.parts[0]).codes is not None:
                part.codes.take(categories(part.input), out=out, mode="clip")
                continue
            np.subtract(column.values(x), column.centre, out=out)
            if column.scale != 1:
                out /= column.scale
        return matrix


def _filled(x: Floats, fills: Floats) -> Floats:
    gaps = np.isnan(x)
    return np.where(gaps, fills, x) if gaps.any() else x


def _main_columns(
    cases: Cases, method: Regression, contrasts: Mapping[str, Contrast]
) -> tuple[list[list[TermColumn]], Floats, dict[int, ReferenceOrder]]:
    """Each input's own columns, its mean or commonest category for gaps, and its references."""
    mains, fills, rankings, width = [], np.zeros(len(cases.inputs)), {}, 0
    outcomes = method.needed_outcomes(cases)
    for place, variable in enumerate(cases.inputs):
        name, values, weights = variable.name, cases.x[:, place], cases.weights
        known = ~np.isnan(values) if cases.gappy[place] else slice(None)
        values, weights = values[known], weights[known]
        if not variable.is_category:
            fills[place], spread = mean_and_spread(values, weights)
            mains.append([TermColumn((CodedInput(place, name),), fills[place], spread)])
            continue
        categories, contrast = values.astype(np.intp), contrasts.get(name, "indicator")
        counts = np.bincount(categories, weights, len(variable.labels)).astype(float)
        fills[place] = counts.argmax()
        check_size(cases, width := width + int(np.count_nonzero(counts)) - 1)
        ranking = rank_references(variable, categories, counts, [own[known] for own in outcomes])
        if ranking.places and name in method.references:
            ranking = ranking.led_by(variable, variable.place(method.references[name]))
        elif ranking.places and method.reference == "last":
            ranking = ranking.led_by(variable, max(ranking.places))
        rankings[place] = ranking if contrast in WITH_REFERENCE else ReferenceOrder(ranking.places)
        if len(ranking.places) < 2:  # a column of zeros, to be dropped by name
            mains.append([TermColumn((CodedInput(place, name, np.zeros(len(counts))),))])
            continue
        coded = category_codes(variable, counts, ranking.places[-1], contrast)
        mains.append([TermColumn((CodedInput(place, *column),)) for column in coded])
    return mains, fills, rankings


def _product(parts: tuple[CodedInput, ...], x: Floats, weights: Floats) -> TermColumn:
    column = TermColumn(parts)
    if not column.is_number:
        return column
    if abs(sum(np.log10(np.abs(part.values(x)).max() or 1) for part in parts)) > 250:
        raise InputError(f"{column.name} is too large or small to work with. Rescale its inputs.")
    return TermColumn(parts, *mean_and_spread(column.values(x), weights))
