"""Reads and writes the board's entries. Whatever is read here has passed the seal."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from analytics.base.report import Report
from analytics.compose.assessment import judged_on
from analytics.compose.judging.results import Results
from analytics.compose.run import Run
from analytics.errors import InputError
from analytics.evaluate.predictions import Predictions
from analytics.storage.records import Entry
from analytics.storage.saved_predictions import SavedPredictions, write_predictions
from analytics.workspace.owned import OwnedWork
from analytics.workspace.sealing.seals import Seals

Result = TypeVar("Result")
SMALL_BYTES = 2**20  # of predictions, which are judged sooner than a worker could be asked
_parse_entry = lru_cache(maxsize=2_048)(Entry.model_validate_json)  # a click reads them all


class SavedEntries(OwnedWork):
    """A model that was fitted before its test rows were sealed is read as if it were sealed too.

    Only the methods named `stored` give what the seal withholds. Nothing shows their results.
    """

    @property
    def seals(self) -> Seals:
        return Seals(self.workspace, self.owner)

    def all(self) -> list[Entry]:
        entries, seals = self.stored_entries(), self.seals
        sealed = set(filter(seals.is_sealed, {entry.run.source.data for entry in entries}))
        return [
            _withheld(entry) if entry.run.source.data in sealed and _shows_test(entry) else entry
            for entry in entries
        ]

    def __len__(self) -> int:
        return int(self.query("SELECT count(*) FROM entries WHERE owner=?")[0][0])

    def get(self, id: str) -> Entry:
        entry = self.stored_entry(id)
        return _withheld(entry) if self._is_withheld(entry) else entry

    def report(self, id: str) -> Report:
        if not self._is_withheld(entry := self.stored_entry(id)):
            return self._stored_report(id)
        key = f"withheld:{id}:{self._column('file', id)}"
        compute = partial(self._work_on, id, _withheld_report)
        return self.workspace.cached(key, entry.run.source.data, compute)

    def predictions(self, id: str) -> Predictions | None:
        return self.saved_predictions(id).load()

    def saved_predictions(self, id: str) -> SavedPredictions:
        """For a worker to load, since a large table's would swell the web process."""
        return self._stored_predictions(id)._replace(is_sealed=self.get(id).run.sealed)

    def stored_entries(self) -> list[Entry]:
        rows = self.query("SELECT record FROM entries WHERE owner=? ORDER BY rowid")
        return [_parse_entry(record) for (record,) in rows]

    def stored_entry(self, id: str) -> Entry:
        return _parse_entry(self._column("record", id))

    def stored_row(self, id: str) -> tuple[Entry, str, Path | None]:
        """An entry, its report as JSON, and the file of its predictions, all of the same moment."""
        record, report, file = self._columns("record, report, file", id)
        return _parse_entry(record), report, file and self.workspace.predictions / file

    def keep(self, entry: Entry, report: Report, predictions: Predictions | None) -> None:
        with self.written(predictions) as file, self.within_quota():
            self.insert(entry, report.model_dump_json(), file)

    @contextmanager
    def written(self, predictions: Predictions | None) -> Iterator[Path]:
        """The file for `insert`. Writing it is slow, so it is done before the transaction."""
        self.workspace.check_room(self.owner, predictions.nbytes if predictions else 0)
        with self.workspace.new_predictions() as file:
            write_predictions(predictions, file)
            yield file

    def insert(self, entry: Entry, report: str, file: Path) -> None:
        """Add a model, with its report as JSON. If it has no predictions, `file` does not exist."""
        self.store.insert("entries", entry.id, self.owner, entry.data_id, entry.model_dump_json())
        self.store.insert("results", entry.id, report, *_name_and_size(file))

    @property
    def _results_lock(self) -> AbstractContextManager[bool]:
        """Held while results are added or replaced, which takes too long for a transaction."""
        return self.workspace.lock(f"results:{self.owner}")

    def _replace(
        self, id: str, change: Callable[[Results], Results], sealed: bool | None = None
    ) -> None:
        """Give an entry other results, and perhaps another seal. A worker may be sent `change`."""
        with self._results_lock, self.workspace.new_predictions() as file:
            self.workspace.check_disk(self._column("file_size", id))
            run = self.stored_entry(id).run
            run = run if sealed is None else run.but(sealed=sealed)
            report, rows = self._work_on(id, _changed, change, run, file)
            text = report.model_dump_json()
            with self.within_quota():
                entry = with_seal(self.stored_entry(id), run.sealed)
                self.store.update_record("entries", entry.but(scores=report.scores, judged_on=rows))
                self.workspace.forget_predictions(self._column("file", id))
                sql = "UPDATE results SET report=?, file=?, file_size=? WHERE id=?"
                self.store.query(sql, text, *_name_and_size(file), id)

    def _work_on(self, id: str, function: Callable[..., Result], *arguments: Any) -> Result:
        """`function(results, *arguments)` with all the stored results, in a worker if they are large."""
        stored = self._stored_report(id), self._stored_predictions(id)
        call = partial(_on_results, function, *stored, *arguments)
        return self.foreground("Judging the model").call(call) if self._is_large(id) else call()

    def _is_large(self, id: str) -> bool:
        return bool(self._column("file_size", id) > SMALL_BYTES)

    def _is_withheld(self, stored: Entry) -> bool:
        return self.seals.is_sealed(stored.run.source.data) and _shows_test(stored)

    def _stored_report(self, id: str) -> Report:
        return Report.model_validate_json(self._column("report", id))

    def _stored_predictions(self, id: str) -> SavedPredictions:
        file = self._column("file", id)
        return SavedPredictions(file and self.workspace.predictions / file, is_sealed=False)

    def _column(self, column: str, id: str) -> Any:
        return self._columns(column, id)[0]

    def _columns(self, columns: str, id: str) -> Any:
        sql = f"SELECT {columns} FROM entries JOIN results USING (id) WHERE owner=? AND id=?"
        if not (rows := self.query(sql, id)):
            raise InputError("That model is no longer on the board.")
        return rows[0]


def with_seal(entry: Entry, sealed: bool) -> Entry:
    winner = entry.winner and entry.winner.but(sealed=sealed)
    return entry.but(run=entry.run.but(sealed=sealed), winner=winner)


def _name_and_size(file: Path) -> tuple[str | None, int]:
    return (file.name, file.stat().st_size) if file.exists() else (None, 0)


def _on_results(
    function: Callable[..., Result], report: Report, saved: SavedPredictions, *arguments: Any
) -> Result:
    return function(Results(report, saved.load()), *arguments)


def _withheld_report(results: Results) -> Report:
    return results.withheld().report


def _changed(
    results: Results, change: Callable[[Results], Results], run: Run, file: Path
) -> tuple[Report, str]:
    """Write the new predictions to `file`, and give the new report and what it is judged on."""
    report, predictions = change(results)
    write_predictions(predictions, file)
    return report, judged_on(run, predictions)


def _shows_test(entry: Entry) -> bool:
    return not entry.run.sealed and entry.run.has_test_rows


def _withheld(entry: Entry) -> Entry:
    """Its baselines are for the test rows too, so only figures that have no such part stay."""
    scores = [score for score in entry.scores if "test" not in score.values]
    return with_seal(entry, True).but(scores=scores, judged_on=f"{entry.judged_on}:withheld")
