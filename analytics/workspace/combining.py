"""Makes a new data set from an owner's others, and makes it again from newer ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from analytics.base.report import Block, Notice, Table, Text
from analytics.compose.preparation.prepared import title_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.reading.matching import known_names
from analytics.storage.records import SavedData
from analytics.storage.tables import load_table
from analytics.tables.derivation import Derivation, NewAsOf, RawTable, make
from analytics.tables.operation import TableOperation
from analytics.tables.preparing import ApplyRecipe, fixed_steps
from analytics.tables.summarising import Summarise
from analytics.words import count, listed
from analytics.workspace.datasets import LONGEST_NAME
from analytics.workspace.user import User

SHOWN_ROWS, SHOWN_FIELDS, SHOWN_LETTERS = 8, 30, 40


class InputTable(NamedTuple):
    """A data set as an operation takes it: its stored table, after its settings and recipe."""

    path: Path
    setup: ApplyRecipe

    def load(self) -> Dataset:
        stored = load_table(self.path)
        if not self.setup.changed():
            return stored
        return stored.remembered(self.setup.model_dump_json(), partial(self.setup.apply, stored))


class Preview(NamedTuple):
    blocks: list[Block]
    can_make: bool


@dataclass(frozen=True)
class Combining:
    user: User

    def profile(self, job: Job, id: str) -> Profile:
        """The fields that a data set brings to an operation."""
        datasets, table = self.user.datasets, self._input(id)
        if not table.setup.changed():
            return datasets.stored_profile(id)
        profile: Profile = self.user.compute(job, id, _profile, table.setup)
        return profile

    def preview(self, job: Job, operation: TableOperation, ids: Sequence[str]) -> Preview:
        preview = job.call(_preview, operation, [self._input(id) for id in ids])
        unapplied = (self._unapplied(self.user.datasets.get(id)) for id in ids)
        return preview._replace(blocks=[*filter(None, unapplied), *preview.blocks])

    def combine(
        self, job: Job, operation: TableOperation, ids: Sequence[str], name: str = ""
    ) -> SavedData:
        """Store the result as a data set, and switch to it."""
        datasets, inputs = self.user.datasets, [self._input(id) for id in ids]
        operation, days = job.call(_resolved, operation, inputs)
        sources = [datasets.get(id) for id in ids]
        nodes = [
            Derivation.of(table.setup, self._node(data))
            if table.setup.changed()
            else self._node(data)
            for data, table in zip(sources, inputs, strict=True)
        ]
        name = name.strip() or operation.name_for([_stem(data) for data in sources])
        return self._add(
            job,
            name,
            partial(_apply, operation, inputs),
            Derivation.of(operation, *nodes).but(history_days=days),
        )

    def replacements(self, data: SavedData) -> dict[str, str]:
        """For each raw table behind `data`, the newest data set that has its fields, if any."""
        assert data.derivation
        datasets, found = self.user.datasets, dict[str, str]()
        others = [other for other in reversed(datasets.all()) if not other.derivation]
        raw_tables = data.derivation.raw_tables
        for id, raw in raw_tables.items():
            for other in others:
                names = known_names(datasets.stored_profile(other.id).summaries, raw.fields)
                is_free = other.id == id or other.id not in (*raw_tables, *found.values())
                if is_free and len(names) >= 0.8 * len(raw.fields):
                    found[id] = other.id
                    break
        return found

    def read_since(self, data: SavedData) -> list[str]:
        """The names of the tables behind `data` that have been read or uploaded again since."""
        if not data.derivation:
            return []
        ids = {other.name: other.id for other in self.user.datasets.all() if other.reading}
        return [
            raw.name
            for id, raw in data.derivation.raw_tables.items()
            if ids.get(raw.name, id) != id
        ]

    def preview_again(self, job: Job, id: str, tables: Mapping[str, str], when: NewAsOf) -> Preview:
        return job.call(_preview_again, *self._plan(id, tables), when)

    def make_again(
        self, job: Job, id: str, tables: Mapping[str, str], when: NewAsOf, name: str = ""
    ) -> SavedData:
        """Make data set `id` from other `tables`, by raw table. Its models then offer to score that."""
        datasets, (derivation, paths) = self.user.datasets, self._plan(id, tables)
        derivation = job.call(_with_new_dates, derivation, paths, when)

        def replacement(raw: RawTable) -> Derivation | RawTable:
            newer = datasets.get(tables[raw.id])
            fields = datasets.stored_profile(newer.id).summaries
            if all(own == known for own, known in known_names(fields, raw.fields).items()):
                return self._node(newer)
            return RawTable(id=newer.id, name=newer.name, fields=raw.fields)  # no script renames it

        dates = [str(own.as_of) for _, own in derivation.dated_summaries]
        name = (
            name.strip()
            or f"{datasets.get(id).name}, {f'as of {max(dates)}' if dates else 'again'}"
        )
        build, recorded = partial(_make, derivation, paths), derivation.with_tables(replacement)
        data = self._add(job, name, build, recorded, switch=False)
        self.user.save_setting(f"remade:{id}", data.id)
        return data

    def _add(
        self,
        job: Job,
        name: str,
        build: Callable[[], Dataset],
        made: Derivation,
        switch: bool = True,
    ) -> SavedData:
        """A second click gives the data set that the first made."""
        datasets = self.user.datasets
        with datasets.adding(
            job, name[:LONGEST_NAME], build, switch=False, derivation=made
        ) as data:
            for first in datasets.all():
                is_same = (first.derivation, first.source.data) == (made, data.source.data)
                if is_same and first.name == name[:LONGEST_NAME] and first.id != data.id:
                    datasets.remove(data.id)
                    data = first
                    break
            if switch:
                datasets.choose(data.id)
        return data

    def _input(self, id: str) -> InputTable:
        source, stored = self.user.datasets.get(id).source, self.user.datasets.stored_profile(id)
        return InputTable(self.user.workspace.table(source.data), ApplyRecipe.of(source, stored))

    def _node(self, data: SavedData) -> Derivation | RawTable:
        fields = tuple(self.user.datasets.stored_profile(data.id).summaries)
        about = data.model_dump(include={"id", "name", "file", "reading", "sample"})
        return data.derivation or RawTable(fields=fields, **about)

    def _plan(self, id: str, tables: Mapping[str, str]) -> tuple[Derivation, dict[str, Path]]:
        datasets, paths = self.user.datasets, {}
        if not (derivation := datasets.get(id).derivation):
            raise InputError("This data set was not made from others.")
        for key, raw in derivation.raw_tables.items():
            if not tables.get(key):
                raise InputError(f"Choose a table to take the place of “{raw.name}”.")
            paths[key] = self.user.workspace.table(datasets.get(tables[key]).source.data)
        return derivation, paths

    @staticmethod
    def _unapplied(data: SavedData) -> Notice | None:
        steps = [spec for spec in data.source.recipe if spec.on][len(fixed_steps(data.source)) :]
        if not steps:
            return None
        text = (
            f"The recipe of “{data.name}” is applied only up to the first step that learns from the "
            f"training rows. Add {listed(f'“{title_of(spec)}”' for spec in steps)} to the new "
            "table's recipe instead."
        )
        return Notice(text=text, warning=True)


def _stem(data: SavedData) -> str:
    stem = Path(data.name).stem if data.name == data.file else data.name
    return stem.removesuffix(" (simulated)").removesuffix(" (sample)")


# The rest runs in workers.


def _profile(stored: Dataset, setup: ApplyRecipe) -> Profile:
    return Profile.of(setup.apply(stored))


def _resolved(
    operation: TableOperation, inputs: Sequence[InputTable]
) -> tuple[TableOperation, int]:
    """The operation with every option settled, and a summary's days of history."""
    tables = [table.load() for table in inputs]
    operation = operation.resolved(*tables)
    if isinstance(operation, Summarise) and operation.as_of:
        return operation, (pd.Timestamp(operation.as_of) - operation.span(*tables)[0]).days
    return operation, 0


