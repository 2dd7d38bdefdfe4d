from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from tests.support.coordinator import Coordinator
from tests.support.needs import missing
from tests.support.postgres import Postgres, find_postgres
from tests.support.repo import Repo
from tests.support.window import Window

REMOTES = [
    "git@example.com:Acme/shop.git",
    "https://example.com/acme/shop",
    "ssh://git@example.com/acme/shop/",
]


@dataclass
class Clone:
    coordinator: Coordinator
    repo: Repo

    def register(self, name):
        call = self.coordinator.register(name, workspace=str(self.repo.root))
        return lambda tool, **arguments: call(tool, workspace=str(self.repo.root), **arguments)

    def window(self, name, **environment):
        return Window(self.coordinator, self.repo, name, **environment)


@pytest.fixture(scope="session")
def _postgres_server():
    if not (programs := find_postgres()):
        missing("PostgreSQL is not installed")
    with Postgres(programs) as server:
        yield server


@pytest.fixture
def postgres(_postgres_server):
    _postgres_server.start()
    return _postgres_server


@pytest.fixture
def clones(tmp_path, repo):
    """Make clones: with a store, each on a coordinator of its own; without, all on one."""
    repo.commit({"price.py": "def total(items):\n    return sum(items)\n"})
    started = []

    def make(count, store="", starters=()):
        """`starters` make the first coordinators, in place of this source's."""
        made = []
        for number in range(count):
            repo.git("clone", "-q", ".", tmp_path / f"clone{number}")
            clone = Repo(tmp_path / f"clone{number}")
            clone.git("remote", "set-url", "origin", REMOTES[number])
            if store or not started:
                starter = starters[number] if number < len(starters) else Coordinator
                coordinator = starter(tmp_path / f"home{number}", clone.root, LAIN_STORE=store)
                started.append(stack.enter_context(coordinator))
            made.append(Clone(started[-1], clone))
        return made

    with ExitStack() as stack:
        yield make
    assert not any("Traceback" in each.log for each in started), [each.log for each in started]
