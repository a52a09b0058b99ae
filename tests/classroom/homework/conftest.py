import pytest

from tests.classroom.homework.setting import Course


@pytest.fixture(autouse=True)
def known_seeds(monkeypatch):
    """A server's seeds come from its random secret. These are the same in every run."""
    seeds = {}
    for module in ("analytics.classroom.homework.preparing", "components.shell.samples"):
        monkeypatch.setattr(
            f"{module}.secret_seed", lambda _, name: seeds.setdefault(name, len(seeds))
        )


@pytest.fixture
def course(workspace):
    return Course(workspace)
