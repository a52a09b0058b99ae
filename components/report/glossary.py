"""One-line explanations of terms, from `assets/glossary/*.toml`."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path

import htpy as h
from markupsafe import Markup, escape

ASSETS = Path(__file__).parents[2] / "assets"


@cache
def glossary() -> dict[str, str]:
    files = sorted((ASSETS / "glossary").glob("*.toml"))
    return {
        name: meaning
        for file in files
        for name, meaning in tomllib.loads(file.read_text("utf-8")).items()
    }


@lru_cache(maxsize=2048)
def term(name: str) -> h.Node:
    """The name, with its explanation on hover or focus if it has one."""
    meaning = glossary().get(name)
    if not meaning:
        return escape(name)
    return Markup(h.span(".term", tabindex="0", data_tip=meaning)[name])
