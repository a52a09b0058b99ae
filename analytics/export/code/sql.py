"""A scorer as one SQL query, which is tried in SQLite before it is handed over."""

import math
import sqlite3
from contextlib import closing
from textwrap import indent

import numpy as np
import pandas as pd

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.export.code.expressions import Call, Expression, Inexpressible, Name, names_in
from analytics.export.code.scorer import Scorer

PREFACE = """\
-- A model from Chalkfit. It adds a prediction, and its working, to each row of the table "data".
-- Put your table's name in place of "data". Missing values are NULL, and labelled fields hold codes.
-- For SQLite 3.35 or later, PostgreSQL or DuckDB. Elsewhere, delete the word MATERIALIZED.
"""
ARITHMETIC = ("+", "-", "*", "/")
FUNCTIONS = {name: getattr(math, name) for name in ("exp", "log10", "sqrt", "floor", "ceil")}
FUNCTIONS |= {"ln": math.log, "abs": abs}
TEXT_FUNCTIONS = ("length", "lower", "trim", "substr", "replace")
LINE_WIDTH = 90


def sql_of(scorer: Scorer) -> str:
    """A chain of SELECTs, each of which adds the values whose operands are now known."""
    writer, stages = _SqlWriter(set(scorer.program.inputs.values())), list[list[str]]()
    depths: dict[Name, int] = {}
    for name, value in scorer.program.definitions.items():
        depths[name] = 1 + max((depths.get(used, -1) for used in names_in(value)), default=-1)
        if depths[name] == len(stages):
            stages.append(["t.*"])
        stages[depths[name]].append(f"{writer.write(value)} AS {_quoted(name.name)}")
    sources = ['"data"', *(f"step_{number}" for number in range(1, len(stages)))]
    *steps, last = (
        "SELECT\n" + indent(",\n".join(columns), "  ").replace("\0", "\n") + f"\nFROM {source} AS t"
        for columns, source in zip(stages, sources, strict=True)
    )
    named = ",\n".join(f"step_{k} AS MATERIALIZED (\n{sql}\n)" for k, sql in enumerate(steps, 1))
    return PREFACE + (f"WITH {named}\n" if steps else "") + f"{last};\n"


def _quoted(text: str, mark: str = '"') -> str:
    """Quote a name or a text. Its line breaks are held as NULs until the query has been indented."""
    if "\0" in text:
        raise Inexpressible("Text with a NUL character")
    return mark + text.replace(mark, mark * 2).replace("\n", "\0") + mark


class _SqlWriter:
    def __init__(self, inputs: set[Name]) -> None:
        self.inputs = inputs

    def write(self, value: Expression, *, in_arithmetic: bool = False) -> str:
        if isinstance(value, Call):
            return self._call(value.operation, value.operands)
        if isinstance(value, Name):
            column = f"t.{_quoted(value.name)}"  # unqualified, SQLite takes an absent name for text
            # A column of whole numbers would make 1 / 2 come to 0.
            may_be_whole = in_arithmetic and value in self.inputs and not value.is_text
            return f"CAST({column} AS DOUBLE PRECISION)" if may_be_whole else column
        if isinstance(value, str):
            return _quoted(value, "'")
        if isinstance(value, bool) or value is None:
            return {True: "1 = 1", False: "1 = 0", None: "NULL"}[value]
        if not math.isfinite(value):
            raise Inexpressible("A model with an infinite or undefined number")
        return repr(float(value))

    def _call(self, operation: str, operands: tuple[Expression, ...]) -> str:
        if operation == "case":
            return self._case(operands)
        if operation in TEXT_FUNCTIONS:
            texts = (str(value) if type(value) is int else self.write(value) for value in operands)
            return f"{operation.upper()}({', '.join(texts)})"
        numeric = operation in (*ARITHMETIC, *FUNCTIONS)
        first, *rest = parts = [self._operand(value, operation, numeric) for value in operands]
        keyword = "<>" if operation == "!=" else operation.upper()
        if operation in FUNCTIONS:
            return f"{keyword}({first})"
        if operation in ("is null", "is not null"):
            return f"{first} {keyword}"
        if operation in ("in", "not in"):
            return f"{first} {keyword} ({', '.join(rest)})"
        space = "\n  " if sum(map(len, parts)) > LINE_WIDTH else " "
        return f"{space}{keyword} ".join(parts)

    def _operand(self, value: Expression, parent: str, numeric: bool) -> str:
        text = self.write(value, in_arithmetic=numeric)
        inner = value.operation if isinstance(value, Call) else ""
        nested = inner in ("and", "or") or (inner in ARITHMETIC and parent in ARITHMETIC)
        return f"({text})" if nested and (inner, parent) != ("*", "+") else text

    def _case(self, operands: tuple[Expression, ...]) -> str:
        *pairs, otherwise = (self.write(value, in_arithmetic=True) for value in operands)
        lines = [f"WHEN {a} THEN {b}" for a, b in zip(pairs[::2], pairs[1::2], strict=True)]
        lines += [] if otherwise == "NULL" else [f"ELSE {otherwise}"]
        if sum(map(len, lines)) < LINE_WIDTH:
            return f"CASE {' '.join(lines)} END"
        return "CASE\n" + "".join(indent(line, "  ") + "\n" for line in lines) + "END"


def run_sql(query: str, frame: pd.DataFrame) -> pd.DataFrame:
    with closing(sqlite3.connect(":memory:")) as database:
        for name, function in FUNCTIONS.items():  # some builds of SQLite lack them
            database.create_function(name, 1, lambda x, f=function: x if x is None else float(f(x)))
        frame.to_sql("data", database, index=False)
        return pd.read_sql(query, database)


def check_sql(scorer: Scorer, query: str, rows: Dataset) -> None:
    """Refuse a scorer that does not give the model's own answers for these rows."""
    frame = rows.frame[list(scorer.program.inputs)].replace([np.inf, -np.inf], np.nan)
    frame[order := scorer.program.new_name("row")] = np.arange(len(frame))
    try:
        result = run_sql(query, frame).sort_values(order)
    except (sqlite3.Error, pd.errors.DatabaseError) as error:
        cause = str(error.__cause__ or error)[-80:]
        raise Inexpressible(f"This model, which SQLite refuses ({cause}),") from None
    model = scorer.model
    predicted, expected = model.outputs_for(rows)
    expected = expected.reshape(len(rows), -1)
    columns = [estimate.name for estimate in scorer.estimates]
    estimates = result[columns].to_numpy(np.float64, na_value=np.nan)
    agrees = np.allclose(estimates, expected, rtol=1e-6, atol=1e-6 * np.abs(expected).max())
    if agrees and scorer.classes:
        codes = np.array([code_text(code) for code in model.target.categories])
        chosen = result[scorer.prediction.name].map(code_text).to_numpy()
        # Either set of probabilities may decide, since rounding can break a tie either way.
        own = result[[p.name for p in scorer.uncorrected] or columns].to_numpy(np.float64)
        agrees = bool(((chosen == codes[predicted]) | (chosen == codes[model.classify(own)])).all())
    if not agrees:
        raise Inexpressible("This model, whose trial scores differed from Chalkfit's own,")
