"""How a table was made from others, so that it can be made again from newer ones."""

from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any, Literal, Self

import pandas as pd

from analytics.base.options import Options, option
from analytics.compose.run import Spec
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.reading.matching import known_names
from analytics.tables.appending import Append
from analytics.tables.as_of import DAY, IsoDate
from analytics.tables.joining import Join
from analytics.tables.operation import TableOperation
from analytics.tables.preparing import ApplyRecipe
from analytics.tables.reshaping import Pivot, Unpivot
from analytics.tables.summarising import Summarise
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
    history_days: int = 0  # of a summary: from its table's first row to the as-of date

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

    def shifted(self, by: pd.Timedelta, too_recent: Container[str] = ()) -> Self:
        """The same, with every as-of date moved. The summaries keyed `too_recent` lose their target."""
        inputs = tuple(
            n.shifted(by, too_recent) if isinstance(n, Derivation) else n for n in self.inputs
        )
        if not (as_of := self.options.get("as_of")):
            return self.but(inputs=inputs)
        moved = str(pd.Timestamp(as_of) + by).removesuffix(" 00:00:00")
        options = self.options | {"as_of": moved}
        if self.key in too_recent:
            del options["next_days"]
        return self.but(inputs=inputs, options=options)


def make(node: Derivation | RawTable, tables: Mapping[str, Dataset]) -> Dataset:
    """Run the operations on `tables`, which are by the raw tables' ids. Every step's notes are kept."""
    if isinstance(node, RawTable):
        return node.named_alike(tables[node.id])
    made = make_each(node, tables)
    notes = tuple(note for table in made.values() for note in table.notes)
    return Dataset(made[node.key].frame, made[node.key].fields, notes)


def make_each(node: Derivation, tables: Mapping[str, Dataset]) -> dict[str, Dataset]:
    """The table of each of its steps, by the step's key."""
    made: dict[str, Dataset] = {}
    for step in node.steps:
        if isinstance(step, RawTable):
            made[step.key] = make(step, tables)
            continue
        operation = step.build()
        try:
            made[step.key] = operation.apply(*(made[own.key] for own in step.inputs))
        except InputError as error:
            raise InputError(_lacking(step, tables) or f"{operation.title}: {error}") from None
    return made


def _lacking(step: Derivation, tables: Mapping[str, Dataset]) -> str:
    """Why a step failed, if a newer table lacks a field that the step names."""
    for raw in step.raw_tables.values():
        present = known_names(tables[raw.id].fields, raw.fields).values()
        if names := [
            n for n in raw.fields if n not in present and repr(n)[1:-1] in str(step.options)
        ]:
            return f"The table in place of “{raw.name}” lacks {listed(names)}. Correct its header."
    return ""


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
    short_history: bool = option(
        False,
        "Allow a short history",
        "Counts and sums over far fewer days than a model learned from would mislead it.",
        expert=True,
    )

    def applied_to(self, derivation: Derivation, tables: Mapping[str, Dataset]) -> Derivation:
        if not (summaries := derivation.dated_summaries):
            return derivation
        if self.purpose == "date" and not self.date:
            raise InputError("Type the as-of date, such as 2024-12-31.")
        spans = [own.span(make(node.inputs[0], tables)) for node, own in summaries]
        latest = [
            last - (own.next_days or 0) * DAY
            for (_, own), (_, last) in zip(summaries, spans, strict=True)
            if own.next_days
        ]
        as_of = max(last for _, last in spans)
        if self.purpose != "score":
            as_of = (
                pd.Timestamp(self.date) if self.purpose == "date" else min(latest, default=as_of)
            )
        before = max(pd.Timestamp(str(own.as_of)) for _, own in summaries)
        shift, too_recent = as_of.normalize() - before.normalize(), []
        for (node, own), (first, last) in zip(summaries, spans, strict=True):
            moved = pd.Timestamp(str(own.as_of)).normalize() + shift
            if (moved - first).days < node.history_days / 2 and not self.short_history:
                raise InputError(
                    f"The new rows start on {first.date()}, which gives {max((moved - first).days, 0):,} "
                    f"days of history where there were {node.history_days:,}. If the file holds only "
                    "the latest rows, append it to the earlier table first, under Combine."
                )
            if own.next_days and moved < last < moved + own.next_days * DAY:
                too_recent.append(node.key)
        return derivation.shifted(shift, too_recent)
