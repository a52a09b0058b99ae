"""Reads and writes the board's entries. Whatever is read here has passed the seal."""

from functools import lru_cache
from typing import Any

from analytics.base.report import Report
from analytics.compose.assessment import judged_on
from analytics.compose.judging.results import Results
from analytics.errors import InputError
from analytics.evaluate.predictions import Predictions
from analytics.storage.records import Entry
from analytics.storage.saved_predictions import SavedPredictions
from analytics.workspace.owned import OwnedWork
from analytics.workspace.sealing.seals import Seals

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
        if self._is_withheld(self.stored_entry(id)):
            return self.stored_results(id).withheld().report
        return self._stored_report(id)

    def predictions(self, id: str) -> Predictions | None:
        return self.saved_predictions(id).load()

    def saved_predictions(self, id: str) -> SavedPredictions:
        """For a worker to load, since a large table's would swell the web process."""
        return SavedPredictions(self.workspace.database, id, self.get(id).run.sealed)

    def stored_entries(self) -> list[Entry]:
        rows = self.query("SELECT record FROM entries WHERE owner=? ORDER BY rowid")
        return [_parse_entry(record) for (record,) in rows]

    def stored_entry(self, id: str) -> Entry:
        return _parse_entry(self._column("record", id))

    def stored_results(self, id: str) -> Results:
        with self.store.transaction():
            return Results(self._stored_report(id), self._stored_predictions(id))

    def keep(self, entry: Entry, report: Report, predictions: Predictions | None) -> None:
        stored = predictions.to_bytes() if predictions else None
        with self.store.transaction():
            self.store.insert(
                "entries", entry.id, self.owner, entry.data_id, entry.model_dump_json()
            )
            self.store.insert("results", entry.id, report.model_dump_json(), stored)

    def _replace(self, entry: Entry, results: Results) -> None:
        report, predictions = results
        stored = predictions.to_bytes() if predictions else None
        entry = entry.but(scores=report.scores, judged_on=judged_on(entry.run, predictions))
        with self.store.transaction():
            self.store.update_record("entries", entry)
            sql = "UPDATE results SET report=?, predictions=? WHERE id=?"
            self.store.query(sql, report.model_dump_json(), stored, entry.id)

    def _is_withheld(self, stored: Entry) -> bool:
        return self.seals.is_sealed(stored.run.source.data) and _shows_test(stored)

    def _stored_report(self, id: str) -> Report:
        return Report.model_validate_json(self._column("report", id))

    def _stored_predictions(self, id: str) -> Predictions | None:
        stored = self._column("predictions", id)
        return Predictions.from_bytes(stored) if stored else None

    def _column(self, column: str, id: str) -> Any:
        sql = f"SELECT {column} FROM entries JOIN results USING (id) WHERE owner=? AND id=?"
        if not (rows := self.query(sql, id)):
            raise InputError("That model is no longer on the board.")
        return rows[0][0]


def with_seal(entry: Entry, sealed: bool) -> Entry:
    winner = entry.winner and entry.winner.but(sealed=sealed)
    return entry.but(run=entry.run.but(sealed=sealed), winner=winner)


def _shows_test(entry: Entry) -> bool:
    return not entry.run.sealed and entry.run.has_test_rows


def _withheld(entry: Entry) -> Entry:
    """Its baselines are for the test rows too, so only figures that have no such part stay."""
    scores = [score for score in entry.scores if "test" not in score.values]
    return with_seal(entry, True).but(scores=scores, judged_on=f"{entry.judged_on}:withheld")
