"""The columns of a regression: a constant, numbers, coded categories, and products of those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from math import prod
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import check_matrix, check_size, mean_and_spread
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.methods.numerics.gram import Columns
from analytics.methods.terms.contrasts import WITH_REFERENCE, Contrast, category_codes
from analytics.methods.terms.effects import Effect, offered_effects, product_name
from analytics.methods.terms.references import ReferenceOrder, rank_references
from analytics.methods.terms.term_options import TermOptions

FARTHEST = 1e150  # standard deviations; a new row's value is cut here rather than overflow


class CodedInput(NamedTuple):
    """One input as a number: itself, or a dummy or other contrast of its categories."""

    input: int  # its index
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
    """A column of the design matrix: the product of its parts, centred and scaled for accuracy."""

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
        """In the fields' own units, for rows with no missing input."""
        first, *others = [part.values(x) for part in self.parts] or [np.ones(len(x))]
        return prod(others, start=first)


@dataclass(frozen=True)
class Terms:
    """The columns of a design matrix, as learned from the training rows."""

    cases: Cases  # the rows that train
    columns: tuple[TermColumn, ...]  # the first is the constant
    fills: Floats  # what stands in for each missing input
    notices: list[Notice]
    rankings: dict[int, ReferenceOrder]  # for each categorical input
    tied: Sequence[set[int]] = ()  # groups of inputs of which some combinations never occur

    @classmethod
    def learn(
        cls, cases: Cases, method: TermOptions, contrasts: Mapping[str, Contrast] | None = None
    ) -> tuple[Self, Floats]:
        """Every term on offer, and their matrix for the training rows."""
        for name in method.references:
            if name not in cases.names:
                raise InputError(f"A reference category is set for {name}, which is not an input.")
        used, notices = method.usable(cases)
        mains, fills, rankings = _main_columns(used, method, contrasts or {})
        effects = offered_effects(used.inputs, method)
        width = sum(prod(len(mains[index]) for index in effect) for effect in effects)
        check_size(used, width, method.max_columns)
        check_matrix(used, width)

        x = _fill_missing(used.x, fills) if any(used.has_missing) else used.x
        columns = [TermColumn(()), *(column for group in mains for column in group)]
        for effect in effects[len(mains) :]:
            choices = ([column.parts[0] for column in mains[index]] for index in effect)
            columns += [_product(parts, x, used.weights) for parts in product(*choices)]
        terms = cls(used, tuple(columns), fills, notices, rankings)
        return terms, terms._standardise(x)

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def plain_names(self) -> list[str]:
        """The names without any “(vs ...)”, for figures about one column, such as its mean."""

        def name(part: CodedInput) -> str:
            if part.category is None:
                return part.name
            variable = self.cases.inputs[part.input]
            return f"{variable.name} = {variable.labels[part.category]}"

        products = (product_name([*map(name, column.parts)]) for column in self.columns[1:])
        return [self.names[0], *products]

    @cached_property
    def effects(self) -> dict[Effect, Columns]:
        """The columns that enter and leave a model together."""
        groups: dict[Effect, Columns] = {}
        for index, column in enumerate(self.columns[1:], 1):
            groups.setdefault(column.effect, []).append(index)
        return groups

    @cached_property
    def inputs(self) -> list[int]:
        """The indices of the inputs that some term uses."""
        return sorted({index for effect in self.effects for index in effect})

    @cached_property
    def multiplied(self) -> set[int]:
        """The indices of the inputs that are in a product or power."""
        return {index for effect in self.effects if len(effect) > 1 for index in effect}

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
        return product_name([self.cases.inputs[index].name for index in effect])

    def filled(self, x: Floats) -> Floats:
        return _fill_missing(x, self.fills)

    def matrix(self, x: Floats) -> Floats:
        """The centred and scaled design matrix of any coded rows."""
        with np.errstate(over="ignore", invalid="ignore"):
            matrix = self._standardise(self.filled(x))
        return np.fmax(np.fmin(matrix, FARTHEST, out=matrix), -FARTHEST, out=matrix)

    def coefficients(self, estimates: Floats) -> Floats:
        """Estimates (a row for each equation, or just one) with the centring and scaling undone."""
        b = estimates / self.scales
        b[..., 0] -= estimates @ (self.centres / self.scales)
        return b

    def standard_errors(self, covariance: Floats) -> Floats:
        """Those of one equation's `coefficients`, given the covariance of its estimates."""
        constant = self.uncentring[0]
        variances = np.append(constant @ covariance @ constant, covariance.diagonal()[1:])
        return np.sqrt(np.maximum(variances, 0)) / self.scales

    def _standardise(self, x: Floats) -> Floats:
        matrix = np.empty((len(x), len(self.columns)), order="F")
        categories = cache(lambda index: x[:, index].astype(np.intp))
        for column, out in zip(self.columns, matrix.T, strict=True):
            if len(column.parts) == 1 and (part := column.parts[0]).codes is not None:
                part.codes.take(categories(part.input), out=out, mode="clip")
                continue
            np.subtract(column.values(x), column.centre, out=out)
            if column.scale != 1:
                out /= column.scale
        return matrix


