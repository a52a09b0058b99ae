"""A learned recipe as expressions. A step that cannot be expressed matters only if its result is used."""

from collections.abc import Collection
from functools import partial
from math import inf
from typing import Any

from analytics.base.step import Learned, Recipe
from analytics.dataset.dataset import Dataset
from analytics.export.code.expressions import (
    Expression,
    Inexpressible,
    Name,
    Program,
    call,
    case,
    clipped,
    either,
    every,
    is_in,
    is_missing,
    literals,
)
from analytics.export.code.formulas import FormulaWriter, guarded
from analytics.prepare.columns import Change, Changes
from analytics.prepare.deriving import Derived
from analytics.prepare.imputing import Fill, Imputed
from analytics.prepare.recoding import OTHER
from analytics.prepare.transforming import Curve


def as_number(field: Name) -> Name:
    if field.is_text:
        raise Inexpressible(f"{field.name}, which holds text but is used as a number,")
    return field


class RecipeWriter:
    def __init__(
        self, program: Program, recipe: Recipe, raw: Dataset, missing: Collection[str]
    ) -> None:
        self.program, self.steps, self.missing = program, recipe.steps, missing
        self.stages = [raw]  # the rows before each step
        for step in self.steps:
            self.stages.append(step.replay(self.stages[-1], raw))
        self.known: dict[tuple[str, int], Name] = {}

    def field(self, name: str, done: int | None = None) -> Name:
        """The field as it stands once `done` steps are done; by default all of them."""
        done = len(self.steps) if done is None else done
        if (name, done) not in self.known:
            self.known[name, done] = self._after_step(name, done) if done else self._raw(name)
        return self.known[name, done]

    def _raw(self, name: str) -> Name:
        column, field = self.stages[0].column(name), self.stages[0].field(name)
        if column.dtype.kind in "mM":
            raise Inexpressible(f"The date {name}")
        is_text = column.dtype.kind == "O" and any(
            isinstance(code, str) for code in column.dtype.categories
        )
        raw = self.program.inputs[name] = Name(name, is_text)
        singles = [low for low, high in field.missing_codes if low == high]
        ranges = [
            every(call("greaterOrEqual", raw, float(low)), call("lessOrEqual", raw, float(high)))
            for low, high in field.missing_codes
            if low != high and not is_text
        ]
        gap = either(is_in(raw, literals(raw, [*singles, *self.missing])), *ranges)
        return self._define(f"{name}_valid", case([(gap, None)], raw), is_text)

    def _after_step(self, name: str, done: int) -> Name:
        step, before = self.steps[done - 1], partial(self.field, done=done - 1)
        if isinstance(step, Imputed):
            if fill := next((it for it in step.fills if it.field.name == name), None):
                return self._filled(fill, before(name))
            step = step.marks
        if isinstance(step, Changes):
            change = next((it for it in step.changes if it.field.name == name), None)
            return self._changed(change, before(change.source)) if change else before(name)
        if isinstance(step, Derived) and step.field.name == name:
            writer = FormulaWriter(self.program, before, self.stages[done - 1], step)
            return writer.named(step.tree, name)
        if not self._leaves_alone(step, name, done):
            raise Inexpressible(f"The recipe step that makes {name}")
        return before(name)

    def _leaves_alone(self, step: Learned, name: str, done: int) -> bool:
        before, after = self.stages[done - 1].frame, self.stages[done].frame
        return name in before and before[name].equals(after[name])

    def _filled(self, fill: Fill, source: Name) -> Name:
        if fill.tree or not (values := literals(source, [fill.value])):
            raise Inexpressible(f"The way that {fill.field.name} is imputed")
        filled = case([(is_missing(source), values[0])], source)
        return self._define(f"{fill.field.name}_imputed", filled, source.is_text)

    def _changed(self, change: Change, source: Name) -> Name:
        """A change is a function with some arguments already given, and is known by its name."""
        make, name = change.make, change.field.name
        function, given = (make.func, make.args) if isinstance(make, partial) else (make, ())
        owner: Any = getattr(function, "__self__", None)
        unknown: tuple[Expression, Expression] = (is_missing(source), None)
        value: Expression
        signature: tuple[Any, ...] = (getattr(function, "__name__", ""), *given)
        match signature:
            case ("_is_missing",):
                value = case([(is_missing(source), 1.0)], 0.0)
            case "_bin", cuts:
                tests = (call("lessThan", as_number(source), float(cut)) for cut in cuts)
                bins = [(test, place + 1.0) for place, test in enumerate(tests)]
                value = case([unknown, *bins], len(cuts) + 1.0)
            case "_dummy", variable, place:
                match = is_in(source, literals(source, [variable.categories[place]]))
                value = case([unknown, (match, 1.0)], 0.0)
            case "_rename", names, _:
                news = [(is_in(source, literals(source, [old])), new) for old, new in names.items()]
                rest = OTHER if owner.rare else source if source.is_text else "(unseen)"
                return self._define(f"{name}_recoded", case([unknown, *news], rest), True)
            case "_mend", low, high if owner.action == "bound":
                value = clipped(as_number(source), low, high)
            case "_mend", low, high:
                value = case([(_outside(source, low, high), None)], source)
            case "_blank", field:
                codes = [
                    code for code, label in field.value_labels.items() if label in owner.values
                ]
                named = is_in(source, literals(source, [*owner.values, *codes]))
                value = case(
                    [(either(named, _outside(source, owner.below, owner.above)), None)], source
                )
                return self._define(f"{name}_valid", value, source.is_text)
            case ("apply",) if isinstance(owner, Curve):
                value = self._curved(owner, as_number(source), name)
            case _:
                raise Inexpressible(f"The recipe step that makes {name}")
        return self._define(name, value, False)

    def _curved(self, curve: Curve, source: Name, name: str) -> Expression:
        def at(value: Expression) -> Name:
            x = self.program.define(
                f"{name}_x", call("/", call("+", value, float(curve.offset)), float(curve.scale))
            )
            positive, natural = call("greaterThan", x, 0.0), call("greaterOrEqual", x, 0.0)
            odds = call("/", x, call("-", 1.0, x))
            shapes: dict[str, Expression] = {
                "log": guarded("ln", x),
                "log10": guarded("log10", x),
                "root": guarded("sqrt", x),
                "inverse": case([(positive, call("/", 1.0, x))], None),
                "square": case([(natural, call("*", x, x))], None),
                "logit": case(
                    [(every(positive, call("lessThan", x, 1.0)), call("ln", odds))], None
                ),
                "line": x,
            }
            return self._define(f"{name}_y", shapes[curve.kind], False)

        # A value with no answer, such as the log of 0, takes that of the nearest training value.
        plain = at(source)
        if curve.kind == "line":
            return plain
        return case([(is_missing(plain), at(clipped(source, curve.low, curve.high)))], plain)

    def _define(self, stem: str, value: Expression, is_text: bool) -> Name:
        return (
            value if isinstance(value, Name) else self.program.define(stem, value, is_text=is_text)
        )


def _outside(source: Name, low: float | None, high: float | None) -> Expression:
    return either(
        low is not None and low > -inf and call("lessThan", as_number(source), float(low)),
        high is not None and high < inf and call("greaterThan", as_number(source), float(high)),
    )
