"""Runs a query on a table called "data" in SQLite, DuckDB and PostgreSQL, loaded as people load it."""

import io
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from analytics.dataset.fields import code_text
from scripts.environment import postgres_folder

DUCKDB = duckdb.connect(config={"threads": 1})
POSTGRES_TYPES = {"b": "boolean", "i": "integer", "f": "double precision"}


class Refusal(Exception):
    """The database's own error."""


def assert_same(found, expected):
    expected = expected.drop(columns="segment", errors="ignore")
    if len(expected.columns) > 1:
        assert list(map(code_text, found.prediction)) == list(
            map(code_text, expected.pop("prediction"))
        )
    np.testing.assert_allclose(found[list(expected)].astype(float), expected, rtol=1e-9, atol=1e-12)


def as_csv(frame):
    """With whole numbers written as such, even in a column that has gaps."""
    return frame.convert_dtypes().to_csv(index=False, lineterminator="\n")


def from_csv(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False, na_values=[""])


def client(command, script, folder=None):
    done = subprocess.run(command, input=script.encode(), capture_output=True, cwd=folder)
    if done.returncode:
        raise Refusal(done.stderr.decode())
    return done.stdout.decode()


def sqlite_from_pandas(query, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database, index=False)
        try:
            return pd.read_sql(query, database)
        except (sqlite3.Error, pd.errors.DatabaseError) as error:
            raise Refusal(str(error.__cause__ or error)) from None


def sqlite_import(query, frame):
    """Every column is text, and a blank is the empty text."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data.csv").write_bytes(as_csv(frame).encode())
        script = f".import --csv data.csv data\n{query}"
        return from_csv(client(["sqlite3", "-bail", "-csv", "-header"], script, folder))


def duckdb_from_pandas(query, frame):
    DUCKDB.register("frame", frame)
    return in_duckdb(query, "frame")


def duckdb_read_csv(query, frame):
    """It guesses the types, and takes a column of yes and no for Booleans."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "data.csv")).write_bytes(as_csv(frame).encode())
        return in_duckdb(query, "read_csv(?)", str(path))


def in_duckdb(query, source, *arguments):
    DUCKDB.execute(f"CREATE OR REPLACE TABLE data AS FROM {source}", arguments)
    try:
        return DUCKDB.execute(query).df()
    except duckdb.Error as error:
        raise Refusal(str(error)) from None


class Postgres:
    def __init__(self, folder):
        self.psql = [postgres_folder() / "psql", "-Xq", "--csv", "-v", "ON_ERROR_STOP=1"]
        self.psql += ["-h", folder, "-p", "5432", "-U", "tester", "-d", "postgres"]

    def copy(self, query, frame, types=None):
        """Each column has the type that suits its values, unless `types` names another."""
        frame = frame.assign(line=np.arange(len(frame)))  # COPY may store rows in another order
        kinds = {name: dtype.kind for name, dtype in frame.convert_dtypes().dtypes.items()}
        types = {name: POSTGRES_TYPES.get(kind, "text") for name, kind in kinds.items()} | (
            types or {}
        )
        columns = ", ".join(
            '"{}" {}'.format(name.replace('"', '""'), types[name]) for name in frame
        )
        script = f"""SET client_encoding = 'UTF8'; CREATE TEMP TABLE data ({columns});
            COPY data FROM STDIN (FORMAT csv, HEADER);\n{as_csv(frame)}\\.\n{query}"""
        found = from_csv(client(self.psql, script))
        return found.sort_values("line", key=pd.to_numeric, ignore_index=True)


@contextmanager
def postgres_server():
    """A server of our own, which listens only on a socket in its temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [postgres_folder() / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h '' -k {folder} -p 5432 -F")
        try:
            yield Postgres(folder)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
