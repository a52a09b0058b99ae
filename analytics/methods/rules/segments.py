"""Segments made by hand, and their form. They name fields and values, so they suit any rows."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from analytics.base.cases import Cases
from analytics.base.options import Options
from analytics.base.variable import Variable
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.interactive import Action
from analytics.methods.partitioning.by_hand import field_index, obstacle
from analytics.methods.partitioning.conditions import Condition, Rule
from analytics.methods.typed_values import as_typed, read_value


class Term(Options):
    """One condition. With neither bounds nor categories, it asks whether the value is missing."""

    field: str
    above: float | None = None
    up_to: float | None = None
    categories: tuple[str, ...] = ()
    missing: bool = False

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.above is not None and self.up_to is not None and self.above >= self.up_to:
            raise ValueError(f"The lower bound of {self.field} must be below the upper one.")
        return self

    @classmethod
    def of(cls, condition: Condition) -> Self:
        variable = condition.variable
        low, high = (end if np.isfinite(end) else None for end in (condition.low, condition.high))
        codes = tuple(code_text(variable.categories[code]) for code in sorted(condition.codes))
        return cls(
            field=variable.name, above=low, up_to=high, categories=codes, missing=condition.missing
        )

    @property
    def only_missing(self) -> bool:
        return self.missing and self.above is self.up_to is None and not self.categories

    def obstacle(self, inputs: Sequence[Variable]) -> str:
        """Why no row can be judged by it with these inputs; "" if rows can."""
        if reason := obstacle(
            self.field, None if self.only_missing else bool(self.categories), inputs
        ):
            return reason
        is_empty = self.coded(inputs).only_missing and not self.missing
        return f"the training rows lack its categories of {self.field}" * is_empty

    def coded(self, inputs: Sequence[Variable]) -> Condition:
        variable = inputs[field_index(self.field, inputs)]
        if self.only_missing:
            return Condition.is_missing(variable)
        if variable.is_category != bool(self.categories):
            needs = "at least one category" if variable.is_category else "bounds, not categories"
            raise InputError(f"A condition on {self.field} needs {needs}.")
        codes = (
            i for i, code in enumerate(variable.categories) if code_text(code) in self.categories
        )
        low = -np.inf if self.above is None else self.above
        high = np.inf if self.up_to is None else self.up_to
        return Condition(variable, low, high, frozenset(codes), self.missing)


class Segment(Options):
    terms: tuple[Term, ...] = ()
    excluded: bool = False  # its rows are kept from later segments, and scored with the remainder

    @classmethod
    def of(cls, rule: Rule) -> Self:
        return cls(terms=tuple(map(Term.of, rule)))

    def obstacle(self, inputs: Sequence[Variable]) -> str:
        return next(filter(None, (term.obstacle(inputs) for term in self.terms)), "")

    def coded(self, inputs: Sequence[Variable]) -> Rule:
        return tuple(term.coded(inputs) for term in self.terms)


def form_of(terms: Sequence[Term], cases: Cases) -> list[dict[str, Any]]:
    """A condition whose field is not an input has no controls, and no "choices"."""

    def shown(term: Term) -> dict[str, Any]:
        if term.field not in cases.names:
            return dict(term)
        variable = cases.inputs[cases.names.index(term.field)]
        bounds = {"above": term.above, "up_to": term.up_to}
        texts = {side: as_typed(variable, end) for side, end in bounds.items() if end is not None}
        choices = list(zip(map(code_text, variable.categories), variable.labels, strict=True))
        return dict(term) | texts | {"choices": choices}

    return list(map(shown, terms))


def typed_terms(
    event: Action, terms: Sequence[Term], cases: Cases, leaving: int | None = None
) -> tuple[Term, ...]:
    """The terms as they now stand on the form, less the one at `leaving`."""

    def bound(name: str, side: str, field: str) -> float | None:
        if not (text := event.value(name)):
            return None
        i = cases.names.index(field)
        return read_value(cases.inputs[i], text, f"The {side} bound of {field}", cases.x[:, i])

    def typed(i: int, term: Term) -> Term:
        if term.field not in cases.names:
            return term
        return Term.parse(
            {
                "field": term.field,
                "above": bound(f"above{i}", "lower", term.field),
                "up_to": bound(f"up_to{i}", "upper", term.field),
                "categories": event.values.get(f"categories{i}", ()),
                "missing": f"missing{i}" in event.values,
            }
        )

    return tuple(typed(i, term) for i, term in enumerate(terms) if i != leaving)
