"""Names and expressions in SQL that SQLite, DuckDB and PostgreSQL all understand in the same way."""

import math
from collections.abc import Iterable, Mapping
from string import ascii_lowercase, ascii_uppercase

from analytics.export.code.expressions import Call, Expression, Inexpressible, Name

ARITHMETIC = ("+", "-", "*", "/")
FUNCTIONS = ("abs", "ceil", "exp", "floor", "ln", "log10", "sqrt")
TEXT_FUNCTIONS = ("length", "lower", "trim", "substr", "replace")
LINE_WIDTH = 90
SHORT_LIST = 4  # DuckDB makes a join of a longer list, and takes minutes over hundreds of joins
NAME_BYTES = 63  # PostgreSQL ignores the rest of a name
HELD_BREAK = "\0"  # stands for a line break within quotes, until the query has been indented
TO_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def quoted(text: str, mark: str = '"') -> str:
    if HELD_BREAK in text:
        raise Inexpressible("Text with a NUL character")
    return mark + text.replace(mark, mark * 2).replace("\n", HELD_BREAK) + mark


def literal(value: str | float) -> str:
    if isinstance(value, str):
        # SQLite's shell would drop a carriage return from the end of a line.
        return quoted(value, "'").replace(f"\r{HELD_BREAK}", f"\r' || '{HELD_BREAK}")
    if not math.isfinite(value):
        raise Inexpressible("A model with an infinite or undefined number")
    text = repr(float(value))
    if text.endswith(".0"):
        return str(int(value))
    return text if "e" in text else f"{text}e0"  # else DuckDB takes it for a DECIMAL, of 38 digits


def as_double(sql: str) -> str:
    return f"CAST({sql} AS DOUBLE PRECISION)"


def indented(sql: str) -> str:
    return "  " + sql.replace("\n", "\n  ")


def case_of(lines: list[str]) -> str:
    if sum(map(len, lines)) < LINE_WIDTH:
        return f"CASE {' '.join(lines)} END"
    return "CASE\n" + "".join(indented(line) + "\n" for line in lines) + "END"


def is_in(sql: str, values: list[str], *, negated: bool = False) -> str:
    """In short lists, unless there would be too many of those to read."""
    size = SHORT_LIST if len(values) <= 10 * SHORT_LIST else len(values)
    lists = (", ".join(values[start : start + size]) for start in range(0, len(values), size))
    keyword, joint = ("NOT IN", "\n  AND ") if negated else ("IN", "\n  OR ")
    tests = [f"{sql} {keyword} ({part})" for part in lists]
    return f"({joint.join(tests)})" if tests[1:] else tests[0]


def ascii_lower(text: str) -> str:
    """As SQLite's LOWER gives it, and as SQLite and DuckDB compare names."""
    return text.translate(TO_LOWER)


def shortened(name: str, size: int = NAME_BYTES) -> str:
    return name.encode()[:size].decode(errors="ignore")


class ColumnNames:
    """Gives out quoted names that every database can tell apart."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {ascii_lower(shortened(name)) for name in taken}

    def new(self, stem: str) -> str:
        name, copy = shortened(stem), 1
        while ascii_lower(name) in self.taken:
            ending = f"_{(copy := copy + 1)}"
            name = shortened(stem, NAME_BYTES - len(ending)) + ending
        self.taken.add(ascii_lower(name))
        return quoted(name)


class SqlWriter:
    """Writes expressions on the columns of a table `t`, whose numbers are all doubles.

    All arithmetic is in doubles, as the model's is. In integers 1 / 2 would be 0 and a product might
    overflow, and in PostgreSQL's decimals a value could fall on the other side of a threshold.
    """

    def __init__(self, columns: Mapping[Name, str]) -> None:
        self.columns = columns

    def write(self, value: Expression) -> str:
        if isinstance(value, Call):
            return self._call(value.operation, value.operands)
        if isinstance(value, Name):
            return f"t.{self.columns[value]}"
        if isinstance(value, bool) or value is None:
            return {True: "1 = 1", False: "1 = 0", None: "NULL"}[value]
        return literal(value)

    def double(self, value: Expression) -> str:
        return self.write(value) if _is_double(value) else as_double(self.write(value))

    def _call(self, operation: str, operands: tuple[Expression, ...]) -> str:
        if operation == "case":
            return self._case(operands)
        if operation in FUNCTIONS:
            return f"{operation.upper()}({self.double(operands[0])})"
        if operation in TEXT_FUNCTIONS:
            if operation == "trim":
                operands = (*operands, " ")  # or DuckDB would trim other kinds of space too
            return f"{operation.upper()}({', '.join(map(self.write, operands))})"
        parts = [self._operand(value, operation) for value in operands]
        if operation in ARITHMETIC and not any(map(_is_double, operands[:2])):
            parts[0] = as_double(parts[0])
        first, *rest = parts
        keyword = "<>" if operation == "!=" else operation.upper()
        if operation in ("is null", "is not null"):
            return f"{first} {keyword}"
        if operation in ("in", "not in"):
            return is_in(first, rest, negated=operation == "not in")
        space = "\n  " if sum(map(len, parts)) > LINE_WIDTH else " "
        return f"{space}{keyword} ".join(parts)

    def _operand(self, value: Expression, parent: str) -> str:
        text = self.write(value)
        inner = value.operation if isinstance(value, Call) else ""
        nested = inner in ("and", "or") or (inner in ARITHMETIC and parent in ARITHMETIC)
        return f"({text})" if nested and (inner, parent) != ("*", "+") else text

    def _case(self, operands: tuple[Expression, ...]) -> str:
        *pairs, otherwise = map(self.write, operands)
        lines = [f"WHEN {a} THEN {b}" for a, b in zip(pairs[::2], pairs[1::2], strict=True)]
        return case_of(lines if otherwise == "NULL" else [*lines, f"ELSE {otherwise}"])


def _is_double(value: Expression) -> bool:
    """Whether a number is a double in every database, as `SqlWriter.write` writes it."""
    if not isinstance(value, Call):
        return isinstance(value, Name)
    if value.operation == "case":
        return any(map(_is_double, (*value.operands[1::2], value.operands[-1])))
    return value.operation in ARITHMETIC + FUNCTIONS
