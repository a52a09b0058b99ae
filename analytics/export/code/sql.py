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
INFIX = {
    "lessThan": "<",
    "lessOrEqual": "<=",
    "greaterThan": ">",
    "greaterOrEqual": ">=",
    "equal": "=",
    "notEqual": "<>",
    "and": "AND",
    "or": "OR",
    **{sign: sign for sign in "+-*/"},
}
ARITHMETIC = ("+", "-", "*", "/")
FUNCTIONS = {
    "exp": math.exp,
    "ln": math.log,
    "log10": math.log10,
    "sqrt": math.sqrt,
    "floor": math.floor,
    "ceil": math.ceil,
}
LINE = 90


def sql_of(scorer: Scorer) -> str:
    """Each value is worked out in the step after the last one that it needs."""
    writer, stages = _Writer(set(scorer.program.inputs.values())), list[list[str]]()
    depths: dict[Name, int] = {}
    for name, value in scorer.program.definitions.items():
        depths[name] = 1 + max((depths.get(it, -1) for it in names_in(value)), default=-1)
        if depths[name] == len(stages):
            stages.append(["t.*"])
        stages[depths[name]].append(f"{writer.write(value)} AS {_quoted(name.name)}")
    sources = ['"data"', *(f"step_{number}" for number in range(1, len(stages)))]
    *steps, last = (
        "SELECT\n" + indent(",\n".join(columns), "  ").replace("\0", "\n") + f"\nFROM {source} AS t"
        for columns, source in zip(stages, sources, strict=True)
    )
    named = ",\n".join(f"step_{at} AS MATERIALIZED (\n{it}\n)" for at, it in enumerate(steps, 1))
    return PREFACE + (f"WITH {named}\n" if steps else "") + f"{last};\n"


def _quoted(text: str, mark: str = '"') -> str:
    """A line break stands as NUL, which SQL cannot hold, until the lines have been indented."""
    if "\0" in text:
        raise Inexpressible("Text with a NUL character")
    return mark + text.replace(mark, mark * 2).replace("\n", "\0") + mark


class _Writer:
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
        counts = operation in (*ARITHMETIC, *FUNCTIONS, "abs")
        first, *rest = parts = [self._operand(it, operation, counts) for it in operands]
        if operation in INFIX:
            gap = "\n  " if sum(map(len, parts)) > LINE else " "
            return f"{gap}{INFIX[operation]} ".join(parts)
        if operation in ("isIn", "isNotIn"):
            return f"{first} {'NOT IN' if operation == 'isNotIn' else 'IN'} ({', '.join(rest)})"
        if operation in ("isMissing", "isNotMissing"):
            return f"{first} IS {'NULL' if operation == 'isMissing' else 'NOT NULL'}"
        return f"{operation.upper()}({first})"

    def _operand(self, value: Expression, parent: str, counts: bool) -> str:
        text = self.write(value, in_arithmetic=counts)
        inner = value.operation if isinstance(value, Call) else ""
        nested = inner in ("and", "or") or (inner in ARITHMETIC and parent in ARITHMETIC)
        return f"({text})" if nested and (inner, parent) != ("*", "+") else text

    def _case(self, operands: tuple[Expression, ...]) -> str:
        *pairs, otherwise = (self.write(it, in_arithmetic=True) for it in operands)
        lines = [f"WHEN {test} THEN {it}" for test, it in zip(pairs[::2], pairs[1::2], strict=True)]
        lines += [] if otherwise == "NULL" else [f"ELSE {otherwise}"]
        if sum(map(len, lines)) < LINE:
            return f"CASE {' '.join(lines)} END"
        return "CASE\n" + "".join(indent(line, "  ") + "\n" for line in lines) + "END"


def run_sql(query: str, frame: pd.DataFrame) -> pd.DataFrame:
    with closing(sqlite3.connect(":memory:")) as database:
        for name, function in FUNCTIONS.items():  # some builds of SQLite lack them
            database.create_function(name, 1, lambda x, f=function: x if x is None else float(f(x)))
        frame.to_sql("data", database, index=False)
        return pd.read_sql(query, database)


def check(scorer: Scorer, query: str, rows: Dataset) -> None:
    """Refuse a scorer that does not give the model's own answers for these rows."""
    frame = rows.frame[list(scorer.program.inputs)].replace([np.inf, -np.inf], np.nan)
    frame = frame.assign(**{(order := scorer.program.unused("row")): np.arange(len(frame))})
    try:
        found = run_sql(query, frame).sort_values(order)
    except (sqlite3.Error, pd.errors.DatabaseError) as error:
        cause = str(error.__cause__ or error)[-80:]
        raise Inexpressible(f"This model, which SQLite refuses ({cause}),") from None
    expected = scorer.model.estimate_rows(rows).reshape(len(rows), -1)
    estimates = found[[it.name for it in scorer.estimates]].to_numpy(np.float64, na_value=np.nan)
    agrees = np.allclose(estimates, expected, rtol=1e-6, atol=1e-6 * np.abs(expected).max())
    if agrees and scorer.classes:
        codes = np.array([code_text(it) for it in scorer.model.target.categories])
        chosen = found[scorer.prediction.name].map(code_text).to_numpy()
        # Either set of probabilities may decide, since rounding can break a tie either way.
        ours, theirs = (codes[scorer.model.decide(it)] for it in (expected, estimates))
        agrees = bool(((chosen == ours) | (chosen == theirs)).all())
    if not agrees:
        raise Inexpressible("This model, whose trial scores differed from Chalkfit's own,")
