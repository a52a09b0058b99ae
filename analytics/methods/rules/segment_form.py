"""A segment's conditions as the values of a form, and back again."""

from collections.abc import Sequence
from typing import Any

from analytics.base.cases import Cases
from analytics.dataset.fields import code_text
from analytics.methods.interactive import Action
from analytics.methods.rules.segments import Term
from analytics.methods.typed import as_typed, read_value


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
        place = cases.names.index(field)
        title = f"The {side} bound of {field}"
        return read_value(cases.inputs[place], text, title, cases.x[:, place])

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
