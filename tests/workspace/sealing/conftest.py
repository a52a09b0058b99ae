from uuid import uuid4

import pytest

from analytics.workspace.user import User


@pytest.fixture
def user(workspace):
    return User(workspace, uuid4().hex)
