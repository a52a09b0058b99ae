"""Settings that fail validation, explained in plain sentences."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

from analytics.errors import InputError
from analytics.numerals import readings
from analytics.words import listed, quoted

BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
NOUNS: dict[Any, tuple[str, str]] = {  # one, and several
    bool: ("true or false", "values that are true or false"),
    int: ("a whole number", "whole numbers"),
    float: ("a number", "numbers"),
    str: ("text", "texts"),
    list: ("a list", "lists"),
    tuple: ("a list", "lists"),
    dict: ("a set of names with their values", "sets of names with their values"),
}


class Checked(BaseModel):
    """A model of what users give. Bad values raise an `InputError` that says what is wanted."""

    model_config = ConfigDict(defer_build=True)  # no validator is built for this base class

    def __init__(self, /, **values: Any) -> None:
        try:
            self.__pydantic_validator__.validate_python(values, self_instance=self)
        except ValidationError as error:
            raise InputError(plain_words(error, type(self), values)) from None

    # As on pydantic's own models: a nested model is then validated in place, keeping its location.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(dict(values) if isinstance(values, Mapping) else values)
        except ValidationError as error:
            raise InputError(plain_words(error, cls, values)) from None


@dataclass(frozen=True)
class Expected:
    """A declared type, without its `Annotated` and `| None` wrappers."""

    kinds: tuple[Any, ...]  # several for a union
    bounds: Mapping[str, float]

    @classmethod
    def of(cls, annotation: Any, metadata: Iterable[Any] = ()) -> Self:
        if get_origin(annotation) is Annotated:
            annotation = FieldInfo.from_annotation(annotation)
        if isinstance(annotation, FieldInfo):
            return cls.of(annotation.annotation, [*metadata, *annotation.metadata])
        is_union = get_origin(annotation) in (Union, UnionType)
        members = get_args(annotation) if is_union else (annotation,)
        kinds = tuple(kind for kind in members if kind is not NoneType)
        if is_union and len(kinds) == 1:
            return cls.of(kinds[0], metadata)
        bounds = {
            end: getattr(rule, end) for rule in metadata for end in BOUNDS if hasattr(rule, end)
        }
        return cls(kinds, bounds)

    @property
    def kind(self) -> Any:
        """Such as int, tuple, Literal or a model's class. None for a union."""
        return (get_origin(self.kinds[0]) or self.kinds[0]) if len(self.kinds) == 1 else None

    @property
    def fields(self) -> dict[str, FieldInfo]:
        is_model = isinstance(self.kind, type) and issubclass(self.kind, BaseModel)
        return self.kind.model_fields if is_model else {}

    @property
    def length(self) -> int | None:
        """Of a tuple that has a fixed one."""
        parts = get_args(self.kinds[0])
        return len(parts) if self.kind is tuple and parts and parts[-1] is not ... else None

    def item(self, key: int | str = 0) -> "Expected | None":
        """What a list, a mapping or a model holds at `key`."""
        if key in self.fields:
            return Expected.of(self.fields[str(key)])
        parts = get_args(self.kinds[0])
        if self.kind not in (dict, list, tuple) or not parts:
            return None
        if self.length:
            return Expected.of(parts[int(key)]) if int(key) < self.length else None
        return Expected.of(parts[-1 if self.kind is dict else 0])

    def in_words(self, *, several: bool = False) -> str:
        """Such as "a whole number from 1 to 10"."""
        if self.kind is None:
            members = (Expected.of(kind).in_words(several=several) for kind in self.kinds)
            return listed(dict.fromkeys(members), joiner="or")
        if self.kind is Literal:
            choices = listed(map(_shown, get_args(self.kinds[0])), 30, "or")
            return f"choices among {choices}" if several else choices
        if self.fields:
            names = listed(map(quoted, self.fields), 8)
            return f"{'groups' if several else 'a group'} of settings ({names})"
        noun = NOUNS.get(self.kind, ("a value of another kind", "values"))[several]
        if self.kind in (list, tuple) and (item := self.item()):
            if self.length:
                item = Expected(item.kinds, {})  # each place has bounds of its own
            return (
                f"{noun} of {f'{self.length} ' if self.length else ''}{item.in_words(several=True)}"
            )
        ends = {end: f"{self.bounds[end]:,.15g}" for end in BOUNDS if end in self.bounds}
        if set(ends) == {"ge", "le"}:
            return f"{noun} from {ends['ge']} to {ends['le']}"
        if set(ends) == {"ge"}:
            return f"{noun} from {ends['ge']} up"
        limits = " and ".join(f"{BOUNDS[end]} {value}" for end, value in ends.items())
        return f"{noun} that {'are' if several else 'is'} {limits}" if limits else noun


