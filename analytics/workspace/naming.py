"""A run in words: a model's name, and its settings for the board."""

from collections.abc import Sequence
from typing import Any

from analytics.base.options import Options
from analytics.compose.run import Run
from analytics.words import count, listed

LONGEST_SUGGESTION = 48


def name_of(run: Run) -> str:
    """The method, then as many of its changed options as fit."""
    method = run.build()
    name = method.title
    details = [f"{title.lower()} {text}" for title, text in _in_words(method, run.options).items()]
    if run.inputs:
        details.append(count(len(run.inputs), "input"))
    for detail in details:
        if len(name) + len(detail) < LONGEST_SUGGESTION:
            name += f", {detail}"
    return name


def settings_of(run: Run, inputs: Sequence[str]) -> dict[str, str]:
    method, source = run.build(), run.source
    roles = {it.role: name for name, it in source.fields.items()}
    steps = [
        f"{step.title} ({listed(_in_words(step, step.changed()).values(), joiner='/') or 'defaults'})"
        for step in source.steps
    ]
    return {
        "Method": method.title,
        "Target": run.target or "none",
        "Inputs": ", ".join(sorted(inputs)),
        "Levels": ", ".join(
            f"{name} {it.level}" for name, it in source.fields.items() if name in inputs
        )
        or "as read",
        "Weight": roles.get("weight", "as read"),
        "Partition": str(source.partition),
        "Recipe": "; ".join(steps) or "none",
        "Seed": str(run.seed),
    } | _in_words(method, method.model_dump(mode="json"))


def _in_words(options: Options, values: dict[str, Any]) -> dict[str, str]:
    def text(name: str, value: Any) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        if value is None or value in ({}, []):
            return options.hint(name).blank
        if isinstance(value, dict):
            return ", ".join(f"{key}: {text(name, item)}" for key, item in value.items())
        if isinstance(value, list):
            return ", ".join(text(name, item) for item in value)
        return options.hint(name).labels.get(
            value, f"{value:g}" if isinstance(value, float) else str(value)
        )

    declared = type(options).model_fields
    return {
        declared[name].title or name: text(name, value)
        for name, value in values.items()
        if options.hint(name).widget != "hidden"
    }
