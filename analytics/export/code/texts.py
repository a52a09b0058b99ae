"""The text functions of formulas as expressions, where SQL and PMML mean the same by them."""

from collections.abc import Iterable
from typing import Any

from analytics.export.code.expressions import Expression, Name, Program, call, case


def obstacle(function: str, constants: list[Any], texts: Iterable[str]) -> str:
    """Why a call on these texts cannot be written, if it cannot."""
    if function == "part" and (isinstance(constants[0], str) or min(constants) < 0):
        return "part() with a separator or a negative number"
    # SQLite changes the case of A to Z alone.
    if function == "contains" and any(map(_has_case_beyond_ascii, constants[0])):
        return "contains() with letters other than A to Z"
    if function == "lower":
        letters = {letter for text in texts if not text.isascii() for letter in text}
        if any(_has_case_beyond_ascii(letter) and letter != letter.lower() for letter in letters):
            return "lower() on capitals other than A to Z"
    return ""


def text_call(program: Program, function: str, text: Name, constants: list[Any]) -> Expression:
    if function == "length":
        return call("length", text)
    if function == "contains":
        lower = call("lower", text)
        rest = call("replace", lower, constants[0].lower(), "")
        is_found = call("<", call("length", rest), call("length", lower))
        return case([(text.is_missing(), None), (is_found, 1.0)], 0.0)
    results = {
        "lower": call("lower", text),
        "trim": call("trim", text),
        "part": call("substr", text, *constants),
        "replace": call("replace", text, *constants),
    }
    result = program.define(f"{text.name}_{function}", results[function], is_text=True)
    return case(
        [(call(">", call("length", call("trim", result)), 0.0), result)]
    )  # blank is missing


def _has_case_beyond_ascii(letter: str) -> bool:
    return not letter.isascii() and letter.lower() != letter.upper()
