import pytest

from tests.support.machine import Machine


@pytest.fixture
def machine(tmp_path, repo):
    """With no coordinator yet."""
    with Machine(tmp_path, repo.root) as scratch:
        yield scratch
