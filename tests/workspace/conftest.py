import pytest

from analytics.workspace.workspace import Workspace


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    opened = Workspace(tmp_path_factory.mktemp("home"), workers=2)
    yield opened
    opened.close()
