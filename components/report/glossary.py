"""One-line explanations of terms, from `assets/glossary/*.toml`."""

import tomllib
from functools import cache

from components.assets import ASSETS


@cache
def glossary() -> dict[str, str]:
    files = sorted((ASSETS / "glossary").glob("*.toml"))
    return {
        name: meaning
        for file in files
        for name, meaning in tomllib.loads(file.read_text("utf-8")).items()
    }
