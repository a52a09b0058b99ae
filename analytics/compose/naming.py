"""A run in words: a model's name, and its settings for the board."""

from collections.abc import Sequence
from typing import Any

from analytics.base.method import TableMethod
from analytics.base.options import Options
from analytics.compose.registry import method_class
from analytics.compose.run import Run, Source
from analytics.words import count

LONGEST_SUGGESTION = 48
MADE_BY_HAND = ("hand", "segments")  # a tree's option, and a decision list's


def name_of(run: Run, inputs: Sequence[str]) -> str:
    """The method, then as many of its changed options as fit."""
    method = run.build()
    name = method.full_title
    if any(run.options.get(option) is not None for option in MADE_BY_HAND):
        return f"{name}, by hand"  # the settings that would have grown it took no part
    details = [f"{title.lower()} {text}" for title, text in in_words(method, run.options).items()]
    details.sort(key=lambda detail: not detail.startswith("cut-off"))  # it changes every decision
    if run.split:
        details.insert(0, f"by {run.split}")
    if run.inputs and not isinstance(method, TableMethod):
        details.append(count(len(inputs), "input"))
    for detail in details:
        if len(name) + len(detail) < LONGEST_SUGGESTION:
            name += f", {detail}"
    return name


def settings_of(run: Run, inputs: Sequence[str]) -> dict[str, str]:
    method, source = run.build(), run.source
    roles = {setting.role: name for name, setting in source.fields.items()}
    return {
        "Method": method.full_title,
        "Target": run.target or "none",
        "Inputs": ", ".join(sorted(inputs)),
        "Measurement levels": ", ".join(
            f"{name} {setting.level}" for name, setting in source.fields.items() if name in inputs
        )
        or "as read",
        "Weight": roles.get("weight", "as read"),
        "Partition": str(run.partition),
        "Recipe": recipe_in_words(source) or "none",
        "Split by": run.split or "none",
        "Seed": str(run.seed),
    } | in_words(method, method.model_dump(mode="json"))


def recipe_in_words(source: Source) -> str:
    return "; ".join(
        f"{step.title} ({', '.join(in_words(step, step.changed()).values()) or 'defaults'})"
        for step in source.steps
    )


def in_words(options: Options, values: dict[str, Any]) -> dict[str, str]:
    """Options as a reader sees them: by title, with their values in words."""

    def text(name: str, value: Any) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        if value is None or value in ({}, []):
            return options.hint(name).blank
        if isinstance(value, dict) and options.hint(name).widget == "members":
            return str(value.get("name") or method_class(value["method"]).title)
        if isinstance(value, str) and options.hint(name).widget in ("method", "methods"):
            return method_class(value).title
        if isinstance(value, dict):
            return ", ".join(f"{key}: {text(name, item)}" for key, item in value.items())
        if isinstance(value, list):
            return ", ".join(text(name, item) for item in value)
        if isinstance(value, str) and "Literal" in str(declared[name].annotation):
            return options.hint(name).labels.get(value, value.replace("_", " "))
        return options.hint(name).labels.get(
            value, f"{value:g}" if isinstance(value, float) else str(value)
        )

    declared = type(options).model_fields
    return {
        declared[name].title or name: text(name, value)
        for name, value in values.items()
        if options.hint(name).widget != "hidden"
    }
