import shutil

import pytest

from scripts.environment import postgres_folder
from tests.export import databases

LOADERS = ("sqlite_from_pandas", "sqlite_import", "duckdb_from_pandas", "duckdb_read_csv")


@pytest.fixture(scope="session")
def postgres():
    if not postgres_folder():
        pytest.skip("PostgreSQL is not installed (Debian: sudo apt-get install postgresql)")
    with databases.postgres_server() as server:
        yield server


@pytest.fixture(params=[*LOADERS, "postgres_copy"])
def database(request):
    """A function that loads a frame in one of the usual ways, and gives a query's result."""
    if request.param == "postgres_copy":
        return request.getfixturevalue("postgres").copy
    if request.param == "sqlite_import" and not shutil.which("sqlite3"):
        pytest.skip("SQLite's shell is not installed (Debian: sudo apt-get install sqlite3)")
    return getattr(databases, request.param)
