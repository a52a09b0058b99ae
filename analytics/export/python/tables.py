"""The script that makes a combined table from its sources. Each operation writes its own part."""

import re
from collections.abc import Mapping

import pandas as pd

from analytics.dataset.dataset import Dataset
from analytics.export.python.analysis import Analysis, plain_frame
from analytics.pycode import NoCounterpart, RawCode, Script
from analytics.tables.derivation import Derivation, RawTable, make_each


def of_table(derivation: Derivation, sources: Mapping[str, Dataset]) -> Analysis:
    """`sources` are by the raw tables' ids. Tables are numbered as in `Derivation.in_words`."""
    made, code = (
        make_each(derivation, sources),
        Script("Combining the tables", part_field="", changes_rows=True),
    )
    numbers = {step.key: number for number, step in enumerate(derivation.steps, 1)}
    files: dict[str, pd.DataFrame] = {}

    def variable(step: Derivation | RawTable) -> RawCode:
        return RawCode(f"table_{numbers[step.key]}")

    def read(step: Derivation | RawTable, name: str) -> None:
        stem = "_".join(re.findall("[a-z0-9]+", name.lower()))[:40] or "table"
        files[file := f"{numbers[step.key]}_{stem}.parquet"] = plain_frame(made[step.key])
        code.write("$table = pd.read_parquet($file)", table=variable(step), file=file)

    code.begin("Read the tables")
    for raw in derivation.steps:
        if isinstance(raw, RawTable):
            read(raw, raw.name.removesuffix(".csv"))
    for step in derivation.steps:
        if isinstance(step, RawTable):
            continue
        tables = [made[own.key] for own in step.inputs]
        operation = step.build().resolved(*tables)
        first, *others = map(variable, step.inputs)
        code.begin(operation.title)
        code.comment(operation.in_words())
        attempt = code.copy()
        try:
            attempt.write("data = $table.copy()", table=first)
            operation.counterpart(attempt, tables, others, made[step.key])
            attempt.write("$table = data", table=variable(step))
            code = attempt
        except NoCounterpart as reason:
            why = str(reason) or "pandas has nothing like it"
            code.comment(f"This step has no code here. {why}. So a file holds its result.")
            read(step, operation.key)
    code.begin("Look at the result")
    code.write("print($table)", table=variable(derivation))
    return Analysis(code, files)
