"""What a tool showed for a model, such as a call list, kept so that an exercise can ask about it."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analytics.base.report import Block, Report, Table, View
from analytics.compose.run import Run
from analytics.dataset.fields import TargetKind
from analytics.teaching.answers import Needs
from analytics.teaching.catalogue import Exercise

MAX_ROWS = 100


@dataclass(frozen=True)
class ToolUse:
    title: str
    settings: Mapping[str, Any]
    model: str  # its name
    run: Run
    kind: TargetKind | None
    inputs: Sequence[str]

    def meets(self, needs: Needs) -> bool:
        return (
            needs.tool == self.title
            and all(self.settings.get(name) == value for name, value in needs.asked.items())
            and needs.met_by(self.run, self.kind, self.inputs)
        )

    def report(self, blocks: Iterable[Block]) -> Report:
        """The figures shown, as tables, in a section named for the model."""
        return Report(sections={self.model: list(self._tables(blocks))})

    def _tables(self, blocks: Iterable[Block]) -> Iterator[Table]:
        for block in blocks:
            if isinstance(block, View) and block.kind == "waterfall":
                steps = zip(block.data["labels"][1:], np.diff(block.data["running"]), strict=False)
                columns = ["Step", "Change"]
                yield Table(title="Waterfall", columns=columns, rows=list(steps), headers=1)
            elif isinstance(block, Table):
                rows = block.rows
                if block.columns[0] == "Model":  # the board shows several at once
                    rows = [row for row in rows if row[0] == self.model]
                yield block.model_copy(update={"rows": rows[:MAX_ROWS]})


def needs_of(exercises: Iterable[Exercise]) -> Iterator[Needs]:
    """Every model that these exercises, or any part of their answers, ask about."""
    for exercise in exercises:
        lookups = [exercise.answer, *(mistake.answer for mistake in exercise.mistakes)]
        lookups += [requirement.figure for requirement in exercise.goal]
        yield from filter(None, [exercise.needs])
        while lookups:
            if lookup := lookups.pop():
                yield from filter(None, [lookup.model])
                lookups += [lookup.minus, lookup.over]


def key_of(needs: Needs) -> str:
    return hashlib.sha256(needs.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]
