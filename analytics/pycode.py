"""Writes Python for a student to read. Users' text enters it only as a literal, never as code."""

import re
import sys
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from math import isfinite
from string import Template
from textwrap import dedent, wrap
from textwrap import indent as indented
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

WIDTH, INDENT = 88, "    "
DATA = "data.parquet"
MODULES = {
    "pd": "import pandas as pd",
    "np": "import numpy as np",
}  # imported wherever they are used


class NoCounterpart(Exception):
    """No library does what a method or a step does. The message says why, if there is more to say."""


class RawCode(str):
    """Code of our own, such as a variable's name, which is written without quotation marks."""


class CallCode(NamedTuple):
    function: str
    positional: tuple[Any, ...]
    named: Mapping[str, Any]


def call(function: str, /, *positional: Any, **named: Any) -> CallCode:
    """`call("SVC", C=2)` is written as SVC(C=2), over several lines if it is long."""
    return CallCode(function, positional, named)


def literal(value: Any, indent: str = "", used: int = 0) -> str:
    """A value as code. `used` is how much of its first line is taken already."""
    value = value.tolist() if isinstance(value, np.ndarray | np.generic | pd.Index) else value
    if not isinstance(value, CallCode | Mapping | list | tuple):
        return _scalar(value)
    items: list[tuple[str, Any]]
    if isinstance(value, CallCode):
        start, end = f"{value.function}(", ")"
        items = [("", own) for own in value.positional]
        items += [(f"{name}=", own) for name, own in value.named.items()]
    elif isinstance(value, Mapping):
        start, end, items = "{", "}", [(f"{_scalar(key)}: ", own) for key, own in value.items()]
    else:
        start, end = "[]" if isinstance(value, list) else "()"
        items = [("", own) for own in value]
    inner = indent + INDENT
    texts = [label + literal(own, inner, len(inner + label) + 1) for label, own in items]
    line = start + ", ".join(texts) + "," * (start == "(" and len(texts) == 1) + end
    if "\n" not in line and used + len(line) <= WIDTH:
        return line
    is_plain = start == "[" and not any(
        isinstance(own, CallCode | Mapping | list | tuple) for _, own in items
    )
    rows = _packed(texts, WIDTH - len(inner)) if is_plain else [f"{text}," for text in texts]
    return "\n".join([start, *(inner + row for row in rows), indent + end])


@dataclass
class Script:
    """A script in titled parts, which are also a notebook's cells."""

    title: str = ""
    part_field: str = "part"  # the column of `data` that holds "train", "validation" or "test"
    parts: list[tuple[str, list[str]]] = field(default_factory=list)
    imports: dict[str, set[str]] = field(default_factory=dict)
    is_literal: bool = False  # whether steps write out the means and SDs that they learned
    is_weighted: bool = False  # whether the rows have frequency weights
    changes_rows: bool = False  # it has a step or an operation, whose code relies on pandas 3
    is_exact: bool = True  # whether it gives the page's own figures
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # that it reads, by file name

    def begin(self, title: str) -> None:
        self.parts.append((_one_line(title), []))

    def use(self, module: str, *names: str) -> None:
        """`use("sklearn.svm", "SVC")`, or for a whole module `use("statsmodels.api as sm")`."""
        self.imports.setdefault(module, set()).update(names)

    def write(self, template: str, /, **values: Any) -> None:
        """Add our own code, in which each `$name` stands for the literal of that value."""
        self._add(dedent(template), values)

    def write_inside(self, template: str, /, **values: Any) -> None:
        """Add lines to the body of the function or loop that was written last."""
        self._add(indented(dedent(template), INDENT), values)

    def blank(self) -> None:
        self.parts[-1][1].append("")

    def _add(self, template: str, values: Mapping[str, Any]) -> None:
        for line in template.strip("\n").splitlines():
            indent = line[: len(line) - len(line.lstrip())]
            used = len(re.sub(r"\$\w+", "", line))
            texts = {
                name: literal(own, indent, used)
                for name, own in values.items()
                if f"${name}" in line
            }
            self.parts[-1][1].append(Template(line).substitute(texts))

    def training_rows(self) -> None:
        """Define `train`, from `data` as it now is."""
        self.write('train = data[data[$field] == "train"]', field=self.part_field)

    def comment(self, text: str) -> None:
        self.parts[-1][1].extend(f"# {line}" for line in wrap(_one_line(text), WIDTH - 2))

    def differs(self, text: str) -> None:
        """Say why the figures will not be the page's own."""
        self.is_exact = False
        self.comment(text)

    def copy(self) -> "Script":
        return deepcopy(self)

    @property
    def cells(self) -> list[tuple[str, str]]:
        return [(title, "\n".join(lines)) for title, lines in self.parts if lines]

    @property
    def import_lines(self) -> str:
        code = re.sub(r'"(\\.|[^"\\\n])*"|#.*', "", "\n".join(text for _, text in self.cells))
        whole = {line for name, line in MODULES.items() if re.search(rf"(?<![\w.]){name}\.", code)}
        whole |= {f"import {module}" for module, names in self.imports.items() if not names}
        some = (
            f"from {module} import {_import_list(module, names)}"
            for module, names in sorted(self.imports.items())
            if names
        )
        return "\n".join([*sorted(whole), *some])

    @property
    def packages(self) -> list[str]:
        """The top-level modules that it imports, less Python's own."""
        found = re.findall(r"^(?:import|from) (\w+)", self.import_lines, re.M)
        return sorted(set(found) - sys.stdlib_module_names)


def _scalar(value: Any) -> str:
    if isinstance(value, RawCode):
        return str(value)
    if isinstance(value, str):
        return (
            '"' + "".join('\\"' if letter == '"' else repr(letter)[1:-1] for letter in value) + '"'
        )
    if isinstance(value, float) and not isfinite(value):
        return {"nan": "np.nan", "inf": "np.inf", "-inf": "-np.inf"}[str(value)]
    if isinstance(value, pd.Timestamp):
        return f"pd.Timestamp({_scalar(value.isoformat(' ').removesuffix(' 00:00:00'))})"
    if isinstance(value, np.generic):
        return _scalar(value.item())
    if value is None or isinstance(value, bool | int | float):
        return repr(value)
    raise TypeError(f"A {type(value).__name__} has no literal.")


def _packed(texts: list[str], width: int) -> list[str]:
    rows = [""]
    for text in texts:
        if rows[-1] and len(rows[-1]) + len(text) + 1 > width:
            rows.append("")
        rows[-1] += f"{text}, "
    return [row.rstrip() for row in rows]


def _import_list(module: str, names: set[str]) -> str:
    text = literal(tuple(map(RawCode, sorted(names))), used=len(f"from {module} import ") - 2)
    return text if "\n" in text else ", ".join(sorted(names))


def _one_line(text: str) -> str:
    """No character is left that could end a comment."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
