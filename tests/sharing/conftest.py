import pytest

from tests.support.machine import Machine

SHOP = {
    "pricing.py": (
        "def total(items):\n    return sum(items)\n\n\ndef label(name):\n    return name.title()\n"
    ),
    "checkout.py": "from pricing import total\n\n\ndef pay(cart):\n    return total(cart)\n",
    "CHANGES.md": "# Changes\n\n- First release\n",
    ".gitignore": "__pycache__/\n.env\nnode_modules/\n.venv/\ndist/\n",
}


@pytest.fixture
def coordinator(in_process):
    return in_process


@pytest.fixture(autouse=True)
def _shop(repo, monkeypatch):
    monkeypatch.setenv("LAIN_GATE", "off")
    repo.commit(SHOP)


@pytest.fixture
def alice(window):
    return window("alice")


@pytest.fixture
def bob(window):
    return window("bob")


@pytest.fixture
def shell(tmp_path, repo, coordinator):
    """A person's, which belongs to no agent."""
    return Machine(tmp_path, repo.root).use(coordinator)


@pytest.fixture
def both(alice, bob):
    """Each has changed its own function, and added the next line to the changelog."""
    alice.edit("pricing.py", "sum(items)", "round(sum(items), 2)")
    alice.edit("CHANGES.md", "- First release\n", "- First release\n- Round totals\n")
    bob.edit("pricing.py", "name.title()", "name.upper()")
    bob.edit("CHANGES.md", "- Round totals\n", "- Round totals\n- Shout labels\n")


@pytest.fixture
def git_hook(repo):
    def install(name, script):
        file = repo / ".git" / "hooks" / name
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)

    return install
