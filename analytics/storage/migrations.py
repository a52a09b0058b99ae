"""Brings the Runs in a workspace of format version 1 up to version 2."""

import hashlib
import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analytics.base.report import Report
from analytics.compose.assessment import judged_on
from analytics.compose.run import Run, Source, StepSpec
from analytics.dataset.dataset import Dataset
from analytics.storage.records import Entry, SavedData, winner_of
from analytics.storage.tables import load_table

if TYPE_CHECKING:
    from analytics.storage.old_defaults import Upgrade

Query = Callable[..., list[Any]]
Upgrades = Callable[[str], "Upgrade"]  # by the hash of a table


def name_old_defaults(query: Query, home: Path) -> None:
    @cache
    def upgrades(hash: str) -> "Upgrade":
        return upgrade_for(partial(load_table, home / "tables" / f"{hash}.parquet"))

    _upgrade_datasets(query, upgrades, home / "uploads")
    _upgrade_entries(query, upgrades)
    for id, text in query("SELECT id, record FROM challenges"):
        rules = json.loads(text)
        source = Source.model_validate(rules["handout"]["source"])
        rules["handout"]["source"] = upgrades(source.data).source(source).model_dump(mode="json")
        query("UPDATE challenges SET record=? WHERE id=?", json.dumps(rules), id)
    load_table.cache_clear()  # the web server keeps no rows


def upgrade_for(table: Callable[[], Dataset]) -> "Upgrade":
    # It brings in numba, for which a server with nothing to upgrade should not wait.
    from analytics.storage.old_defaults import Upgrade

    return Upgrade(table)


def upgraded_entry(
    upgrade: "Upgrade", entry: Entry, report: Report, has_predictions: bool
) -> tuple[Entry, Report]:
    run = upgrade.run(entry.run, report)
    rows = entry.judged_on if has_predictions else judged_on(run, None)
    report = upgrade.report(run, report)
    return entry.but(run=run, judged_on=rows, winner=winner_of(run, report)), report


def _file_name(data: SavedData, uploads: Path) -> str:
    """The upload's name, which a data set bore unless it has been renamed."""
    path = next(uploads.glob(f"{data.id}.*"), None)
    stem, suffix, _ = data.name.lower().rpartition(path.suffix) if path else ("", "", "")
    return data.name[: len(stem + suffix)]


def _upgrade_datasets(query: Query, upgrades: Upgrades, uploads: Path) -> None:
    for id, owner, text in query("SELECT id, owner, record FROM datasets ORDER BY hash"):
        data = SavedData.model_validate_json(text)
        upgrade = upgrades(data.source.data)
        source, file = upgrade.source(data.source), _file_name(data, uploads)
        record = data.but(source=source, file=file).model_dump_json()
        query("UPDATE datasets SET record=? WHERE id=?", record, id)
        sql = "SELECT name, value FROM settings WHERE owner=? AND name IN (?, ?)"
        for name, value in query(sql, owner, f"undo:{id}", f"redo:{id}"):
            recipes = (tuple(map(StepSpec.model_validate, steps)) for steps in json.loads(value))
            history = [
                [step.model_dump(mode="json") for step in upgrade.recipe(data.source, recipe)]
                for recipe in recipes
            ]
            save_setting(query, owner, name, history)


def _upgrade_entries(query: Query, upgrades: Upgrades) -> None:
    runs: dict[str, Run] = {}
    sql = "SELECT id, owner, record, predictions IS NOT NULL FROM entries JOIN results USING (id)"
    for id, owner, text, has_predictions in query(f"{sql} ORDER BY data_id"):
        entry = Entry.model_validate_json(text)
        [(saved,)] = query("SELECT report FROM results WHERE id=?", id)
        before = Report.model_validate_json(saved)
        upgrade = upgrades(entry.run.source.data)
        entry, report = upgraded_entry(upgrade, entry, before, has_predictions)
        runs[id] = entry.run
        query("UPDATE entries SET record=? WHERE id=?", entry.model_dump_json(), id)
        if entry.run.method == "auto":
            query("UPDATE results SET report=? WHERE id=?", report.model_dump_json(), id)
        # A submission names its model by the Run's key, which was a hash of all the Run's JSON.
        old = hashlib.sha256(json.dumps(json.loads(text)["run"], sort_keys=True).encode())
        sql = "UPDATE OR IGNORE submissions SET run=? WHERE student_id=? AND run=?"
        query(sql, entry.run.key, owner, old.hexdigest()[:32])

    sql = "SELECT owner, name, value FROM settings WHERE name LIKE 'build:%'"
    for owner, name, value in query(sql):
        lesson = json.loads(value)
        forms = lesson.get("options", {})
        for form in forms.values():
            if form.get("aggregate") == "sum":  # a form holds every value, chosen or not
                del form["aggregate"]
        if shown := runs.get(lesson.get("entry")):
            forms[shown.method] = shown.options
        save_setting(query, owner, name, lesson | {"options": forms})
    query("DELETE FROM settings WHERE name='offered'")


def save_setting(query: Query, owner: str, name: str, value: Any) -> None:
    query("UPDATE settings SET value=? WHERE owner=? AND name=?", json.dumps(value), owner, name)
