"""One owner's fitted models. The board reads only what is saved here, so it outlives the cache."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar
from uuid import uuid4

from analytics.base.report import Notice, Report
from analytics.compose.assessment import Outcome
from analytics.compose.ensemble.members import Member
from analytics.compose.naming import name_of, settings_of
from analytics.compose.run import Run
from analytics.errors import InputError
from analytics.evaluate.aligned import ComparedModel
from analytics.evaluate.predictions import Predictions
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.jobs.pool import Interrupted
from analytics.storage.records import Entry, SavedData, judged_on, winner_of
from analytics.storage.reproducing import Irreproducible, reproduces
from analytics.workspace.datasets import Datasets, unique_name
from analytics.workspace.owned import OwnedWork

Result = TypeVar("Result")
_parse_entry = lru_cache(maxsize=2_048)(Entry.model_validate_json)  # a click reads them all
LONGEST_NAME = 80
MAX_SHOWN = 100
DIFFERS = Notice(
    text="These settings are on the board already, with other figures from an earlier version of "
    "Chalkfit. Both are kept.",
    warning=True,
)
STOPPED = Notice(text="This fit was stopped before it had finished.", warning=True)


class Board(OwnedWork):
    @property
    def _datasets(self) -> Datasets:
        return Datasets(self.workspace, self.owner)

    def all(self) -> list[Entry]:
        rows = self.query("SELECT record FROM entries WHERE owner=? ORDER BY rowid")
        return [_parse_entry(record) for (record,) in rows]

    def __len__(self) -> int:
        return int(self.query("SELECT count(*) FROM entries WHERE owner=?")[0][0])

    def get(self, id: str) -> Entry:
        return _parse_entry(self._column("record", id))

    def last_shown_first(self, data_id: str) -> list[Entry]:
        """A data set's models. Those that no lesson has shown come last, the newest first."""
        entries = {entry.id: entry for entry in reversed(self.all()) if entry.data_id == data_id}
        shown = self.setting(f"shown:{data_id}", [])
        return [entries[id] for id in dict.fromkeys([*shown, *entries]) if id in entries]

    def mark_shown(self, entry: Entry) -> None:
        name = f"shown:{entry.data_id}"
        with self.store.transaction():
            shown = dict.fromkeys([entry.id, *self.setting(name, [])])
            self.save_setting(name, list(shown)[:MAX_SHOWN])

    def report(self, id: str) -> Report:
        return Report.model_validate_json(self._column("report", id))

    def predictions(self, id: str) -> Predictions | None:
        stored = self._column("predictions", id)
        return Predictions.from_bytes(stored) if stored else None

    def fit(self, job: Job, data_id: str, run: Run) -> Entry:
        """Fit, or fetch from the cache, and put the model on the board."""
        job.is_fit = True
        if run.method == "ensemble":  # its members go by entries' names
            members = dict(run.build())["members"]
            for entry in self.last_shown_first(data_id):
                if Member.of(entry.model_run, entry.name) in members:
                    self.repeatable_run(job, entry.id)
        return self._fit(job, data_id, run)

    def refit(self, job: Job, id: str) -> Entry:
        """What an entry's Run gives today, as an entry of its own if that is another model."""
        job.is_fit, entry = True, self.get(id)
        return self._fit(job, entry.data_id, entry.model_run)

    def ask(self, job: Job, id: str, function: Callable[..., Result], *arguments: Any) -> Result:
        """`function(model, table, *arguments)` in a worker. A model no longer cached is refitted."""
        entry = self.get(id)
        model = self.workspace.cache.get(f"model:{id}") or self._reproduce(job, entry).model
        table = self.workspace.table(entry.run.source.data)
        answer: Result = job.call(tasks.on_model, function, model, table, *arguments)
        return answer

    def repeatable_run(self, job: Job, id: str) -> Run:
        """For a script, a recipe or an ensemble: a Run that is known to give this entry's model."""
        entry = self.get(id)
        if not self._reproduce(job, entry).outcome.complete:
            raise _stopped_error(entry)
        return entry.model_run

    def contenders(self, ids: Sequence[str]) -> list[ComparedModel]:
        return [
            ComparedModel(
                entry.name,
                entry.colour,
                entry.settings | {"Data": self._datasets.get(entry.data_id).name},
                self.report(entry.id),
                self.predictions(entry.id),
                entry.judged_on,
            )
            for entry in map(self.get, ids)
        ]

    def rename(self, id: str, name: str) -> Entry:
        if not 0 < len(name := name.strip()) <= LONGEST_NAME:
            raise InputError(f"A model's name needs from 1 to {LONGEST_NAME} characters.")
        with self.store.transaction():
            taken = {other.name for other in self.all() if other.id != id}
            entry = self.get(id).but(name=unique_name(name, taken))
            self.store.update_record("entries", entry)
        return entry

    def remove(self, id: str) -> None:
        with self.store.transaction():
            self.query("DELETE FROM entries WHERE owner=? AND id=?", id)
            self.store.delete_settings(self.owner, id)

    def keep(self, entry: Entry, report: Report, predictions: Predictions | None) -> None:
        stored = predictions.to_bytes() if predictions else None
        with self.store.transaction():
            self.store.insert(
                "entries", entry.id, self.owner, entry.data_id, entry.model_dump_json()
            )
            self.store.insert("results", entry.id, report.model_dump_json(), stored)

    def unused_name(self, name: str) -> str:
        return unique_name(name, {entry.name for entry in self.all()})

    def unused_colour(self, data_id: str) -> int:
        used = {entry.colour for entry in self.all() if entry.data_id == data_id}
        return min(set(range(len(used) + 1)) - used)

    def _fit(self, job: Job, data_id: str, run: Run) -> Entry:
        self.workspace.check_room(self.owner)
        data = self._datasets.get(data_id)
        run = run.but(source=run.source.but(data=data.source.data), options=run.build().changed())
        fitted = self.workspace.fitted(job, run)
        entry = self._add(data, run, fitted.outcome)
        if entry.winner or not entry.complete:  # `model_run` would not find it in the cache
            self.workspace.keep(f"model:{entry.id}", fitted.model, data.source.data)
        return entry

    def _reproduce(self, job: Job, entry: Entry) -> tasks.Fitted:
        fitted = self.workspace.fitted(job, entry.model_run)
        if self._is_model_of(entry, fitted.outcome):
            return fitted
        if not fitted.outcome.complete:
            raise _stopped_error(entry)
        why = "was stopped early"
        if entry.complete:
            why = "was saved by an earlier version of Chalkfit, or came from a file"
        raise Irreproducible(
            f"“{entry.name}” {why}, and its settings now give another model, which cannot stand "
            "in for it. Its report stays on the board.",
            entry.id,
        )

    def _is_model_of(self, entry: Entry, outcome: Outcome) -> bool:
        return reproduces(outcome, self.predictions(entry.id) or self.report(entry.id))

    def _add(self, data: SavedData, run: Run, outcome: Outcome) -> Entry:
        report, predictions = outcome.report, outcome.predictions
        with self.store.transaction():
            self._datasets.get(data.id)  # it may have been deleted meanwhile
            siblings = (entry for entry in self.all() if entry.data_id == data.id)
            duplicates = [entry for entry in siblings if entry.run == run and entry.complete]
            if not outcome.complete:
                report = Report(notices=[STOPPED]) + report
            elif same := next((old for old in duplicates if self._is_model_of(old, outcome)), None):
                return same
            elif duplicates:
                report = Report(notices=[DIFFERS]) + report
            entry = Entry(
                id=uuid4().hex,
                data_id=data.id,
                name=self.unused_name(outcome.name[:LONGEST_NAME] or name_of(run, outcome.inputs)),
                colour=self.unused_colour(data.id),
                run=run,
                kind=outcome.kind,
                inputs=outcome.inputs,
                settings={"Data": data.name} | settings_of(run, outcome.inputs),
                scores=report.scores,
                judged_on=judged_on(run, predictions),
                complete=outcome.complete,
                winner=winner_of(run, report),
            )
            self.keep(entry, report, predictions)
        return entry

    def _column(self, column: str, id: str) -> Any:
        sql = f"SELECT {column} FROM entries JOIN results USING (id) WHERE owner=? AND id=?"
        if not (rows := self.query(sql, id)):
            raise InputError("That model is no longer on the board.")
        return rows[0][0]


def _stopped_error(entry: Entry) -> Interrupted:
    return Interrupted(
        f"“{entry.name}” cannot be repeated, since the new fit was stopped before it had finished. "
        "If it has a time limit, raise that in its lesson and fit it again."
    )
