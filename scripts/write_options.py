"""`python -m scripts.write_options` writes docs/options.md from the declarations."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analytics.base.options import Options
from analytics.base.partition import Partition
from analytics.compose.registry import method_class, method_keys
from analytics.prepare.registry import steps

PAGE = Path(__file__).resolve().parent.parent / "docs" / "options.md"
INTRODUCTION = """# Methods, steps and their options

Generated from the code by `python -m scripts.write_options`. Pass a method's options to
[`fit`](python.md) by name. An option that several methods share is described under the first.
"""
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
TYPES = {
    "integer": "whole number",
    "boolean": "true or false",
    "string": "text",
    "array": "list",
    "object": "mapping",
}


def page() -> str:
    described: dict[str, str] = {}
    lines = [
        INTRODUCTION,
        "## Partition\n",
        *_table("partition", Partition, described),
        "## Methods\n",
    ]
    for key in method_keys():
        lines += _section(key, method_class(key), described)
    lines.append("## Recipe steps\n")
    for key, step in sorted(steps().items()):
        lines += _section(key, step, described)
    return "\n".join(lines)


def _section(key: str, options: Any, described: dict[str, str]) -> list[str]:
    summary = " ".join((options.__doc__ or "").partition("\n\n")[0].split())
    return [f"### `{key}`: {options.title}\n", f"{summary}\n", *_table(key, options, described)]


def _table(key: str, options: type[Options], described: dict[str, str]) -> Iterator[str]:
    rows, shared = [], dict[str, list[str]]()
    for name, schema in options.model_json_schema().get("properties", {}).items():
        default = json.dumps(schema["default"]) if "default" in schema else "required"
        row = f"| `{name}` | {_values(schema)} | `{default}` | {schema.get('description', '')} |"
        if described.setdefault(row, key) == key:
            rows.append(row)
        else:
            shared.setdefault(described[row], []).append(f"`{name}`")
    if rows:
        yield "\n".join(["| Option | Values | Default | Meaning |", "|---|---|---|---|", *rows, ""])
    if shared:
        yield (
            " ".join(f"As in `{first}`: {', '.join(names)}." for first, names in shared.items())
            + "\n"
        )


def _values(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(
            _values(choice) for choice in schema["anyOf"] if choice.get("type") != "null"
        )
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    bounds = [f"{sign} {schema[name]:g}" for name, sign in BOUNDS.items() if name in schema]
    kind = TYPES.get(schema.get("type", "object"), "number")
    of = f" of {_values(schema['items'])}" if "enum" in schema.get("items", {}) else ""
    return " ".join([kind + of, *bounds])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
