"""Options as a reader sees them: titles, and values in words."""

from typing import Any

from analytics.base.options import Options
from analytics.compose.registry import method_class


def in_words(options: Options, values: dict[str, Any]) -> dict[str, str]:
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
