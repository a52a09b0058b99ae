"""The values to try for a method's options, read from a form's text or from Python."""

import json
from contextlib import suppress
from typing import Any

from analytics.base.method import Method
from analytics.compose.registry import method_class
from analytics.errors import InputError, explained


def read_variants(variants: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Each option's values as a list, so that "1, 3" and [1, 3] make the same Run."""
    return {
        key: {
            name: values
            for name, given in options.items()
            if (values := _values(method_class(key), name, given))
        }
        for key, options in variants.items()
    }


def _values(method: type[Method], name: str, given: Any) -> list[Any]:
    """A list, one value, or the text of a form's box."""
    if isinstance(given, str):
        try:
            given = _items(method, name, given)
        except InputError as error:
            raise InputError(f"In the variants of {method.title}: {error}") from None
    values = given if isinstance(given, list | tuple) else [given]
    return [_typed(method, name, value) for value in values]


def _items(method: type[Method], name: str, text: str) -> list[Any]:
    if text.lstrip().startswith("["):  # for values that are lists or mappings themselves
        with explained((ValueError, RecursionError), "A list in brackets must be valid JSON."):
            return list(json.loads(text))
    return [None if item == "none" else item for item in method.values_in(name, text)]


def _typed(method: type[Method], name: str, value: Any) -> Any:
    with suppress(InputError):  # it may be valid with the other variants; if not, the fit says so
        return method.parse({name: value}).model_dump(mode="json")[name]
    return value
