"""One-line explanations of terms, from `assets/glossary/*.toml`."""

import tomllib
from functools import cache
from pathlib import Path

import htpy as h

ASSETS = Path(__file__).parent.parent / "assets"


@cache
def glossary() -> dict[str, str]:
    files = sorted((ASSETS / "glossary").glob("*.toml"))
    return {
        name: meaning
        for file in files
        for name, meaning in tomllib.loads(file.read_text("utf-8")).items()
    }


def term(name: str) -> h.Node:
    """The name, with its explanation on hover or focus if it has one."""
    meaning = glossary().get(name)
    return h.span(".term", tabindex="0", data_tip=meaning)[name] if meaning else name
