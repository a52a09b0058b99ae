"""A model's results as plain text, for a terminal or a notebook."""

from collections.abc import Iterator
from textwrap import fill
from typing import Self

from analytics.base.partition import PART_NAMES
from analytics.base.report import Report, Score, Table, Text
from analytics.printing import column_formats, shown

WIDTH = 100  # of a paragraph
MAX_ROWS = 30  # of a table, or of lines of rules
MAX_COLUMNS = 12
MAX_BLOCKS = 4  # a method gives its most telling tables first


class ModelSummary(str):
    """Text that shows as itself, without quotes, when it is the value of a cell."""

    def __repr__(self) -> str:
        return str(self)

    @classmethod
    def of(cls, name: str, whole: Report, own: Report) -> Self:
        """The verdict, figures and notices of the `whole` report, then the method's `own` tables."""
        blocks = [block for block in own.blocks if isinstance(block, Table | Text)]
        others = [block.title for block in blocks[MAX_BLOCKS:] if isinstance(block, Table)]
        parts = [
            _heading(f"{name} ({whole.size})" if whole.size else name, "="),
            fill(" ".join(whole.readings), WIDTH),
            *_figures(whole.scores),
            *(fill(f"{'Warning' if one.warning else 'Note'}: {one.text}", WIDTH)
              for one in whole.notices),
            *(_table(block) if isinstance(block, Table) else _text(block)
              for block in blocks[:MAX_BLOCKS]),
            fill(f"Also in model.tables: {', '.join(map(repr, others))}.", WIDTH) if others else "",
        ]  # fmt: skip
        return cls("\n\n".join(filter(None, parts)))


def _heading(title: str, rule: str = "-") -> str:
    return f"{title}\n{rule * len(title)}"


def _figures(scores: list[Score]) -> Iterator[str]:
    if not scores:
        return
    figures = Report(scores=scores).metrics
    head = ["", *(PART_NAMES.get(part, part.capitalize()) for part in figures.columns)]
    rows = [
        [score.name, *(shown(value, score.format) for value in values)]
        for score, values in zip(scores, figures.to_numpy().tolist(), strict=True)
    ]
    yield _aligned([head, *rows], [True] + [False] * figures.shape[1])


def _table(table: Table) -> str:
    rows, formats = table.rows[:MAX_ROWS], column_formats(table)[:MAX_COLUMNS]
    cells = [list(map(shown, row, formats)) for row in rows]
    is_text = [
        place < table.headers or any(isinstance(row[place], str) for row in rows)
        for place in range(len(formats))
    ]
    lines = [_heading(table.title), _aligned([table.columns[:MAX_COLUMNS], *cells], is_text)]
    if len(table.rows) > MAX_ROWS or len(table.columns) > MAX_COLUMNS:
        size = f"{len(table.rows):,} rows by {len(table.columns):,} columns"
        lines.append(f"... model.tables[{table.title!r}] has all {size}.")
    return "\n".join(lines)


def _text(block: Text) -> str:
    lines = block.text.splitlines() if block.code else [fill(block.text, WIDTH)]
    if len(lines) > MAX_ROWS:
        lines[MAX_ROWS:] = [f"... and {len(lines) - MAX_ROWS:,} more lines."]
    return "\n".join([_heading(block.title), *lines] if block.title else lines)


def _aligned(rows: list[list[str]], is_text: list[bool]) -> str:
    """Words to the left of their columns, and figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if text else cell.rjust(width)
            for cell, width, text in zip(row, widths, is_text, strict=True)
        ).rstrip()
        for row in rows
    )
