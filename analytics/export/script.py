"""A Python script, or a notebook, that repeats a run. Users' text enters only as literals."""

import json
from collections.abc import Iterable, Mapping
from pprint import pformat
from textwrap import indent
from typing import Any, NamedTuple

from analytics.base.method import ForecastMethod
from analytics.compose.run import Run
from analytics.tables.derivation import Derivation, RawTable

SCRIPT, NOTEBOOK = "chalkfit_model.py", "chalkfit_model.ipynb"
HOW_TO_RUN = """\
Run it from its own folder, with the Python that scripts/start.py set up. Below, path/to/chalkfit
is the folder that holds Chalkfit. On macOS or Linux:

{unix}

On Windows:

{windows}

Or anywhere, with uv:

    uv run --no-project --with path/to/chalkfit {uv}

Any Python in which Chalkfit is installed will do as well.
"""


class ScriptSource(NamedTuple):
    """Where the data comes from: a file read with these options, a sample, or other tables."""

    file: str | None = None
    reading: Mapping[str, Any] = {}
    sample: str | None = None
    derivation: Derivation | None = None

    @property
    def steps(self) -> list[Derivation | RawTable]:
        own = RawTable(
            id="",
            name="",
            fields=(),
            file=self.file or "",
            reading=dict(self.reading),
            sample=self.sample,
        )
        return self.derivation.steps if self.derivation else [own]

    @property
    def files(self) -> list[str]:
        return [step.file for step in self.steps if isinstance(step, RawTable) and not step.sample]


def script(run: Run, origin: ScriptSource) -> str:
    parts = [f"# {title}\n{code}" for title, code in _cells(run, origin)]
    return (
        "\n\n".join([as_docstring(_introduction(SCRIPT, origin)), _imports(origin), *parts]) + "\n"
    )


def notebook(run: Run, origin: ScriptSource) -> str:
    cells = _cells(run, origin, draws=True)
    return notebook_of(_introduction(NOTEBOOK, origin), _imports(origin), cells)


def notebook_of(introduction: str, imports: str, parts: Iterable[tuple[str, str]]) -> str:
    """`parts` are pairs of a title and its code."""

    def cell(kind: str, source: str) -> dict[str, Any]:
        outputs: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
        return {"cell_type": kind, "metadata": {}, "source": source, **outputs}

    cells = [cell("markdown", introduction), cell("code", imports)]
    for title, code in parts:
        cells += [cell("markdown", f"## {title}"), cell("code", code)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    book = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(book, indent=1)


def how_to_run(name: str) -> str:
    """How to run a script or notebook of this name that imports `analytics`."""
    commands, uv = [name], f"python {name}"
    if name.endswith(".ipynb"):
        commands = ["-m pip install jupyterlab", f"-m jupyterlab {name}"]
        uv = f"--with jupyterlab jupyter lab {name}"
    unix, windows = (
        "\n".join(f"    {python} {command}" for command in commands)
        for python in (
            "path/to/chalkfit/.venv/bin/python",
            r"path\to\chalkfit\.venv\Scripts\python",
        )
    )
    return HOW_TO_RUN.format(unix=unix, windows=windows, uv=uv)


def as_docstring(text: str) -> str:
    """Of our own words only. It is raw if it has a command for Windows, with its backslashes."""
    return "r" * ("\\" in text) + f'"""{text}"""'


def _introduction(name: str, origin: ScriptSource) -> str:
    files = "files" if len(origin.files) > 1 else "file"
    folder = f"Keep this file in one folder with the data {files}.\n"
    purpose = "Repeats a model that was fitted in Chalkfit, with the same rows, settings and seed."
    return f"{purpose}\n\n{folder if origin.files else ''}{how_to_run(name)}"


def _imports(origin: ScriptSource) -> str:
    names = {step.operation for step in origin.steps if isinstance(step, Derivation)} | {"fit"}
    if origin.files:
        names.add("read_table")
    if any(isinstance(step, RawTable) and step.sample for step in origin.steps):
        names.add("sample")
    return f"from analytics import {', '.join(sorted(names))}"


def _data_lines(origin: ScriptSource) -> str:
    """A statement for each table, of which the last is `data`."""
    steps, lines = origin.steps, []
    names = {step.key: f"table_{number}" for number, step in enumerate(steps, 1)}
    names[steps[-1].key] = "data"
    for step in steps:
        if isinstance(step, Derivation):
            inputs = [names[own.key] for own in step.inputs]
            value = _call(step.build().key, inputs, step.options)
        elif step.sample:
            value = f"sample({step.sample!r})"
        else:
            value = _call("read_table", [repr(step.file)], step.reading)
        lines.append(f"{names[step.key]} = {value}")
    return "\n".join(lines)


def _cells(run: Run, origin: ScriptSource, *, draws: bool = False) -> list[tuple[str, str]]:
    """`draws` is for a notebook, which shows the value of a cell's last line."""
    source, method = run.source, run.build()
    recipe = [{"step": spec.step, **spec.options} for spec in source.recipe if spec.on]
    arguments = {
        "target": run.target,
        "inputs": None if run.inputs is None else list(run.inputs),
        "field_settings": {name: dict(edits) for name, edits in source.fields.items()} or None,
        "partition": {"mode": source.partition.mode} | source.partition.changed(),
        "recipe": recipe or None,
        "keep_na": source.keep_na or None,
        "every_row": method.uses_every_row or None,
        "split": run.split,
        "sealed": run.sealed or None,
        "seed": run.seed,
    }
    arguments = {name: value for name, value in arguments.items() if value is not None}
    arguments |= method.changed()

    def show(value: str) -> str:
        return value if draws else f"print({value})"

    tables = (
        "for title, table in model.tables.items():\n"
        '    print(title, table.to_string(max_rows=40), sep="\\n", end="\\n\\n")'
    )
    cells = [
        ("Read the data", _data_lines(origin) + ("\ndata" if draws else "")),
        ("Fit the model", f"model = {_call('fit', [repr(run.method), 'data'], arguments)}"),
        ("Look at its report", "model") if draws else ("Look at its tables", tables),
    ]
    if method.purpose == "predict":
        judge = show("model.metrics.round(4)")
        if run.sealed:
            judge = f"# The test rows are sealed. To open them, delete sealed=True.\n{judge}"
        cells.append(("Judge it", judge))
    predict = 'model.predict(data)  # or the name of a new file, such as "new.csv"'
    if isinstance(method, ForecastMethod):
        predict = "model.forecast(12)"
    return [*cells, ("Predict", f"predictions = {predict}\n{show('predictions.head()')}")]


def _call(function: str, positional: list[str], named: Mapping[str, Any]) -> str:
    if not named:
        return f"{function}({', '.join(positional)})"
    arguments = list(positional)
    for name, value in named.items():
        text = pformat(value, width=90 - len(name), compact=True, sort_dicts=False)
        arguments.append(f"{name}=" + text.replace("\n", "\n" + " " * (len(name) + 1)))
    lines = "".join(f"{argument},\n" for argument in arguments)
    return f"{function}(\n{indent(lines, '    ')})"
