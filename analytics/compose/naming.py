"""A run in words: a model's name, and its settings for the board."""

from collections.abc import Sequence

from analytics.compose.run import Run
from analytics.compose.wording import in_words
from analytics.words import count, listed

LONGEST_SUGGESTION = 48
MADE_BY_HAND = ("hand", "segments")  # a tree's option, and a decision list's


def name_of(run: Run, inputs: Sequence[str]) -> str:
    """The method, then as many of its changed options as fit."""
    method = run.build()
    name = method.title
    if any(run.options.get(option) is not None for option in MADE_BY_HAND):
        return f"{name}, by hand"  # the settings that would have grown it took no part
    details = [f"{title.lower()} {text}" for title, text in in_words(method, run.options).items()]
    if run.split:
        details.insert(0, f"by {run.split}")
    if run.inputs:
        details.append(count(len(inputs), "input"))
    for detail in details:
        if len(name) + len(detail) < LONGEST_SUGGESTION:
            name += f", {detail}"
    return name


def settings_of(run: Run, inputs: Sequence[str]) -> dict[str, str]:
    method, source = run.build(), run.source
    roles = {it.role: name for name, it in source.fields.items()}
    steps = [
        f"{step.title} ({listed(in_words(step, step.changed()).values(), joiner='/') or 'defaults'})"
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
        "Split by": run.split or "none",
        "Seed": str(run.seed),
    } | in_words(method, method.model_dump(mode="json"))