def _apply(operation: TableOperation, inputs: Sequence[InputTable]) -> Dataset:
    return operation.apply(*(table.load() for table in inputs))


def _preview(operation: TableOperation, inputs: Sequence[InputTable]) -> Preview:
    tables, checks = [table.load() for table in inputs], []
    try:
        operation = operation.resolved(*tables)
        checks = operation.checks(*tables)
        result = operation.apply(*tables)
    except InputError as error:
        return Preview([Notice(text=str(error), warning=bool(checks)), *checks], can_make=False)
    return Preview(_describe(result, [Text(text=operation.in_words()), *checks]), can_make=True)


def _loaded(paths: Mapping[str, Path]) -> dict[str, Dataset]:
    return {id: load_table(path) for id, path in paths.items()}


def _with_new_dates(derivation: Derivation, paths: Mapping[str, Path], when: NewAsOf) -> Derivation:
    return when.applied_to(derivation, _loaded(paths))


def _make(derivation: Derivation, paths: Mapping[str, Path]) -> Dataset:
    return make(derivation, _loaded(paths))


def _preview_again(derivation: Derivation, paths: Mapping[str, Path], when: NewAsOf) -> Preview:
    try:
        result = _make(_with_new_dates(derivation, paths, when), paths)
    except InputError as error:
        return Preview([Notice(text=str(error), warning=True)], can_make=False)
    return Preview(_describe(result, []), can_make=True)


def _describe(result: Dataset, lead: list[Block]) -> list[Block]:
    names = list(result.fields)[:SHOWN_FIELDS]
    head = result.frame[names].head(SHOWN_ROWS).map(_brief, na_action="ignore")
    shown = Profile.of(Dataset(head, result.select(names).fields)).preview
    rows = pd.DataFrame(shown, columns=names).fillna("")
    size = f"{count(len(result), 'row')} and {count(len(result.fields), 'field')}"
    cut = f", of which {SHOWN_FIELDS} are shown" * (len(names) < len(result.fields))
    note = f"The result has {size}{cut}. Empty cells are missing."
    notices = [Notice(text=text) for text in result.notes]
    return [*lead, *notices, Table.of("The first rows", rows, note=note)]


def _brief(value: Any) -> Any:
    if isinstance(value, str) and len(value) > SHOWN_LETTERS:
        return value[: SHOWN_LETTERS - 1] + "…"
    return round(value, 4) if isinstance(value, float) and abs(value) > 0.01 else value