def _fill_missing(x: Floats, fills: Floats) -> Floats:
    missing = np.isnan(x)
    return np.where(missing, fills, x) if missing.any() else x


def _main_columns(
    cases: Cases, method: TermOptions, contrasts: Mapping[str, Contrast]
) -> tuple[list[list[TermColumn]], Floats, dict[int, ReferenceOrder]]:
    """Each input's columns, its mean or commonest category, and its order of references."""
    mains, fills, rankings, width = [], np.zeros(len(cases.inputs)), {}, 0
    outcomes = method.needed_outcomes(cases)
    for index, variable in enumerate(cases.inputs):
        name, values, weights = variable.name, cases.x[:, index], cases.weights
        known = ~np.isnan(values) if cases.has_missing[index] else slice(None)
        values, weights = values[known], weights[known]
        if not variable.is_category:
            fills[index], spread = mean_and_spread(values, weights)
            mains.append([TermColumn((CodedInput(index, name),), fills[index], spread)])
            continue
        categories, contrast = values.astype(np.intp), contrasts.get(name, "indicator")
        counts = np.bincount(categories, weights, len(variable.labels)).astype(float)
        fills[index] = counts.argmax()
        dummies = int(np.count_nonzero(counts)) - 1
        check_size(cases, width := width + dummies, method.max_columns)
        check_size(cases, dummies)  # their codes take the square of this
        order = rank_references(variable, categories, counts, [rows[known] for rows in outcomes])
        if order.categories and name in method.references:
            order = order.with_reference(variable, variable.index_of(method.references[name]))
        elif order.categories and method.reference == "last":
            order = order.with_reference(variable, max(order.categories))
        rankings[index] = order if contrast in WITH_REFERENCE else ReferenceOrder(order.categories)
        if len(order.categories) < 2:  # a column of zeros, to be dropped by name
            mains.append([TermColumn((CodedInput(index, name, np.zeros(len(counts))),))])
            continue
        reference = None if method.codes_every_category and dummies > 1 else order.categories[-1]
        coded = category_codes(variable, counts, reference, contrast)
        mains.append([TermColumn((CodedInput(index, *column),)) for column in coded])
    return mains, fills, rankings


def _product(parts: tuple[CodedInput, ...], x: Floats, weights: Floats) -> TermColumn:
    column = TermColumn(parts)
    if not column.is_number:
        return column
    if abs(sum(np.log10(np.abs(part.values(x)).max() or 1) for part in parts)) > 250:
        raise InputError(f"{column.name} is too large or small to work with. Rescale its inputs.")
    return TermColumn(parts, *mean_and_spread(column.values(x), weights))
