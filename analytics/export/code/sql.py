"""A scorer as one SQL query for SQLite, DuckDB and PostgreSQL.

The query numbers the table's rows, reads its inputs, works the model out in steps, and joins the
results to the rows. The steps never see the table's other columns, so cannot take one for their own.
"""

from collections.abc import Collection, Iterator

from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.export.code.expressions import Name, Program, names_in
from analytics.export.code.scorer import Scorer
from analytics.export.code.sql_inputs import IS_SQLITE, InputReader, cell_text
from analytics.export.code.sql_writer import (
    HELD_BREAK,
    ColumnNames,
    SqlWriter,
    ascii_lower,
    indented,
    quoted,
    shortened,
)

PREFACE = """\
-- A model from Chalkfit. It adds a prediction to each row of the table "data".
-- Put your table's name in place of "data", below.
-- For SQLite 3.35, PostgreSQL 12 and DuckDB, or later. In 0.5e0, the e0 marks a floating-point number.
"""
NOTES = {
    "cells": "-- The model's columns, and each as text, whatever type it was loaded as.\n",
    "inputs": """\
-- Their values, as Chalkfit reads them. ABS(...) stops the query at a value that cannot be read, such
-- as 1,5 or abc among numbers. DuckDB and PostgreSQL name the value; SQLite says "integer overflow".
""",
    "step_1": "-- The model. Each step adds values that are worked out from those before.\n",
    "results": "-- GROUP BY changes no row. Without it, SQLite 3.40 would join these without an index.\n",
    "long_names": """\
-- PostgreSQL keeps 63 bytes of a name, so cannot tell these columns apart, and stops here.
-- There, give them shorter names in your table and under "cells", and delete this step.
""",
}
ROW = "chalkfit_row"
MAX_COLUMNS = 1_000  # a wider step keeps only what is still needed: PostgreSQL allows 1,664


def sql_of(scorer: Scorer, raw: Dataset, missing: Collection[str] = ()) -> str:
    """`raw` holds some rows from before the recipe; `missing` was called missing in reading them."""
    program, names = scorer.program, ColumnNames([ROW, "is_sqlite"])
    columns = {
        name: names.new(name.name) for name in (*program.inputs.values(), *program.definitions)
    }
    cells, inputs = [f"t.{ROW}", f"{IS_SQLITE} AS is_sqlite"], [f"t.{ROW}"]
    for field, name in program.inputs.items():
        source = f"t.{quoted(field)}"  # unqualified, SQLite takes an absent name for text
        column, text = columns[name], names.new(f"{field}_text")
        cells.append(f"{source} AS {column}, {cell_text(source)} AS {text}")
        reader = InputReader(
            raw.field(field), raw.column(field), missing, f"t.{column}", f"t.{text}"
        )
        inputs.append(f"{reader.as_text() if name.is_text else reader.as_number()} AS {column}")
    selections = {"cells": cells, "inputs": inputs}
    selections |= {f"step_{k}": step for k, step in enumerate(_steps(scorer, columns), 1)}

    tables = _long_names(program, raw)
    tables["numbered"] = f'SELECT ROW_NUMBER() OVER () AS {ROW}, t.* FROM "data" AS t'
    last = "numbered"
    for table, selection in selections.items():
        tables[table], last = f"{_select(selection)}\nFROM {last} AS t", table
    kept = [f"t.{ROW}", *(f"t.{columns[name]}" for name in scorer.outputs.values())]
    tables["results"] = f"{_select(kept)}\nFROM {last} AS t\nGROUP BY {', '.join(kept)}"
    definitions = ",\n".join(
        f"{NOTES.get(table, '')}{table} AS MATERIALIZED (\n{sql}\n)"
        for table, sql in tables.items()
    )
    headings = ColumnNames([ROW, *raw.fields])
    results = [
        f"s.{columns[name]} AS {headings.new(stem)}" for stem, name in scorer.outputs.items()
    ]
    query = (
        f"{PREFACE}WITH\n{definitions}\n{_select(['t.*', *results])}\n"
        f"FROM numbered AS t JOIN results AS s ON s.{ROW} = t.{ROW}\nORDER BY t.{ROW};\n"
    )
    return query.replace(HELD_BREAK, "\n")


def check_names(scorer: Scorer, raw: Dataset) -> None:
    """Refuse an input that a database would confuse with another column, and say nothing."""
    for name in scorer.program.inputs:
        for other in raw.fields:
            if other != name and ascii_lower(other) == ascii_lower(name):
                raise InputError(
                    f"SQL cannot tell the fields “{name}” and “{other}” apart, since it ignores "
                    "capitals. Rename one of them in the data file."
                )


def _select(columns: list[str]) -> str:
    return "SELECT\n" + indented(",\n".join(columns))


def _stages(program: Program) -> list[list[Name]]:
    """The definitions in groups, each of which uses only the inputs and the groups before it."""
    stages: list[list[Name]] = []
    depths: dict[Name, int] = {}
    for name, value in program.definitions.items():
        depths[name] = 1 + max((depths.get(used, -1) for used in names_in(value)), default=-1)
        if depths[name] == len(stages):
            stages.append([])
        stages[depths[name]].append(name)
    return stages


def _steps(scorer: Scorer, columns: dict[Name, str]) -> Iterator[list[str]]:
    """The columns that each step selects."""
    program, writer = scorer.program, SqlWriter(columns)

    def written(name: Name) -> str:
        value = program.definitions[name]
        if name.is_text:
            return "CAST(NULL AS TEXT)" if value is None else writer.write(value)
        # Numbers of leaves, and codes of classes, take no part in arithmetic and read better whole.
        if name in (scorer.outputs.get("leaf"), scorer.outputs.get("rule")):
            return f"CAST({writer.write(value)} AS INTEGER)"
        is_class = bool(scorer.classes) and name == scorer.prediction
        return writer.write(value) if is_class else writer.double(value)

    stages, held = _stages(program), list(program.inputs.values())
    for done, stage in enumerate(stages, 1):
        kept = ["t.*"]
        if len(held) + len(stage) > MAX_COLUMNS:
            later = (program.definitions[name] for names in stages[done:] for name in names)
            needed = set(scorer.outputs.values()).union(*map(names_in, later))
            held = [name for name in held if name in needed]
            kept = [f"t.{ROW}", *map(writer.write, held)]
        yield [*kept, *(f"{written(name)} AS {columns[name]}" for name in stage)]
        held += stage


def _long_names(program: Program, raw: Dataset) -> dict[str, str]:
    """A step that fails in PostgreSQL, if it would otherwise read one column in place of another."""
    alike: dict[str, list[str]] = {}
    for name in raw.fields:
        alike.setdefault(shortened(name), []).append(name)
    clashes = [group for name in program.inputs if (group := alike[shortened(name)])[1:]]
    names = list(map(quoted, dict.fromkeys(name for group in clashes for name in group)))
    if not names:
        return {}
    both = _select([f"1 AS {name}" for name in names])
    return {"long_names": f"SELECT t.{names[0]} FROM (\n{both}\n) AS t"}