def plain_words(
    error: ValidationError, model: type[BaseModel] | None = None, given: Any = None
) -> str:
    """The first fault as a sentence: which setting, what it takes, and what it was given.

    `model` is the class that refused `given`. Without it, the sentence can say less.
    """
    # A misspelt name also leaves the right one missing, and the misspelling is the cause.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    fault, path = problem["type"], problem["loc"]
    if fault in ("extra_forbidden", "invalid_key"):
        return _unknown(str(path[-1]), *_locate(model, path[:-1]))
    subject, expected = _locate(model, path)
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, InputError) or type(cause) is ValueError:  # in the project's own words
        reason = str(cause).rstrip(".")
        return f"{subject.rstrip(',')}: {reason}." if subject else f"{reason}."
    if fault == "missing" and isinstance(path[-1], int):  # a tuple is too short
        path, fault = path[:-1], "too_short"
        subject, expected = _locate(model, path)
    subject = subject or (f"The {model.__name__.lower()}" if model else "The settings")
    expected = expected or _expected_by_fault(fault)
    if fault == "missing":
        return f"{subject} needs a value{f': {expected.in_words()}' if expected else ''}."
    value = _as_given(given, path, problem["input"])
    if path and path[-1] == "[key]":
        return f"{subject} must be named with text, not {_shown(problem['input'])}."
    if expected is None:
        return f"{subject} cannot be {_shown(value)}."
    if value is None or (isinstance(value, str) and not value.strip()):
        return f"{subject} needs a value: {expected.in_words()}."
    advice = ""
    if fault == "float_parsing" and "%" in str(value) and readings(str(value)):
        advice = " It is not a percentage."
    return f"{subject} must be {expected.in_words()}, not {_shown(value)}.{advice}"


def _locate(model: type[BaseModel] | None, path: Sequence[Any]) -> tuple[str, Expected | None]:
    """The name of the place that `path` leads to, and what it takes."""
    expected, names = Expected.of(model) if model else None, []
    for key in path:
        if key == "[key]" or (expected and expected.kind is None):
            break  # what follows names a member of the union
        title = expected.fields[key].title if expected and key in expected.fields else None
        if isinstance(key, int) and not (expected and expected.kind is dict):
            names.append(f"item {key + 1}")
        else:
            names.append(f"“{title}” ({key})" if title else quoted(str(key)))
        expected = expected and expected.item(key)
    return ", ".join(names) + ("," if len(names) > 1 else ""), expected


def _unknown(name: str, place: str, owner: Expected | None) -> str:
    text = f"There is no option {quoted(name)}{place and ' in '}{place.rstrip(',')}."
    if not owner or not owner.fields:
        return text
    if close := get_close_matches(name, owner.fields, 1):
        text += f" Did you mean “{close[0]}”?"
    return f"{text} The options are: {', '.join(owner.fields)}."


def _expected_by_fault(fault: str) -> Expected | None:
    """What was wanted, as far as the name of a fault such as "int_parsing" tells."""
    kinds = {kind.__name__: kind for kind in NOUNS} | {"string": str, "model": dict}
    kind = kinds.get(fault.partition("_")[0])
    return Expected.of(kind) if kind and fault.endswith(("_type", "_parsing")) else None


def _as_given(given: Any, path: Sequence[Any], read: Any) -> Any:
    """The text that was typed at `path`, such as 250%, rather than the number `read` from it."""
    for key in path:
        if isinstance(given, str):  # a list that was typed as one text
            return read
        try:
            given = given[key]
        except (LookupError, TypeError):
            return read
    return given if isinstance(given, str) else read


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return quoted(value if value.isprintable() else repr(value)[1:-1])
    return quoted(" ".join(str(value).split()))[1:-1]
