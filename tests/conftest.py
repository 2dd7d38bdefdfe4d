import os

import pytest
from hypothesis import settings

from lain_hook.target import CLIENT_PREFIXES
from tests.support.coordinator import Coordinator
from tests.support.in_process import InProcess
from tests.support.release import FIRST_RELEASE, Release
from tests.support.repo import Repo
from tests.support.window import Window

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_BELOW_THE_MEASURED_PACKAGES = ("dispatch", "impact", "index", "languages")


def pytest_collection_modifyitems(items):
    """Coverage would slow these folders' many small calls, and learn nothing from them."""
    for item in items:
        is_below = item.path.parent.name in _BELOW_THE_MEASURED_PACKAGES
        if is_below and "in_process" not in item.fixturenames:
            item.add_marker(pytest.mark.no_cover)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test may reach the user's coordinator, or take on the identity of a calling agent."""
    for name in list(os.environ):
        if (
            name.startswith(("LAIN_", "LIEN_", "GIT_", *CLIENT_PREFIXES))
            and "LAIN_TEST_" not in name
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LAIN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LAIN_AUTOSTART", "0")


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return Release(FIRST_RELEASE, tmp_path_factory.mktemp("release"))


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def coordinator(tmp_path, repo):
    with Coordinator(tmp_path / "home", repo.root) as running:
        yield running
    assert "Traceback" not in running.log, running.log


@pytest.fixture
def in_process(tmp_path, repo):
    """A folder of rule tests makes this its `coordinator`."""
    with InProcess(tmp_path / "home", repo.root) as running:
        yield running
    assert "Traceback" not in running.log, running.log


@pytest.fixture
def window(coordinator, repo):
    """Open a window: `window("alice", LAIN_GATE="off")`, or with `repo=` in another checkout."""

    def open_window(name=None, repo=repo, **environment):
        return Window(coordinator, repo, name, **environment)

    return open_window
