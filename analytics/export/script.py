"""A Python script, or a notebook, that repeats a run. Users' text enters only as literals."""

import json
from collections.abc import Iterable, Mapping
from pprint import pformat
from textwrap import indent
from typing import Any, NamedTuple

from analytics.base.method import ForecastMethod
from analytics.compose.run import Run
from analytics.tables.derivation import Derivation, RawTable

HOW_TO_RUN = """\
Repeats a model that was fitted in Chalkfit, with the same rows, settings and seed.

{folder}Run it with the command below, where path/to/chalkfit is the folder that holds Chalkfit:

    {command}

Any Python in which Chalkfit is installed will do as well.
"""
SCRIPT, NOTEBOOK = "chalkfit_model.py", "chalkfit_model.ipynb"
COMMANDS = {
    SCRIPT: f"uv run --no-project --with path/to/chalkfit python {SCRIPT}",
    NOTEBOOK: f"uv run --no-project --with path/to/chalkfit --with jupyterlab jupyter lab {NOTEBOOK}",
}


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
    docstring = f'"""{_introduction(SCRIPT, origin)}"""'
    return "\n\n".join([docstring, _imports(run, origin), *parts]) + "\n"


def notebook(run: Run, origin: ScriptSource) -> str:
    return notebook_of(_introduction(NOTEBOOK, origin), _imports(run, origin), _cells(run, origin))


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


def _introduction(name: str, origin: ScriptSource) -> str:
    files = "files" if len(origin.files) > 1 else "file"
    folder = f"Keep this file in one folder with the data {files}, and work in that folder.\n"
    return HOW_TO_RUN.format(folder=folder if origin.files else "", command=COMMANDS[name])


def _imports(run: Run, origin: ScriptSource) -> str:
    names = {step.operation for step in origin.steps if isinstance(step, Derivation)} | {"fit"}
    if origin.files:
        names.add("read_table")
    lines = [f"from analytics import {', '.join(sorted(names))}"]
    if run.build().purpose == "predict":
        lines.append("from analytics.export.scoring import held_out_scores")
    if any(isinstance(step, RawTable) and step.sample for step in origin.steps):
        lines.append("from data.catalogue import samples")
    return "\n".join(lines)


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
            value = f"samples()[{step.sample!r}].load()"
        else:
            value = _call("read_table", [repr(step.file)], step.reading)
        lines.append(f"{names[step.key]} = {value}")
    return "\n".join(lines)


def _cells(run: Run, origin: ScriptSource) -> list[tuple[str, str]]:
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
    cells = [
        ("Read the data", _data_lines(origin)),
        ("Fit the model", f"model = {_call('fit', [repr(run.method), 'data'], arguments)}"),
        (
            "Look at its tables",
            "for title, table in model.tables.items():\n"
            '    print(title, table.to_string(max_rows=40), sep="\\n", end="\\n\\n")',
        ),
    ]
    if method.purpose == "predict":
        judge = 'for name, value in held_out_scores(model, data).items():\n    print(f"{name}: {value:.4f}")'
        if run.sealed:
            judge = f"# They are sealed, so this prints nothing. To open them, delete sealed=True.\n{judge}"
        cells.append(("Judge it on the test rows", judge))
    predict = 'model.predict(data)  # or the name of a new file, such as "new.csv"'
    if isinstance(method, ForecastMethod):
        predict = "model.forecast(12)"
    return [*cells, ("Predict", f"predictions = {predict}\nprint(predictions.head())")]


def _call(function: str, positional: list[str], named: Mapping[str, Any]) -> str:
    if not named:
        return f"{function}({', '.join(positional)})"
    arguments = list(positional)
    for name, value in named.items():
        text = pformat(value, width=90 - len(name), compact=True, sort_dicts=False)
        arguments.append(f"{name}=" + text.replace("\n", "\n" + " " * (len(name) + 1)))
    lines = "".join(f"{argument},\n" for argument in arguments)
    return f"{function}(\n{indent(lines, '    ')})"
