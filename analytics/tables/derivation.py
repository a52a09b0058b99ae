"""How a table was made from others, so that it can be made again from newer ones."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, Self

import pandas as pd

from analytics.base.options import Options, option
from analytics.compose.run import Spec
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.reading.matching import known_names
from analytics.tables.appending import Append
from analytics.tables.joining import Join
from analytics.tables.operation import TableOperation
from analytics.tables.preparing import ApplyRecipe
from analytics.tables.reshaping import Pivot, Unpivot
from analytics.tables.summarising import DAY, IsoDate, Summarise, last_day
from analytics.words import listed

OPERATIONS: dict[str, type[TableOperation]] = {
    operation.key: operation for operation in (Summarise, Join, Append, Pivot, Unpivot, ApplyRecipe)
}
MAX_STEPS = 200


class RawTable(Spec):
    """A data set that was uploaded or is a sample, as it was when it was used."""

    id: str
    name: str
    fields: tuple[str, ...]
    file: str = ""
    reading: dict[str, Any] = {}
    sample: str | None = None

    def named_alike(self, data: Dataset) -> Dataset:
        """A newer table, with its fields spelt as this one's were."""
        names = known_names(data.fields, self.fields)
        fields = [field.but(name=names.get(name, name)) for name, field in data.fields.items()]
        return Dataset(data.frame.rename(columns=names), {field.name: field for field in fields})


class Derivation(Spec):
    """An operation and what it was applied to, which is a tree with raw tables at its leaves."""

    operation: str
    options: dict[str, Any] = {}
    inputs: tuple["Derivation | RawTable", ...]

    @classmethod
    def of(cls, operation: TableOperation, *inputs: "Derivation | RawTable") -> Self:
        made = cls(operation=operation.key, options=operation.changed(), inputs=inputs)
        if sum(1 for _ in made.walk()) > MAX_STEPS:
            raise InputError(
                f"That table would take over {MAX_STEPS} steps to make. Download one of its "
                "parts, upload it again, and go on from there."
            )
        return made

    def build(self) -> TableOperation:
        if self.operation not in OPERATIONS:
            raise InputError(f"There is no table operation “{self.operation}”.")
        return OPERATIONS[self.operation].parse(self.options)

    def walk(self) -> Iterator["Derivation | RawTable"]:
        """Every table that goes into this one, each after those that go into it."""
        for node in self.inputs:
            yield from node.walk() if isinstance(node, Derivation) else [node]
        yield self

    @property
    def steps(self) -> list["Derivation | RawTable"]:
        """As `walk`, with each table once."""
        return list({node.key: node for node in self.walk()}.values())

    def in_words(self) -> list[str]:
        """A numbered sentence for each table in `steps`."""
        numbers = {step.key: number for number, step in enumerate(self.steps, 1)}

        def sentence(step: Derivation | RawTable) -> str:
            if isinstance(step, RawTable):
                return f"“{step.name}”"
            sources = listed(str(numbers[own.key]) for own in step.inputs)
            return f"From {sources}. {step.build().in_words()}"

        return list(map(sentence, self.steps))

    @property
    def raw_tables(self) -> dict[str, RawTable]:
        return {node.id: node for node in self.walk() if isinstance(node, RawTable)}

    @property
    def dated_summaries(self) -> list[tuple["Derivation", Summarise]]:
        built = ((node, node.build()) for node in self.steps if isinstance(node, Derivation))
        return [(node, own) for node, own in built if isinstance(own, Summarise) and own.as_of]

    def with_tables(self, replace: Callable[[RawTable], "Derivation | RawTable"]) -> Self:
        inputs = (
            node.with_tables(replace) if isinstance(node, Derivation) else replace(node)
            for node in self.inputs
        )
        return self.but(inputs=tuple(inputs))

    def shifted(self, by: pd.Timedelta) -> Self:
        """The same, with every as-of date moved."""
        inputs = tuple(n.shifted(by) if isinstance(n, Derivation) else n for n in self.inputs)
        if not (as_of := self.options.get("as_of")):
            return self.but(inputs=inputs)
        moved = str(pd.Timestamp(as_of) + by).removesuffix(" 00:00:00")
        return self.but(inputs=inputs, options=self.options | {"as_of": moved})


def make(node: Derivation | RawTable, tables: Mapping[str, Dataset]) -> Dataset:
    """Run the operations on `tables`, which are by the raw tables' ids. Every step's notes are kept."""
    if isinstance(node, RawTable):
        return node.named_alike(tables[node.id])
    made: dict[str, Dataset] = {}
    for step in node.steps:
        if isinstance(step, RawTable):
            made[step.key] = make(step, tables)
            continue
        operation = step.build()
        try:
            made[step.key] = operation.apply(*(made[own.key] for own in step.inputs))
        except InputError as error:
            raise InputError(f"{operation.title}: {error}") from None
    notes = tuple(note for table in made.values() for note in table.notes)
    return Dataset(made[node.key].frame, made[node.key].fields, notes)


class NewAsOf(Options):
    """The as-of date for a table that is made again. Earlier as-of dates move by as many days."""

    purpose: Literal["score", "fit", "date"] = option(
        "score",
        "As-of date",
        "To score, take the last day in the tables. To fit again, take a day early enough for the "
        "target to be known.",
        labels={
            "score": "Last day",
            "fit": "Early, to fit",
            "date": "Typed",
        },
    )
    date: IsoDate = option(
        None, "Date", "Such as 2024-12-31.", when={"purpose": "date"}, blank="2024-12-31"
    )

    def applied_to(self, derivation: Derivation, tables: Mapping[str, Dataset]) -> Derivation:
        if not (summaries := derivation.dated_summaries):
            return derivation
        before = max(pd.Timestamp(str(own.as_of)) for _, own in summaries).normalize()
        if self.purpose == "date":
            if not self.date:
                raise InputError("Type the as-of date, such as 2024-12-31.")
            return derivation.shifted(pd.Timestamp(self.date).normalize() - before)
        ends = [
            (own, last_day(make(node.inputs[0], tables), str(own.date))) for node, own in summaries
        ]
        as_of = max(end for _, end in ends)
        if self.purpose == "fit":
            latest = (end - own.next_days * DAY for own, end in ends if own.next_days)
            as_of = min(latest, default=as_of)
        return derivation.shifted(as_of - before)
