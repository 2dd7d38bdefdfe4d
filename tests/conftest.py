import os

import pytest
from hypothesis import settings

from tests.support.repo import Repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test may reach the user's coordinator, or take on the identity of a calling agent."""
    for name in list(os.environ):
        if name.startswith(("LAIN_", "LIEN_", "CLAUDE", "GIT_")) and "LAIN_TEST_" not in name:
            monkeypatch.delenv(name)
    monkeypatch.setenv("LAIN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LAIN_AUTOSTART", "0")


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")
