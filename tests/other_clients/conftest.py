import pytest

from tests.support.machine import Machine


@pytest.fixture(autouse=True)
def _shop(repo):
    repo.commit(
        {
            "price.py": "def total(items):\n    return sum(items)\n",
            "cart.py": "from price import total\n\ntotal([1])\n",
            "b.py": "b = 1\n",
            "c.py": "c = 1\n",
        }
    )


@pytest.fixture
def machine(tmp_path, repo):
    with Machine(tmp_path, repo.root) as scratch:
        yield scratch
