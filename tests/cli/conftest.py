import pytest

from tests.support.machine import Machine


@pytest.fixture
def machine(tmp_path, repo):
    """With no coordinator yet."""
    with Machine(tmp_path, repo.root) as scratch:
        yield scratch


@pytest.fixture
def shell(machine, coordinator, repo):
    """A machine whose coordinator is running, in a small project."""
    repo.commit(
        {
            "shop/pricing.py": "def total(items):\n    return sum(items)\n",
            "shop/checkout.py": "from shop.pricing import total\n\nDUE = total([])\n",
            "tests/test_checkout.py": "from shop.checkout import DUE\n",
            "lonely.py": "def unused():\n    return 1\n",
        }
    )
    return machine.use(coordinator)
