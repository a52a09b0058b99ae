"""Options are declared once. Forms, validation, docs and exported code all derive from that."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Literal, Self

import pydantic

from analytics.base.typed_options import number_within, quantity_for, with_numbers
from analytics.dataset.fields import Level, TargetKind
from analytics.errors import InputError
from analytics.numerals import ANY, Percent, Quantity, list_items
from analytics.validation import Checked, Expected

# Between items that may be numbers: a semicolon, or any comma but one between two digits.
BETWEEN_ITEMS = r"\s*(?:;|(?<!\d),|,(?!\d))\s*"
Widget = Literal[
    "auto",  # by type: a switch, a choice, a number or text
    "slider",
    "buttons",  # a Literal, with all its choices in view
    "field",  # str: one field, of `levels` if given
    "fields",  # tuple[str, ...]
    "other_fields",  # tuple[str, ...]: of a join's second table
    "measures",  # dict[field, tuple[measure, ...]]
    "category",  # str: a category of the target, or of the field that option `of` names
    "references",  # dict[field, category]
    "per_field",  # dict[field, str]
    "pairs",  # dict[str, str]: typed or pasted, a pair on each line
    "per_class",  # dict[class, float]
    "costs",  # dict[actual class, dict[predicted class, float]]
    "payoffs",  # the same, with the right answers too
    "cutoff",  # a probability, offered only where the target has classes
    "case",  # dict[input, value]: one row, typed in
    "hidden",
]


@dataclass(frozen=True)
class Hint:
    """How a form shows an option, and how a range of its values is tried."""

    expert: bool = False
    widget: Widget = "auto"
    when: Mapping[str, Any] = field(default_factory=dict)  # other option -> value, or list of them
    labels: Mapping[Any, str] = field(default_factory=dict)  # choice -> its name on screen
    levels: tuple[Level, ...] = ()
    of: str | None = None
    step: float | None = None
    blank: str = "automatic"  # what leaving it empty means
    separator: str | None = None  # a pattern for what stands between typed items, if not any comma
    percent: Percent | None = None  # what 25% means, where "(%)" in the title or bounds do not tell
    percent_when: Mapping[str, Any] = field(default_factory=dict)  # like `when`: it is then in %
    # For "Try a range". `simpler` says which way the model is less flexible, where that is always
    # so: for choices, it lists them from the simplest on, and any others are less simple.
    tunable: bool | tuple[TargetKind, ...] = True  # or the only kinds of target that it affects
    simpler: Literal["lower", "higher"] | tuple[str, ...] | None = None
    tries: Sequence[Any] | Callable[[int], Sequence[float]] = ()  # or from the number of inputs
    metric: str | None = None  # to judge it by, if the usual one cannot tell its values apart


def up_to_every_input(inputs: int) -> range:
    return range(1, inputs + 1)


def option(default: Any, title: str, help: str, **settings: Any) -> Any:
    """Declare an option. `settings` are bounds (ge, gt, le, lt) and the fields of `Hint`."""
    bounds = {name: settings.pop(name) for name in ("ge", "gt", "le", "lt") if name in settings}
    declared = pydantic.Field(default, title=title, description=help, **bounds)
    hint = Hint(**settings)
    declared.metadata.append(hint)
    if hint.widget == "slider" and isinstance(hint.step, int) and hint.step > 1:
        declared.metadata.append(
            pydantic.AfterValidator(partial(_on_a_step, bounds["ge"], hint.step))
        )
    return declared


def _on_a_step(first: int, step: int, value: int) -> int:
    """A slider of odd numbers, say, takes no other typed into its box."""
    if (value - first) % step:
        raise ValueError(f"type one of {first}, {first + step} and so on in {step}s, not {value}")
    return value


class Options(Checked):
    model_config = pydantic.ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _read_typed_numbers(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        numeric, read = cls._numeric(), {}
        for name, value in values.items():
            if name in numeric and value and isinstance(value, str | list | tuple | dict):
                try:
                    read[name] = with_numbers(value, numeric[name], cls.quantity(name, values))
                except InputError as error:
                    title = cls.model_fields[name].title or name
                    raise InputError(f"In “{title}”, {error}") from None
        return values | read if read else values

    @classmethod
    @cache
    def _numeric(cls) -> dict[str, Expected]:
        """The options that hold numbers, with their types."""
        every = {name: Expected.of(declared) for name, declared in cls.model_fields.items()}
        return {name: expected for name, expected in every.items() if number_within(expected)}

    @classmethod
    def quantity(cls, name: str, values: Mapping[str, Any]) -> Quantity:
        """How to read numbers typed for an option, given the `values` of the others."""
        hint, number = cls.hint(name), number_within(cls._numeric().get(name))
        in_points = "(%)" in (cls.model_fields[name].title or "") or (
            hint.percent_when and cls._holds(hint.percent_when, values)
        )
        return quantity_for(number, "points" if in_points else hint.percent) if number else ANY

    @classmethod
    def values_in(cls, name: str, text: str) -> list[str]:
        """Several values for one option, typed into one box."""
        if name not in cls._numeric():
            return list(filter(None, re.split(r"[\s,;]+", text)))
        # 100,200,300 is three values, since one would be far beyond the usual.
        quantity, usual = cls.quantity(name, {}), cls.model_fields[name].default
        most = 1000 * max(10, usual if isinstance(usual, int | float) else 0)
        return list_items(text, replace(quantity, high=min(quantity.high, most)), ask=False)

    @classmethod
    def _holds(cls, condition: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
        return all(
            values.get(other, cls.model_fields[other].default)
            in (wanted if isinstance(wanted, list) else [wanted])
            for other, wanted in condition.items()
        )

    @classmethod
    @cache
    def hint(cls, name: str) -> Hint:
        found = (item for item in cls.model_fields[name].metadata if isinstance(item, Hint))
        return next(found, Hint(widget="hidden"))

    @classmethod
    def in_use(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """A form's values, less those that it hides because other options make them idle."""
        known = {name: value for name, value in values.items() if name in cls.model_fields}
        return {
            name: value for name, value in known.items() if cls._holds(cls.hint(name).when, known)
        }

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults, as JSON values."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def named_fields(self) -> list[str]:
        """The fields that options name singly, such as a survival time."""
        names = (name for name in type(self).model_fields if self.hint(name).widget == "field")
        return [chosen for name in names if (chosen := getattr(self, name))]
