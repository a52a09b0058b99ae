"""Brings a database of format version 6 up to version 7, in which whatever is stored is counted.

Predictions move to files, long cells leave the profiles, and each row's size is indexed.
"""

import os
from pathlib import Path

from analytics.dataset.fields import LONGEST_LABEL
from analytics.dataset.profile import Profile
from analytics.storage.migrations import Query
from analytics.storage.saved_predictions import FOLDER

# By table, the key that finds an owner's rows, and the columns whose bytes count.
COUNTED = {
    "datasets": ("owner, hash, id, profile_size", ["record"]),
    "entries": ("owner, id", ["record"]),
    "results": ("id, file, file_size", ["report"]),
    "settings": ("owner", ["name", "value"]),
    "report_items": ("owner", ["record", "picture"]),
    "papers": ("owner", ["record"]),
    "hand_ins": ("owner", ["report"]),
}


def count_everything(query: Query, home: Path) -> None:
    query("PRAGMA secure_delete=FAST")  # the file is written anew afterwards
    _move_predictions(query, home / FOLDER)
    _bound_profiles(query)
    query(f"ALTER TABLE datasets ADD profile_size AS ({_bytes('profile')})")
    query("CREATE INDEX datasets_by_hash ON datasets (hash, owner)")
    query("CREATE INDEX entries_by_data ON entries (data_id)")
    query("CREATE INDEX results_by_file ON results (file)")
    for table, (key, columns) in COUNTED.items():
        # Generated, so it is always right. Indexed, so a total reads none of the content.
        query(f"ALTER TABLE {table} ADD size AS ({' + '.join(map(_bytes, columns))})")
        query(f"CREATE INDEX {table}_sizes ON {table} ({key}, size)")


def _bytes(column: str) -> str:
    return f"ifnull(length(CAST({column} AS BLOB)), 0)"


def _move_predictions(query: Query, folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    query("ALTER TABLE results ADD file TEXT")
    query("ALTER TABLE results ADD file_size INTEGER NOT NULL DEFAULT 0")
    for (id,) in query("SELECT id FROM results WHERE length(predictions)"):
        [(content,)] = query("SELECT predictions FROM results WHERE id=?", id)
        with (folder / (name := f"{id}.npz")).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        sql = "UPDATE results SET predictions=NULL, file=?, file_size=? WHERE id=?"
        query(sql, name, len(content), id)
    query("ALTER TABLE results DROP COLUMN predictions")


def _bound_profiles(query: Query) -> None:
    """A handout's profile is the same for the whole class, so it is worked out once."""
    sql = "SELECT min(id), hash FROM datasets WHERE length(profile) > ? GROUP BY hash"
    for id, hash in query(sql, LONGEST_LABEL):
        [(text,)] = query("SELECT profile FROM datasets WHERE id=?", id)
        if (bounded := (whole := Profile.model_validate_json(text)).bounded()) != whole:
            query("UPDATE datasets SET profile=? WHERE hash=?", bounded.model_dump_json(), hash)
