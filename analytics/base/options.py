"""Options are declared once. Forms, validation, docs and exported code all derive from that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, Self

import pydantic

from analytics.dataset.fields import Level
from analytics.errors import InputError

Widget = Literal[
    "auto",  # by type: a switch, a choice, a number or text
    "slider",
    "field",  # str: one field, of `levels` if given
    "fields",  # tuple[str, ...]
    "category",  # str: a category of the target, or of the field that option `of` names
    "references",  # dict[field, category]
    "per_class",  # dict[class, float]
    "costs",  # dict[actual class, dict[predicted class, float]]
    "case",  # dict[input, value]: one row, typed in
    "hidden",
]


@dataclass(frozen=True)
class Hint:
    """How a form shows an option."""

    expert: bool = False
    widget: Widget = "auto"
    when: Mapping[str, Any] = field(default_factory=dict)  # other option -> value, or list of them
    labels: Mapping[Any, str] = field(default_factory=dict)  # choice -> its name on screen
    levels: tuple[Level, ...] = ()
    of: str | None = None
    step: float | None = None
    blank: str = "automatic"  # what leaving it empty means
    separator: str | None = None  # a pattern for what stands between typed items, if not any comma


def option(default: Any, title: str, help: str, **settings: Any) -> Any:
    """Declare an option. `settings` are bounds (ge, gt, le, lt) and the fields of `Hint`."""
    bounds = {name: settings.pop(name) for name in ("ge", "gt", "le", "lt") if name in settings}
    declared = pydantic.Field(default, title=title, description=help, **bounds)
    declared.metadata.append(Hint(**settings))
    return declared


class Options(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(dict(values))
        except pydantic.ValidationError as error:
            raise InputError(cls._explain(error)) from None

    @classmethod
    @cache
    def hint(cls, name: str) -> Hint:
        found = (item for item in cls.model_fields[name].metadata if isinstance(item, Hint))
        return next(found, Hint(widget="hidden"))

    @classmethod
    def in_use(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """A form's values, less those that it hides because other options make them idle."""
        known = {name: value for name, value in values.items() if name in cls.model_fields}
        every = {name: field.default for name, field in cls.model_fields.items()} | known

        def applies(name: str) -> bool:
            return all(
                every[other] in (wanted if isinstance(wanted, list) else [wanted])
                for other, wanted in cls.hint(name).when.items()
            )

        return {name: value for name, value in known.items() if applies(name)}

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults, as JSON values."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def named_fields(self) -> list[str]:
        """The fields that options name singly, such as a survival time."""
        names = (name for name in type(self).model_fields if self.hint(name).widget == "field")
        return [chosen for name in names if (chosen := getattr(self, name))]

    @classmethod
    def _explain(cls, error: pydantic.ValidationError) -> str:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            return reason
        name = str(problem["loc"][0])
        if name not in cls.model_fields:
            return f"There is no option “{name}”. The options are: {', '.join(cls.model_fields)}."
        subject = f"“{cls.model_fields[name].title or name}” ({name})"
        if problem["type"] == "missing":
            return f"{subject} needs a value."
        if reason.startswith("Input "):
            return f"{subject} {reason.removeprefix('Input ')}, not {problem['input']!r}."
        return f"{subject}: {reason.rstrip('.')}."
