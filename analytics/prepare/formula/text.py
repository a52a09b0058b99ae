"""The functions of text. What they look for is plain text, and never a pattern."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.prepare.formula.parser import FormulaNode

MAX_GROWTH = 10_000_000  # characters that one replace() may add to a field's different values


def _part(text: str, where: int | str, which: int) -> str:
    """`which` characters from a position; or the piece of that number between separators."""
    if isinstance(where, int):
        return text[where - (where > 0) :][: max(which, 0)]
    pieces = text.split(where)
    return pieces[which - (which > 0)] if 0 < abs(which) <= len(pieces) else ""


TEXT_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "contains": lambda text, piece: piece.lower() in text.lower(),
    "length": len,
    "lower": str.lower,
    "trim": lambda text: text.strip(" "),
    "part": _part,
    "replace": str.replace,
}
GIVING_NUMBERS = ("contains", "length")
# What may follow the text, with an example of it.
USAGE: dict[str, dict[tuple[type, ...], str]] = {
    "contains": {(str,): 'contains(comment, "late")'},
    "part": {(int, int): "part(code, 1, 3)", (str, int): 'part(email, "@", 2)'},
    "replace": {(str, str): 'replace(phone, "-", "")'},
}


def is_text_function(node: FormulaNode) -> bool:
    return node.kind == "function" and node.value in TEXT_FUNCTIONS


def text_fields(node: FormulaNode) -> set[str]:
    """The fields that a formula's text functions read."""
    if is_text_function(node):
        return set(node.fields())
    return set().union(*map(text_fields, node.operands))


def constants_of(node: FormulaNode) -> list[Any]:
    """The values that follow the text in a call, checked."""
    name, constants = node.value, list(map(_constant, node.operands[1:]))
    usage = USAGE.get(name, {(): f"{name}(comment)"})
    if tuple(map(type, constants)) not in usage or constants[:1] in ([""], [0]):
        raise InputError(f"Write {name}() as in {' or '.join(usage.values())}.")
    return constants


def apply_to_texts(name: str, texts: pd.Categorical, constants: Sequence[Any]) -> Any:
    """Work on each different text once. A blank result is missing, as a blank cell is."""
    values = texts.categories.tolist()
    if name == "replace":
        old, new = constants
        if sum(value.count(old) for value in values) * (len(new) - len(old)) > MAX_GROWTH:
            raise InputError(
                f"replace() would add over {MAX_GROWTH:,} characters. Shorten its text."
            )
    results = [TEXT_FUNCTIONS[name](value, *constants) for value in values]
    if name in GIVING_NUMBERS:
        return np.array([*results, np.nan])[texts.codes]
    results = [result if result.strip() else None for result in results]
    return pd.Categorical(pd.Index([*results, None], object)).take(texts.codes)


def _constant(node: FormulaNode) -> str | int | None:
    if node.kind == "text":
        return node.value
    if node[:2] == ("operator", "negate") and isinstance(size := _constant(node.operands[0]), int):
        return -size
    return int(node.value) if node.kind == "number" and node.value.isdecimal() else None
